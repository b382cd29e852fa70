import numpy as np
import pytest

from sociolect.stats.calibration.blending import Columns, blend_classes, blend_numbers


def shares_of_weight(signals, seed, usual=None):
    """Of 100 authors' score columns, each with this much signal in noise of its own."""
    generator, classes = np.random.default_rng(seed), np.arange(100) % 2
    margins = (2 * classes[:, None] - 1) * signals + generator.normal(size=(100, len(signals)))
    scores, sizes = np.stack([-margins, margins], axis=1), np.full(100, 500)
    even = np.log([0.5, 0.5])
    blend = blend_classes(scores, sizes, np.log([500]), classes, even, 100, Columns(usual))
    return blend.weights[0] / blend.weights.sum()


@pytest.mark.parametrize("seed", range(5))
def test_chance_does_not_pick_among_weak_columns_but_a_strong_one_leads(seed):
    assert shares_of_weight(np.full(6, 0.1), seed).max() < 0.3
    strong, *others = shares_of_weight(np.array([2, 0, 0, 0, 0, 0]), seed)
    assert strong > max(others)


def test_weak_columns_keep_their_usual_shares():
    usual = np.array([0.6, 0.3, 0.1])
    shares = [shares_of_weight(np.full(3, 0.1), seed, usual) for seed in range(10)]
    assert np.mean(shares, axis=0) == pytest.approx(usual, abs=0.07)


@pytest.mark.parametrize("seed", range(5))
def test_scores_that_miss_by_chance_still_rank_texts_whatever_their_length(seed):
    generator = np.random.default_rng(seed)
    values, sizes = generator.normal(size=300), np.tile([20, 100, 500], 100)
    values -= values.mean()
    scores = (generator.normal(size=300) - 0.1 * values)[:, None, None]
    blend = blend_numbers(scores, sizes, np.log([20, 100, 500]), values, Columns())
    assert blend.weights.min() > 0.005
    assert np.ptp(blend.offsets) < 0.03
