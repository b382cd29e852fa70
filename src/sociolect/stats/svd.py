"""A truncated singular value decomposition for matrices with far more columns than rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from sociolect.parallel import thread_count, thread_map

_EXACT_UP_TO = 500  # rows
# As in scikit-learn's TruncatedSVD.
_SPARE_AXES, _ITERATIONS = 10, 5
# Single precision cannot tell an axis with less than this share of the top variance from none.
_NEGLIGIBLE = 1e-6


def principal_axes(rows: Any, count: int, seed: Any) -> NDArray[np.floating]:
    """The first right singular vectors, as columns: `count` of them, or the rank if it is lower.

    Exact for few rows, else by randomised subspace iteration (Halko et al. 2011). Only the side
    of the rows is ever factorised, which saves most of the usual time.
    """
    if not all(rows.shape):
        return np.zeros((rows.shape[1], 0), rows.dtype)
    if rows.shape[0] <= max(_EXACT_UP_TO, count + _SPARE_AXES):
        spanning = rows.T
    else:
        shape = rows.shape[0], count + _SPARE_AXES
        basis = np.random.default_rng(seed).standard_normal(shape).astype(rows.dtype)
        for _ in range(_ITERATIONS + 1):
            basis = np.linalg.qr(_product(rows, _product(rows.T, basis))).Q
        spanning = _product(rows.T, basis)
    gram = spanning.T @ spanning
    variances, turns = np.linalg.eigh((gram.toarray() if issparse(gram) else gram).astype(float))
    kept = np.flatnonzero(variances > _NEGLIGIBLE * variances[-1])[::-1][:count]
    return spanning @ (turns[:, kept] / np.sqrt(variances[kept])).astype(rows.dtype)


def _product(matrix: Any, columns: NDArray) -> NDArray:
    """SciPy's sparse products use one core, so the columns are shared among threads."""
    parts = np.array_split(columns, min(thread_count(), columns.shape[1]), axis=1)
    return np.hstack(list(thread_map(matrix.__matmul__, parts)))
