"""The validation of likelihood ratios, against `lir` and against ratios whose worth is known."""

import numpy as np
import pytest
from lir.algorithms.bayeserror import elub
from lir.data.models import LLRData
from lir.metrics import cllr, cllr_min
from lir.plotting import tippett
from matplotlib.figure import Figure
from scipy.special import softmax
from statsmodels.stats.proportion import proportion_confint

from sociolect.corpus import Target
from sociolect.stats.evidence.held_out import HeldOutLikelihoods
from sociolect.stats.evidence.hypotheses import HeldOutRatios, Hypotheses, Ratios, ratios_at_length
from sociolect.stats.evidence.interval import ratio_interval
from sociolect.stats.evidence.validation import Validation
from sociolect.stats.evidence.verbal_scale import verbal_step
from sociolect.stats.measures import TargetPredictions


def sample(ratios):
    values, counts = np.unique(ratios, return_counts=True)
    return Ratios.of(values, counts, np.zeros(len(counts), int), 1, 1.0)


def drawn(rng, sizes, separation=2.0, overconfidence=1.0):
    """Log10 ratios of normal scores, which are the true ones times `overconfidence`."""
    mean, scale = separation**2 / 2, overconfidence / np.log(10)
    return [
        scale * rng.normal(s * mean, separation, n) for s, n in zip((1, -1), sizes, strict=True)
    ]


def samples(first, second):
    return HeldOutRatios(sample(first), sample(second), 1, 2)


def for_lir(first, second):
    labels = np.repeat([1, 0], [len(first), len(second)])
    return LLRData(features=np.append(first, second), labels=labels)


@pytest.mark.parametrize(
    ("sizes", "separation", "overconfidence", "digits"),
    [((40, 40), 1, 1, 2), ((300, 70), 2, 2, 1), ((25, 400), 3, 0.5, 2), ((30, 30), 9, 0.1, 2)],
)
def test_the_measures_are_those_of_lir(sizes, separation, overconfidence, digits):
    ratios = drawn(np.random.default_rng(0), sizes, separation, overconfidence)
    first, second = (one.round(digits) + 0.003 for one in ratios)
    found, data = Validation.of(samples(first, second)), for_lir(first, second)
    assert found.cllr.value == pytest.approx(cllr(data))
    assert found.cllr_min == pytest.approx(cllr_min(data), abs=1e-9)
    assert found.bounds == pytest.approx(elub(data.llrs.copy(), data.labels), abs=0.021)
    axes = Figure().add_subplot()
    tippett(data, ax=axes)
    points, *ours = np.array(found.tippett).T
    assert points[:-1] == pytest.approx(np.unique(data.llrs), abs=0.01)
    for side, line in enumerate(axes.lines[:2]):
        (places, percentages), rate = line.get_xydata().T, found.misleading[side]
        steps = np.searchsorted(np.unique(data.llrs), np.append(places, 0))
        assert ours[side][steps[:-1]] == pytest.approx(percentages / 100, abs=1e-4)
        above_1 = ours[side].take(steps[-1], mode="clip")
        assert rate.value == pytest.approx(above_1 if side else 1 - above_1, abs=1e-4)
        assert (rate.count, rate.texts) == (round(rate.value * sizes[side]), sizes[side])
        wilson = proportion_confint(rate.count, rate.texts, method="wilson")
        assert (rate.low, rate.high) == pytest.approx(wilson, abs=1e-6)


def test_each_class_of_a_set_counts_alike():
    first, common = drawn(np.random.default_rng(1), (50, 90))
    rare = np.random.default_rng(2).normal(0, 1, 30)
    classes = np.repeat([0, 1], [90, 30])
    second = Ratios.of(np.append(common, rare), np.ones(120), classes, 2, 1.0)
    found = Validation.of(HeldOutRatios(sample(first), second, 1, 2))
    evened = for_lir(first, np.append(common, np.tile(rare, 3)))
    assert (found.cllr.value, found.cllr_min) == pytest.approx((cllr(evened), cllr_min(evened)))
    assert found.misleading[1].value == pytest.approx(((common > 0).mean() + (rare > 0).mean()) / 2)
    assert second.independent == pytest.approx(4 / (1 / 90 + 1 / 30))


