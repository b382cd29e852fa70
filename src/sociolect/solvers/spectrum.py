"""The directions in which some columns vary, without those that only rounding made."""

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats


def eigenpairs(gram: NDArray) -> tuple[Floats, Floats]:
    """The eigenvalues that are not zero, the largest first, and their vectors as columns.

    `gram` has the inner products of vectors that are at least about 1 long, unless they are zero.
    """
    values, vectors = np.linalg.eigh(gram.astype(float))
    negligible = (1e-6 if gram.dtype == np.float32 else 1e-9) * max(values[-1], 1)
    kept = np.flatnonzero(values > negligible)[::-1]
    return values[kept], vectors[:, kept]


def whitening(gram: NDArray) -> Floats:
    """What makes columns with these inner products orthonormal, dropping redundant ones."""
    values, vectors = eigenpairs(gram)
    return vectors / np.sqrt(values)
