"""A truncated singular value decomposition for matrices with far more columns than rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect.parallel import slices_by_size, thread_count, thread_map
from sociolect.text.kernel import kernel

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
        spanning, gram = rows.T, (rows @ rows.T).toarray()
    else:
        shape, columns = (rows.shape[0], count + _SPARE_AXES), rows.T.tocsr()
        basis = np.random.default_rng(seed).standard_normal(shape).astype(rows.dtype)
        for _ in range(_ITERATIONS + 1):
            basis = np.linalg.qr(_product(rows, _product(columns, basis))).Q
        spanning = _product(columns, basis)
        gram = spanning.T @ spanning
    variances, turns = np.linalg.eigh(gram.astype(float))
    kept = np.flatnonzero(variances > _NEGLIGIBLE * variances[-1])[::-1][:count]
    return spanning @ (turns[:, kept] / np.sqrt(variances[kept])).astype(rows.dtype)


def _product(sparse: csr_array, dense: NDArray) -> NDArray:
    """Unlike SciPy's, this product uses all cores and the processor's widest instructions."""
    dense, result = (
        np.ascontiguousarray(dense),
        np.zeros((sparse.shape[0], dense.shape[1]), dense.dtype),
    )

    def fill(part: slice) -> None:
        _multiply(sparse.indptr[part.start :], sparse.indices, sparse.data, dense, result[part])

    list(thread_map(fill, slices_by_size(np.diff(sparse.indptr), sparse.nnz / thread_count() + 1)))
    return result


@kernel
def _multiply(
    bounds: NDArray, columns: NDArray, values: NDArray, dense: NDArray, result: NDArray
) -> None:
    for row in range(len(result)):
        sums = result[row]
        # Four entries at a time, since storing the sums costs more than adding to them.
        rest = bounds[row] + (bounds[row + 1] - bounds[row]) // 4 * 4
        for at in range(bounds[row], rest, 4):
            a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
            w, x = dense[columns[at]], dense[columns[at + 1]]
            y, z = dense[columns[at + 2]], dense[columns[at + 3]]
            for axis in range(len(sums)):
                sums[axis] += a * w[axis] + b * x[axis] + c * y[axis] + d * z[axis]
        for at in range(rest, bounds[row + 1]):
            a, w = values[at], dense[columns[at]]
            for axis in range(len(sums)):
                sums[axis] += a * w[axis]
