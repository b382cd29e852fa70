"""A truncated singular value decomposition for matrices with far more columns than rows."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32
from sociolect._base.blas import one_blas_thread
from sociolect._base.lanes import LANES, lane_rows
from sociolect._base.parallel import thread_map
from sociolect._base.tiles import TiledMatrix
from sociolect.solvers.products import Lanes, column_sums, gram_product
from sociolect.solvers.spectrum import whitening

_EXACT_UP_TO = 500  # rows
# As in scikit-learn's TruncatedSVD.
_SPARE_AXES, _ITERATIONS = 10, 5


def principal_axes(rows: scipy.sparse.csr_array, count: int, seed: Any) -> NDArray[np.floating]:
    """The first right singular vectors, as columns: `count` of them, or the rank if it is lower.

    Exact for few rows, else by randomised subspace iteration (Halko et al. 2011). Only the side
    of the rows is ever factorised, which saves most of the usual time.
    """
    if not all(rows.shape):
        return np.zeros((rows.shape[1], 0), rows.dtype)
    if rows.shape[0] <= max(_EXACT_UP_TO, count + _SPARE_AXES):
        return rows.T @ whitening((rows @ rows.T).toarray())[:, :count].astype(rows.dtype)
    shape, tiled = (rows.shape[0], count + _SPARE_AXES), TiledMatrix.of(rows)
    basis: NDArray = np.random.default_rng(seed).standard_normal(shape, np.float32)
    gram = partial(_by_lanes, partial(gram_product, tiled))
    with one_blas_thread():
        for _ in range(_ITERATIONS):
            basis = _nearly_orthonormal(gram(basis))
        basis = np.linalg.qr(gram(basis)).Q
        basis = basis @ whitening(basis.T @ gram(basis))[:, :count]
    return _by_lanes(partial(column_sums, tiled), basis).astype(rows.dtype, order="C", copy=False)


def _nearly_orthonormal(columns: NDArray) -> NDArray:
    """By Cholesky QR, in a fraction of the time. The shift lets it take dependent columns."""
    columns = columns.astype(float)
    gram = columns.T @ columns
    gram += 1e-12 * max(gram.trace(), 1) * np.eye(len(gram))
    return columns @ np.linalg.inv(np.linalg.cholesky(gram)).T


def _by_lanes(product: Callable[[Lanes], Lanes], table: NDArray) -> Floats32:
    """The product with a table of any width, on all cores."""

    def part(start: int) -> Lanes:
        return product(lane_rows(len(table), table[:, start : start + LANES]))

    parts = thread_map(part, range(0, max(table.shape[1], 1), LANES))
    return np.hstack(list(parts))[:, : table.shape[1]]
