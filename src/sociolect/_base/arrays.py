"""The kinds of array that pass between modules."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
# Rows of a table, by position or by a flag for each.
Selection = NDArray[np.integer | np.bool_]


def one_hot(labels: NDArray, classes: int) -> Floats:
    """A column for each class, with 1 for its members."""
    return (labels[:, None] == np.arange(classes)).astype(np.float64)


def shaped(array: NDArray, *shape: int) -> NDArray:
    """A stored array that must fit the others. Kernels check no bounds, and NumPy broadcasts."""
    if array.shape != shape:
        raise ValueError(f"an array has the shape {array.shape}, not {shape}")
    return array


def positions(array: NDArray, count: int) -> NDArray:
    """A stored list of positions among `count` things."""
    if array.ndim != 1 or array.dtype.kind not in "iu" or ((array < 0) | (array >= count)).any():
        raise ValueError(f"an array is no list of positions below {count}")
    return array


def softmax(scores: NDArray) -> Floats:
    """Over the last axis. SciPy's takes longer to import than one author takes to answer."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
