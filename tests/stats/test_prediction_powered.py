import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, softmax
from scipy.stats import t
from simulated_scores import covers, scores_of

from sociolect.corpus import Target
from sociolect.stats.intervals import NORMAL
from sociolect.stats.prediction_powered import planning
from sociolect.stats.prediction_powered.estimator import Imputed, Sampling, infer
from sociolect.stats.prediction_powered.glm import Chunk
from sociolect.stats.prediction_powered.imputation import (
    ImputedClass,
    ImputedNumber,
    impute,
    scenarios,
)
from sociolect.stats.prediction_powered.means import difference, means


def sampling_of(rows, authors, weights=None, groups=None):
    weights = np.ones(len(rows)) if weights is None else weights
    return Sampling(np.asarray(rows), weights, np.arange(authors) if groups is None else groups)


def regress(design, outcome, guess, sampling, is_logistic=False):
    everyone = Chunk.certain(design, guess)
    imputed = Imputed([everyone], everyone.take(sampling.labelled), 0 * sampling.weights)
    labels = Chunk.certain(design, outcome).take(sampling.labelled)
    return infer(labels, imputed, sampling, is_logistic, is_finite=False)


def mean_of(values, predictions, rows, weights=None, parts=None):
    classes = tuple("abc"[: predictions.shape[1]]) if predictions.ndim == 2 else ()
    target, sampling = Target("y", classes, 1.0 * values), sampling_of(rows, len(values), weights)
    imputation = impute(target, predictions.reshape(len(values), -1), sampling)
    if parts is None:
        return means(target, imputation, sampling, np.arange(len(values)))
    return [means(target, imputation, sampling, authors) for authors in parts]


def made_up(rng, count, is_logistic=False):
    design = sm.add_constant(rng.normal(size=(count, 2)))
    guess = design @ [0.2, 0.5, 0] + 1.5 * rng.normal(size=count)
    if is_logistic:
        return design, 1.0 * (rng.random(count) < expit(guess)), expit(guess)
    return design, guess + rng.normal(size=count) * np.exp(design[:, 1] / 4), guess


def test_the_labels_alone_give_weighted_least_squares_with_hc2():
    rng = np.random.default_rng(0)
    (design, outcome, guess), weights = made_up(rng, 500), rng.uniform(1, 4, 80)
    found = regress(design, outcome, guess, sampling_of(range(80), 500, weights)).labels_only
    expected = sm.WLS(outcome[:80], design[:80], weights).fit(cov_type="HC2")
    assert found.values == pytest.approx(expected.params)
    assert np.sqrt(found.variances) == pytest.approx(expected.bse)


def test_the_labels_alone_give_the_logistic_regression_with_cluster_robust_errors():
    rng, groups = np.random.default_rng(0), np.arange(3000) // 5
    design, outcome, guess = made_up(rng, 600, is_logistic=True)
    design, outcome, guess = design[groups], outcome[groups], guess[groups]
    sampling = sampling_of(range(2000), 3000, groups=groups)
    found = regress(design, outcome, guess, sampling, is_logistic=True).labels_only
    how = {"cov_type": "cluster", "cov_kwds": {"groups": groups[:2000]}}
    expected = sm.Logit(outcome[:2000], design[:2000]).fit(disp=0, **how)
    assert found.values == pytest.approx(expected.params)
    assert np.sqrt(found.variances) == pytest.approx(expected.bse, rel=0.01)


def test_many_labels_give_the_estimate_and_width_of_ppi_python(monkeypatch):
    from ppi_py import ppi

    monkeypatch.setattr(ppi, "_ols_get_stats", ppi._ols_get_stats.py_func)  # Compiling is slower.
    design, outcome, guess = made_up(np.random.default_rng(0), 12_000)
    found = regress(design, outcome, guess, sampling_of(range(2000), 12_000))
    known, others = slice(2000), slice(2000, None)
    arguments = design[known], outcome[known], guess[known], design[others], guess[others]
    lows, highs = ppi.ppi_ols_ci(*arguments, alpha=0.05)
    values, low, high = found.powered.intervals().T
    assert high - low == pytest.approx(highs - lows, rel=0.02)
    assert (np.abs(values - (lows + highs) / 2) < 0.1 * (high - low)).all()
    assert (found.effective_labels > 2 * 2000).all()


@pytest.mark.parametrize("is_useful", [True, False])
def test_coefficients_are_covered_with_groups_and_weights_however_poor_the_model(is_useful):
    rng, groups, hits, widths = np.random.default_rng(0), np.arange(1200) // 20, [], []
    for _ in range(250):
        design, outcome, guess = made_up(rng, 1200)
        shared = rng.normal(size=60)[groups]
        outcome, guess = outcome + shared, guess + shared if is_useful else rng.permutation(guess)
        chances = np.where(outcome > 1, 0.2, 0.07)
        rows = np.flatnonzero(rng.random(1200) < chances)
        sampling = sampling_of(rows, 1200, 1 / chances[rows], groups)
        found = regress(design, outcome, 3 + guess, sampling)
        hits.append(covers(found.powered.intervals(), [0.2, 0.5, 0]))
        widths.append(found.powered.margins / found.labels_only.margins)
    assert 0.93 <= np.mean(hits) <= 0.98
    assert np.max(widths) <= 1.1
    assert (np.mean(widths) < 0.7) == is_useful


def test_a_coefficient_that_one_group_decides_has_no_interval():
    rng, groups = np.random.default_rng(0), np.arange(200) // 20
    design = np.column_stack([np.eye(10)[groups], rng.normal(size=200)])
    outcome = rng.normal(size=200)
    found = regress(design, outcome, 0 * outcome, sampling_of(range(0, 200, 2), 200, None, groups))
    assert np.isnan(found.powered.intervals()[:, 1]).tolist() == [True] * 10 + [False]


