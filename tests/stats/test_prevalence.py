import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import t
from statsmodels.stats.proportion import proportion_confint

from sociolect.corpus import Target
from sociolect.stats.measures import TargetPredictions
from sociolect.stats.prevalence import (
    Reference,
    adjusted_shares,
    corrected_mean,
    corrected_shares,
    pooled,
)

PERFECT = 1e12


def scores_of(rng, counts, strength):
    """Exact log likelihoods of authors whose own class's score is raised by `strength`."""
    labels = np.repeat(range(len(counts)), counts)
    noise = rng.normal(size=(len(labels), len(counts)))
    return strength * (noise + strength * np.eye(len(counts))[labels]), labels


def adjust(scores, support=PERFECT, population=None):
    supports = np.full(scores.shape[1], support)
    return adjusted_shares(softmax(scores, axis=1), supports, population or len(scores))


def covers(rows, truth):
    return (rows[..., 1] <= truth) & (truth <= rows[..., 2])


@pytest.mark.parametrize("seed", range(20))
def test_shares_agree_with_a_general_optimiser(seed):
    rng = np.random.default_rng(seed)
    counts = rng.multinomial(rng.choice([3, 40, 900]), rng.dirichlet([0.4] * rng.integers(2, 8)))
    scores, _ = scores_of(rng, counts, rng.choice([0.2, 1, 6]))
    likelihoods = softmax(scores, axis=1)

    def loss(logits):
        return -np.log(likelihoods @ softmax(logits)).sum() - np.log(softmax(logits)).sum() / 2

    best = minimize(loss, np.zeros(len(counts))).x
    expected = softmax(scores + best, axis=1).mean(axis=0)
    assert adjust(scores).shares == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("counts", [(50, 450), (250, 250), (20, 80, 400)])
def test_intervals_cover_the_share_among_these_authors(counts):
    rng, truth = np.random.default_rng(0), np.divide(counts, 500)
    rows = np.array([adjust(scores_of(rng, counts, 1.3)[0]).intervals() for _ in range(400)])
    assert rows[..., 0].mean(axis=0) == pytest.approx(truth, abs=0.01)
    assert 0.93 <= covers(rows, truth).mean() <= 0.975


def test_intervals_include_the_error_of_a_calibration_from_few_authors():
    rng, hits = np.random.default_rng(0), []
    for _ in range(150):
        known, labels = scores_of(rng, (100, 100), 1.3)
        fit = sm.Logit(labels, sm.add_constant(np.diff(known))).fit(disp=0)
        odds = sm.add_constant(np.diff(scores_of(rng, (1000, 4000), 1.3)[0])) @ fit.params
        scores = np.column_stack([np.zeros(5000), odds])
        hits.append([covers(adjust(scores, n).intervals()[0], 0.2) for n in (100, PERFECT)])
    honest, trusting = np.mean(hits, axis=0)
    assert honest > 0.92
    assert trusting < 0.6


def test_held_out_authors_take_out_the_bias_of_a_wrong_calibration():
    rng = np.random.default_rng(0)
    (known, labels), (new, _) = (scores_of(rng, n, 1.3) for n in [(9000, 9000), (4000, 16_000)])
    known, new = (softmax(1.15 * scores + [0.2, 0], axis=1) for scores in (known, new))
    truth = Target("y", ("a", "b"), labels * 1.0)
    reference = Reference.of(TargetPredictions(truth, known, known, None, labels), np.ones(18_000))
    found = [
        adjusted_shares(new, np.full(2, 9000), 20_000, bias).shares[0]
        for bias in (None, lambda shares: reference.bias(shares, np.full(2, 0.5)))
    ]
    assert found[0] > 0.23
    assert found[1] == pytest.approx(0.2, abs=0.01)


def test_an_absent_class_keeps_an_interval_however_many_the_authors():
    scores, _ = scores_of(np.random.default_rng(0), (0, 20_000), 1.3)
    share, low, high = adjust(scores - [0.5, 0], 300).intervals()[0]
    assert low == 0
    assert share < 0.003 < high < 0.03


def test_scores_without_evidence_leave_every_share_possible():
    assert adjust(np.zeros((500, 2))).intervals()[0] == pytest.approx([0.5, 0, 1])


