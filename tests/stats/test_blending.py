import numpy as np
import pytest

from sociolect.stats.calibration.blending import blend_classes


def shares_of_weight(signals, seed):
    """Of 100 authors' score columns, each with this much signal in noise of its own."""
    generator, classes = np.random.default_rng(seed), np.arange(100) % 2
    margins = (2 * classes[:, None] - 1) * signals + generator.normal(size=(100, len(signals)))
    scores, sizes = np.stack([-margins, margins], axis=1), np.full(100, 500)
    blend = blend_classes(scores, sizes, np.log([500]), classes, np.log([0.5, 0.5]), 100)
    return blend.weights[0] / blend.weights.sum()


@pytest.mark.parametrize("seed", range(5))
def test_chance_does_not_pick_among_weak_columns_but_a_strong_one_leads(seed):
    assert shares_of_weight(np.full(6, 0.1), seed).max() < 0.3
    strong, *others = shares_of_weight(np.array([2, 0, 0, 0, 0, 0]), seed)
    assert strong > max(others)
