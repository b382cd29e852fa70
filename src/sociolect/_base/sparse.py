"""Sparse matrices in the one form that kernels are compiled for."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32
from sociolect._base.parallel import slices_by_size

_ENTRIES_PER_TASK = 1 << 21


class SparseRows(NamedTuple):
    """Row r has the entries `starts[r]:ends[r]`. Unsigned indices need no checks in a kernel."""

    starts: NDArray[np.uint64]
    ends: NDArray[np.uint64]
    columns: NDArray[np.uint32]
    values: NDArray[np.floating]
    width: int

    @classmethod
    def of(cls, matrix: scipy.sparse.csr_array) -> SparseRows:
        bounds = matrix.indptr.astype(np.uint64)
        columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
        return cls(bounds[:-1], bounds[1:], columns, matrix.data, matrix.shape[1])

    def matrix(self) -> scipy.sparse.csr_array:
        """Of rows that were not taken from others. It shares their memory."""
        kind = np.int32 if len(self.columns) < 2**31 else np.int64
        entries = self.values, self.columns.view(np.int32), np.append(0, self.ends).astype(kind)
        return scipy.sparse.csr_array(entries, shape=(len(self.starts), self.width))

    def take(self, rows: NDArray | slice) -> SparseRows:
        """Some of the rows, sharing this memory."""
        return self._replace(starts=self.starts[rows], ends=self.ends[rows])

    def runs(self) -> list[slice]:
        """The rows in parts, each a task for a thread."""
        sizes = (self.ends - self.starts).astype(np.int64)
        return slices_by_size(sizes, _ENTRIES_PER_TASK) or [slice(0)]


class ScaledRows(NamedTuple):
    """A matrix left as the product `scales[row] * value * factors[column]`, to spare a copy."""

    rows: SparseRows
    factors: Floats32
    scales: Floats32

    @classmethod
    def of(cls, matrix: scipy.sparse.csr_array) -> ScaledRows:
        scales, factors = (np.ones(size, np.float32) for size in matrix.shape)
        return cls(SparseRows.of(matrix.astype(np.float32, copy=False)), factors, scales)