def test_scenarios_have_the_moments_of_their_imputations():
    numbers = [ImputedNumber(np.array([1.0, 5.0]) * n, n, (-99, 99)) for n in (1, 2, 3, 4)]
    imputations = [ImputedClass(np.array([[0.2, 0.8], [1, 0]])), *numbers]
    values, chances = map(np.array, zip(*scenarios(imputations, slice(None)), strict=True))
    expected = np.array([[0.8, 0], *(one.means for one in numbers)])
    assert chances.sum(axis=0) == pytest.approx(1)
    assert np.einsum("sla,sa->la", values, chances) == pytest.approx(expected)
    spread = np.cov(values[:, :, 0].T, aweights=chances[:, 0], bias=True)
    assert spread == pytest.approx(np.diag([0.16, 1, 4, 9, 16]))


def test_the_mean_is_a_regression_read_at_the_overall_prediction():
    rng = np.random.default_rng(0)
    predictions = rng.normal(20, 2, 100_000)
    values = 3 * predictions + rng.normal(size=100_000) * np.exp((predictions - 20) / 4)
    fit = sm.OLS(values[:800], sm.add_constant(predictions[:800])).fit(cov_type="HC2")
    expected = fit.get_prediction([1, predictions.mean()])
    found = mean_of(values, predictions, range(800)).estimates
    assert found.values == pytest.approx(expected.predicted_mean, abs=1e-3)
    assert np.sqrt(found.variances) == pytest.approx(expected.se_mean, rel=0.03)


def test_a_useless_model_leaves_the_mean_of_the_labels():
    values = np.arange(1000.0)
    for predictions in np.full(1000, 0.1), np.full(1000, np.nan), -values:
        assert mean_of(values, predictions, range(20)).intervals[0, 0] == pytest.approx(9.5)


@pytest.mark.parametrize(("counts", "labelled"), [((200, 800), 30), ((30, 470, 500), 200)])
def test_labels_correct_a_biased_model(counts, labelled):
    rng, truth = np.random.default_rng(0), np.divide(counts, 1000)
    scores, labels = scores_of(rng, counts, 2)
    chances = softmax(scores + 2 * np.eye(len(counts))[0], axis=1)
    draws = [rng.permutation(1000)[:labelled] for _ in range(500)]
    rows = np.array([mean_of(labels, chances, one).intervals for one in draws])
    assert rows[..., 0].sum(axis=1) == pytest.approx(1)
    assert rows[..., 0].mean(axis=0) == pytest.approx(truth, abs=0.01)
    assert 0.93 <= covers(rows, truth).mean() <= 0.985
    alone = np.std([np.mean(labels[one] == 1) for one in draws])
    assert rows[:, 1, 0].std() < 0.85 * alone


def test_a_class_with_no_label_gets_wilsons_bound():
    found = mean_of(np.zeros(200_000), np.full((200_000, 2), 0.5), range(50))
    pull = t.ppf(0.975, 49) ** 2
    assert found.intervals[1] == pytest.approx([0, 0, pull / (50 + pull)], rel=1e-3, abs=1e-12)


def test_labels_for_everyone_leave_no_doubt():
    scores, labels = scores_of(np.random.default_rng(0), (10, 30), 1)
    found = mean_of(labels, softmax(scores, axis=1), range(40))
    assert found.intervals[0] == pytest.approx([0.25] * 3)


@pytest.mark.parametrize("spread", [0.01, 1, 1.5])
@pytest.mark.parametrize("count", [40, 200])
def test_the_interval_of_a_skewed_mean_covers_it(spread, count):
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, spread, 5000)
    predictions = values * rng.lognormal(0, 1, 5000)
    samples = (rng.permutation(5000)[:count] for _ in range(600))
    found = np.array([mean_of(values, predictions, rows).intervals[0] for rows in samples])
    assert 0.93 <= covers(found, values.mean()).mean() <= 0.99


def test_a_difference_allows_for_the_authors_in_both_parts():
    rng, parts = np.random.default_rng(0), [np.arange(1800), np.arange(200, 2000)]
    values = rng.normal(size=2000) + (np.arange(2000) < 200)
    samples = (rng.choice(2000, 300, replace=False) for _ in range(200))
    pairs = [mean_of(values, 0 * values, rows, parts=parts) for rows in samples]
    found = np.array([difference(*pair)[0] for pair in pairs])
    assert covers(found, values[:1800].mean() - values[200:].mean()).mean() >= 0.93
    assert np.ptp(found, axis=1).mean() == pytest.approx(2 * NORMAL * found[:, 0].std(), rel=0.15)


def test_without_a_model_the_labels_needed_are_cochrans():
    pilot = mean_of(np.arange(50_000) % 2, np.full((50_000, 2), 0.5), range(400))
    needed, low, high = planning.labels_needed(pilot, 50_000, 0.03, planning.LEARNING)[0]
    assert needed == pytest.approx(1 / (0.03**2 / NORMAL**2 / 0.25 + 1 / 50_000), rel=0.01)
    assert low <= needed <= high


def test_strata_get_labels_as_the_roots_of_their_sizes():
    sizes, none = np.array([10_000, 2500, 100, 1]), np.zeros(4, int)
    assert planning.allocate(sizes, 161, none).tolist() == [100, 50, 10, 1]
    assert planning.allocate(sizes, 161, np.array([0, 0, 40, 0])).tolist() == [80, 40, 40, 1]
