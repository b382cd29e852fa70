"""A number as a few ordered classes, for methods and tests that need classes."""

import numpy as np

from sociolect._base.arrays import Floats
from sociolect.corpus import Target

# The PAN 2015 traits have this many values, from -0.5 to 0.5.
MOST_LEVELS = 11


def as_levels(target: Target, fewest: int = 1) -> tuple[Target, Floats]:
    """A class for each value seen, or for each quantile if there are many; and each one's mean.

    Neighbouring classes are joined until each has the `fewest` authors.
    """
    values = target.values[target.known]
    cuts = np.unique(values)
    if len(cuts) > MOST_LEVELS:
        cuts = np.quantile(values, np.arange(1, MOST_LEVELS) / MOST_LEVELS)
    _, _, level_of, sizes = np.unique_all(np.searchsorted(cuts, values))
    joined, level, size = [], 0, 0
    for own, left in zip(sizes, len(values) - sizes.cumsum() + sizes, strict=True):
        if size >= fewest and left >= fewest:
            level, size = level + 1, 0
        joined.append(level)
        size += own
    level_of = np.array(joined, np.int64)[level_of]
    means = np.bincount(level_of, values, 1) / np.bincount(level_of, minlength=1).clip(1)
    levels = np.full(len(target.values), np.nan)
    levels[target.known] = level_of
    return Target(target.name, tuple(map(str, means)), levels), means
