import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.special import softmax
from simulated_scores import covers, scores_of
from statsmodels.stats.proportion import proportion_confint

from sociolect.corpus import Target
from sociolect.stats.measures import TargetPredictions
from sociolect.stats.prevalence import Reference, adjusted_shares, pooled

PERFECT = 1e12


def adjust(scores, support=PERFECT, population=None):
    supports = np.full(scores.shape[1], support)
    return adjusted_shares(softmax(scores, axis=1), supports, population or len(scores))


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
