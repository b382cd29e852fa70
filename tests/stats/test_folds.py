import numpy as np
import pytest

from sociolect.corpus import Target
from sociolect.stats.folds import assign_folds


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_groups_whole_and_classes_even(seed):
    generator = np.random.default_rng(seed)
    classes = generator.choice(3, 200, p=[0.7, 0.25, 0.05])
    targets = [Target("t", ("a", "b", "c"), classes.astype(float))]
    folds = assign_folds(targets, np.arange(200), 5, seed)
    assert all(np.ptp(np.bincount(folds[classes == c], minlength=5)) <= 1 for c in range(3))
    groups = generator.integers(40, size=200)
    folds = assign_folds(targets, groups, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == set(range(5))
