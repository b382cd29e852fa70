"""Selection by chi-square from tf-idf too large to copy: only the chosen columns are ever built."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect._base.kernels import kernel
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect._base.sparse import SparseRows
from sociolect.text.ngrams.tfidf import unit_scales

_BITS_SET = np.bitwise_count(np.arange(256))
_ENTRIES_PER_TASK = 1 << 20


class ColumnSet(NamedTuple):
    """A bit for each column fits in the processor's cache, where its new number would not."""

    columns: NDArray[np.int32]
    bits: NDArray[np.uint8]
    earlier: NDArray[np.int32]  # how many bits are set before each byte

    @classmethod
    def of(cls, columns: NDArray[np.integer], width: int) -> Self:
        """The columns must be in ascending order."""
        wanted = np.zeros(width, np.bool_)
        wanted[columns] = True
        bits = np.packbits(wanted, bitorder="little")
        earlier = np.cumsum(np.bitwise_count(bits), dtype=np.int32) - np.bitwise_count(bits)
        return cls(columns.astype(np.int32), bits, earlier)


class LazyTfidf:
    """Rows of unit length, left as the product `scales[row] * count * idf[column]`.

    The counts are the sum of `layers`, of which no two have an entry in the same place.
    """

    def __init__(self, layers: Sequence[SparseRows], idf: Floats32) -> None:
        self.layers, self.idf, self.scales = layers, idf, unit_scales(layers, idf)

    def best_columns(self, classes: Floats, count: int, keys: NDArray) -> ColumnSet:
        """The columns with the highest chi-square for these classes, which may be NaN.

        Many n-grams have the same authors and counts. Of those that tie, the lowest keys win.
        """
        if np.count_nonzero(self.idf) <= count:
            return ColumnSet.of(np.flatnonzero(self.idf), len(self.idf))
        scores = self._chi_square(classes)
        scores[self.idf == 0] = -np.inf
        best = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
        best = best[np.lexsort((keys[best], -scores[best]))[:count]]
        return ColumnSet.of(np.sort(best), len(self.idf))

    def column_sums(self, weights: NDArray) -> Floats32:
        """With a weight for each row, and without the idf."""
        rows, sums = weights != 0, np.zeros(len(self.idf), np.float32)
        for layer in self.layers:
            _add_rows(layer.take(rows), (self.scales * weights)[rows], sums)
        return sums

    def _chi_square(self, classes: Floats) -> Floats:
        """As `sklearn.feature_selection.chi2`: Σ (observed - expected)² / expected."""
        present, sizes = np.unique(classes[~np.isnan(classes)], return_counts=True)
        members = [classes == value for value in present]

        # With expected = share · total, the sum is Σ observed² / share, over total, less total.
        totals, squares = np.zeros(len(self.idf)), np.zeros(len(self.idf))
        for size, sums in zip(sizes, thread_map(self.column_sums, members), strict=True):
            _add_class(sums, size / sizes.sum(), totals, squares)
        np.divide(squares, totals, out=squares, where=totals > 0)
        squares -= totals
        squares *= self.idf
        return squares

    def matrix(self, wanted: ColumnSet) -> csr_array:
        """These columns of the tf-idf matrix."""
        room = np.array([layer.ends - layer.starts for layer in self.layers], np.int64).sum(axis=0)

        def pick(run: slice) -> tuple[Integers, NDArray[np.int32], Floats32]:
            starts, total = np.cumsum(room[run]) - room[run], room[run].sum()
            ends, columns, values = starts.copy(), np.empty(total, np.int32), np.empty(total, "f")
            for layer in self.layers:
                _pick(layer.take(run), wanted.bits, ends, columns, values)
            used = _pack(starts, ends, columns, values, wanted, self.idf, self.scales[run])
            return ends - starts, columns[:used].copy(), values[:used].copy()

        parts = thread_map(pick, slices_by_size(room, _ENTRIES_PER_TASK) or [slice(0)])
        sizes, columns, values = map(np.concatenate, zip(*parts, strict=True))
        bounds = np.append(0, np.cumsum(sizes)).astype(np.uint64)
        return SparseRows(bounds[:-1], bounds[1:], columns, values, len(wanted.columns)).matrix()


@kernel
def _add_rows(rows: SparseRows, scales: Floats32, sums: Floats32) -> None:
    for row in range(len(scales)):
        for entry in range(rows.starts[row], rows.ends[row]):
            sums[rows.columns[entry]] += rows.values[entry] * scales[row]


@kernel
def _add_class(sums: Floats32, share: float, totals: NDArray, squares: NDArray) -> None:
    for column in range(len(sums)):
        observed = np.float64(sums[column])
        totals[column] += observed
        squares[column] += observed * observed / share


@kernel
def _pick(
    rows: SparseRows, bits: NDArray, ends: Integers, found: NDArray, picked: Floats32
) -> None:
    """Append each row's entries in a wanted column at its place in `ends`, and move that on."""
    for row in range(len(ends)):
        used = np.uint64(ends[row])
        for entry in range(rows.starts[row], rows.ends[row]):
            column = rows.columns[entry]
            found[used], picked[used] = column, rows.values[entry]
            used += np.uint64((bits[column >> 3] >> (column & 7)) & 1)
        ends[row] = used


@kernel
def _pack(
    starts: Integers,
    ends: Integers,
    columns: NDArray[np.int32],
    values: Floats32,
    wanted: ColumnSet,
    idf: Floats32,
    scales: Floats32,
) -> int:
    """In place: weigh and renumber the entries, close the gaps between rows, and count them."""
    used = 0
    for row in range(len(starts)):
        for entry in range(starts[row], ends[row]):
            column = columns[entry]
            byte, below = column >> 3, (1 << (column & 7)) - 1
            columns[used] = wanted.earlier[byte] + _BITS_SET[wanted.bits[byte] & below]
            values[used] = values[entry] * (idf[column] * scales[row])
            used += 1
    return used