def test_certain_authors_are_counted_and_a_part_of_them_is_a_sample():
    scores, _ = scores_of(np.random.default_rng(0), (100, 300), 20)
    assert adjust(scores).intervals()[0] == pytest.approx([0.25] * 3, abs=1e-4)
    expected = proportion_confint(100, 400, method="normal")
    assert adjust(scores, population=10**9).intervals()[0, 1:] == pytest.approx(expected, abs=1e-4)


def test_parts_are_pooled_by_their_authors():
    parts = [
        adjust(scores_of(np.random.default_rng(0), counts, 1)[0]) for counts in [(9, 1), (5, 25)]
    ]
    whole = pooled(parts, [10, 30])
    assert whole.shares == pytest.approx((parts[0].shares + 3 * parts[1].shares) / 4)
    assert whole.variances == pytest.approx((parts[0].variances + 9 * parts[1].variances) / 16)


@pytest.mark.parametrize("spread", [lambda x: np.exp(x - 20), lambda x: 1 / (1 + (x - 20) ** 2)])
def test_the_corrected_mean_is_a_regression_read_at_the_overall_estimate(spread):
    """With symmetric errors, the interval is the wider of the classical and the robust one."""
    rng = np.random.default_rng(0)
    estimates, errors = rng.normal(20, 2, 20).repeat(2), np.outer(rng.normal(size=20), [1, -1])
    values = 3 * estimates + errors.ravel() * spread(estimates)
    fits = (
        sm.OLS(values, sm.add_constant(estimates)).fit(cov_type=kind, use_t=True)
        for kind in ("nonrobust", "HC3")
    )
    expected = max((fit.get_prediction([1, 21]) for fit in fits), key=lambda one: one.se_mean[0])
    found = corrected_mean(values, estimates, 21, 10**12)
    assert found == pytest.approx([*expected.predicted_mean, *expected.conf_int()[0]])


def test_a_useless_model_leaves_the_mean_of_the_labels():
    values = np.arange(20.0)
    for estimates in np.full(20, 0.1), np.zeros(20), -values:
        assert corrected_mean(values, estimates, 5, 1000)[0] == values.mean()


@pytest.mark.parametrize(("counts", "labelled"), [((200, 800), 30), ((30, 470, 500), 200)])
def test_labels_correct_a_biased_model(counts, labelled):
    rng, truth = np.random.default_rng(0), np.divide(counts, 1000)
    scores, labels = scores_of(rng, counts, 2)
    chances = softmax(scores + 2 * np.eye(len(counts))[0], axis=1)
    draws = [rng.permutation(1000)[:labelled] for _ in range(500)]
    rows = np.array([corrected_shares(labels[d], chances[d], chances.mean(0), 1000) for d in draws])
    assert rows[..., 0].sum(axis=1) == pytest.approx(1)
    assert rows[..., 0].mean(axis=0) == pytest.approx(truth, abs=0.01)
    assert 0.93 <= covers(rows, truth).mean() <= 0.985
    alone = np.std([np.mean(labels[d] == 1) for d in draws])
    assert rows[:, 1, 0].std() < 0.85 * alone


def test_a_class_with_no_label_gets_wilsons_bound():
    rows = corrected_shares(np.zeros(50, int), np.full((50, 2), 0.5), np.full(2, 0.5), 10**12)
    pull = t.ppf(0.975, 48) ** 2
    assert rows[1] == pytest.approx([0, 0, pull / (50 + pull)])


def test_labels_for_everyone_leave_no_doubt():
    scores, labels = scores_of(np.random.default_rng(0), (10, 30), 1)
    chances = softmax(scores, axis=1)
    assert corrected_shares(labels, chances, chances.mean(0), 40)[0] == pytest.approx([0.25] * 3)


@pytest.mark.parametrize("spread", [0.01, 1, 1.5])
@pytest.mark.parametrize("count", [40, 200])
def test_the_interval_of_a_skewed_mean_covers_it(spread, count):
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, spread, 5000)
    estimates = values * rng.lognormal(0, 1, 5000)
    samples = (rng.permutation(5000)[:count] for _ in range(600))
    found = (corrected_mean(values[s], estimates[s], estimates.mean(), 5000) for s in samples)
    assert 0.93 <= np.mean([covers(one, values.mean()) for one in found]) <= 0.99
