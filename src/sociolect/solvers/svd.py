"""A truncated singular value decomposition for matrices with far more columns than rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from sociolect._base.lanes import LANES, lane_rows
from sociolect._base.parallel import thread_map
from sociolect._base.tiles import TiledMatrix
from sociolect.solvers.products import gram_product

_EXACT_UP_TO = 500  # rows
# As in scikit-learn's TruncatedSVD.
_SPARE_AXES, _ITERATIONS = 10, 5
# Single precision cannot tell an axis with less than this share of the top variance from none.
_NEGLIGIBLE = 1e-6


def principal_axes(rows: csr_array, count: int, seed: Any) -> NDArray[np.floating]:
    """The first right singular vectors, as columns: `count` of them, or the rank if it is lower.

    Exact for few rows, else by randomised subspace iteration (Halko et al. 2011). Only the side
    of the rows is ever factorised, which saves most of the usual time.
    """
    if not all(rows.shape):
        return np.zeros((rows.shape[1], 0), rows.dtype)
    if rows.shape[0] <= max(_EXACT_UP_TO, count + _SPARE_AXES):
        basis, gram = np.eye(rows.shape[0], dtype=rows.dtype), (rows @ rows.T).toarray()
    else:
        shape, tiled = (rows.shape[0], count + _SPARE_AXES), TiledMatrix.of(rows)
        basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
        with threadpool_limits(1, "blas"):  # Its idle threads would spin against ours.
            for _ in range(_ITERATIONS + 1):
                basis = np.linalg.qr(_gram_product(tiled, basis)).Q
            gram = basis.T @ _gram_product(tiled, basis)
    variances, turns = np.linalg.eigh(gram.astype(float))
    kept = np.flatnonzero(variances > _NEGLIGIBLE * variances[-1])[::-1][:count]
    return rows.T @ (basis @ (turns[:, kept] / np.sqrt(variances[kept]))).astype(rows.dtype)


def _gram_product(rows: TiledMatrix, basis: NDArray) -> NDArray:
    """`rows @ rows.T @ basis`, on all cores."""

    def part(start: int) -> NDArray:
        return gram_product(rows, lane_rows(len(basis), basis[:, start : start + LANES]))

    return np.hstack(list(thread_map(part, range(0, basis.shape[1], LANES))))[:, : basis.shape[1]]