@pytest.mark.parametrize(("texts", "overconfidence"), [(15, 1), (60, 1), (400, 2)])
def test_the_intervals_hold_the_truth(texts, overconfidence):
    rng, held, costs_held = np.random.default_rng(0), [], []
    cost = Validation.of(samples(*drawn(rng, (50_000,) * 2, 2, overconfidence))).cllr.value
    for _ in range(40):
        found = samples(*drawn(rng, (texts, 2 * texts), 2, overconfidence))
        stated = Validation.of(found).cllr
        costs_held.append(stated.low <= cost <= stated.high)
        for ratio in -1.5, 0, 0.7, 2:
            low, high = ratio_interval(found, ratio)
            held.append(low <= ratio / overconfidence <= high)
    assert np.mean(held) >= 0.94 and np.mean(costs_held) >= 0.88
    if texts == 400:
        low, high = ratio_interval(found, 1)
        assert 0.15 < low < 0.5 and high == 1


def test_no_ratio_is_borne_out_beyond_the_number_of_texts():
    found = samples(np.full(20, 3.0), np.full(20, -3.0))
    assert 0 < ratio_interval(found, 3)[0] < np.log10(21)
    assert Validation.of(found).bounds == pytest.approx((-np.log10(20), np.log10(20)), abs=0.011)


def test_a_stronger_ratio_is_not_borne_out_less():
    found = samples(*drawn(np.random.default_rng(0), (60, 60), separation=1.5))
    lows = np.array([ratio_interval(found, ratio)[0] for ratio in np.arange(0.25, 4, 0.25)])
    assert (np.diff(lows) >= 0).all() and lows[-1] > np.log10(2)


def test_the_verbal_scale():
    ratios = [1, 1.9, 2.1, 1 / 9, 10, 1 / 150, 5e3, 5e5, 1e7]
    steps = [None, None, "weak", "weak", "moderate", "moderately strong", "strong", "very strong"]
    assert [verbal_step(np.log10(one)) for one in ratios] == [*steps, "extremely strong"]


def held_out(classes, authors, texts_each=1, group_size=1):
    rng, owners = np.random.default_rng(0), np.tile(np.arange(authors), texts_each)
    groups = np.arange(authors) // group_size
    labels, sizes = groups[owners] % classes, rng.integers(100, 1000, len(owners))
    sizes[0] = 10**6
    prior = np.tile(rng.dirichlet(np.full(classes, 9)), (len(owners), 1))
    logs = rng.normal(size=prior.shape) + 2 * np.eye(classes)[labels]
    truth = Target("y", tuple(map(str, range(classes))), labels.astype(float))
    made = TargetPredictions(truth, softmax(logs + np.log(prior), axis=1), prior, None, labels)
    return HeldOutLikelihoods.of(made, sizes, owners, groups), np.exp(logs), labels, sizes


def test_the_table_gives_the_ratios_of_the_texts_at_a_length():
    table, likelihoods, labels, sizes = held_out(4, 3000)
    hypotheses, support = Hypotheses(2, np.array([3, 0])), np.full(4, 750)
    found = ratios_at_length(table, hypotheses, support, 400)
    assert 150 < found.shortest <= 200 and 520 <= found.longest < 660
    near = (found.shortest <= sizes) & (sizes <= found.longest)
    ratios = np.log10(likelihoods[:, 2] / likelihoods[:, [0, 3]].mean(axis=1))
    for side, classes in (found.first, [2]), (found.second, [0, 3]):
        exact = np.sort(ratios[near & np.isin(labels, classes)])
        assert np.sort(np.repeat(side.ratios, side.counts)) == pytest.approx(exact, abs=0.06)
    assert ratios_at_length(table, hypotheses, support, 50) is None
    assert ratios_at_length(table, hypotheses, support, 10**7).independent >= 50


def test_texts_of_one_author_or_group_count_as_one():
    pair, support = Hypotheses(0, np.array([1])), np.full(2, 99)
    for options, independent in ((40, 3), 20), ((120, 1, 4), 15):
        found = ratios_at_length(held_out(2, *options)[0], pair, support, 10**6)
        assert found.first.counts.sum() == 60
        assert found.independent == pytest.approx(independent)


def test_the_table_is_small_and_singles_out_no_length():
    table = held_out(200, 2000, texts_each=3)[0]
    assert sum(array.nbytes for array in vars(table).values()) < 1_300_000
    assert np.bincount(table.bands, table.counts).min() >= 20
