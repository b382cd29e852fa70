"""P-values adjusted for the number of tests. `scipy.stats` takes longer to import than to run."""

import numpy as np

from sociolect._base.arrays import Floats


def holm(p_values: Floats) -> Floats:
    """They bound the chance of any false alarm."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)]


def benjamini_hochberg(p_values: Floats) -> Floats:
    """The q-values, which bound the expected part of false discoveries."""
    order = np.argsort(-p_values)
    stepped = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return stepped[np.argsort(order)]
