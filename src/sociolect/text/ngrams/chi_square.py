"""Selection by chi-square from tf-idf too large to copy: only the chosen columns are ever built."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect._base.kernels import kernel
from sociolect._base.parallel import thread_map
from sociolect._base.sparse import SparseRows
from sociolect.text.ngrams.tfidf import unit_scales, weigh

_BITS_SET = np.bitwise_count(np.arange(256))


class LazyTfidf:
    """Rows of unit length, left as the product `scales[row] * count * idf[column]`."""

    def __init__(self, counts: SparseRows, idf: Floats32) -> None:
        self.counts, self.idf, self.scales = counts, idf, unit_scales(counts, idf)

    def best_columns(self, classes: Floats, count: int) -> Integers:
        """The columns with the highest chi-square for these classes, which may be NaN, in order."""
        usable = np.flatnonzero(self.idf)
        if len(usable) > count:
            scores = self._chi_square(classes)[usable]
            # Many n-grams have the same authors and counts; of those that tie, the first win.
            cut = np.partition(scores, -count)[-count]
            above, tied = np.flatnonzero(scores > cut), np.flatnonzero(scores == cut)
            usable = usable[np.union1d(above, tied[: count - len(above)])]
        return usable

    def column_sums(self, weights: NDArray) -> Floats32:
        """With a weight for each row, and without the idf."""
        rows, sums = weights != 0, np.zeros(len(self.idf), np.float32)
        _add_rows(self.counts.take(rows), (self.scales * weights)[rows], sums)
        return sums

    def _chi_square(self, classes: Floats) -> Floats:
        """As `sklearn.feature_selection.chi2`: Σ (observed - expected)² / expected."""
        present, sizes = np.unique(classes[~np.isnan(classes)], return_counts=True)
        members = [classes == value for value in present]

        # With expected = share · total, the sum is Σ observed² / share, over total, less total.
        totals, squares = np.zeros((2, len(self.idf)))
        for size, sums in zip(sizes, thread_map(self.column_sums, members), strict=True):
            _add_class(sums, size / sizes.sum(), totals, squares)
        np.divide(squares, totals, out=squares, where=totals > 0)
        squares -= totals
        squares *= self.idf
        return squares

    def matrix(self, columns: NDArray[np.integer]) -> csr_array:
        """These columns of the tf-idf matrix. They must be in ascending order."""
        # A bit per column fits in the processor's cache, where a new column number would not.
        bits = np.zeros(len(self.idf) // 8 + 1, np.uint8)
        np.add.at(bits, columns >> 3, (1 << (columns & 7)).astype(np.uint8))
        earlier = np.cumsum(np.bitwise_count(bits), dtype=np.int32) - np.bitwise_count(bits)
        counts = self.counts
        parts = thread_map(lambda run: _pick(counts.take(run), bits, earlier), counts.runs())
        sizes, places, values = map(np.concatenate, zip(*parts, strict=True))
        bounds = np.append(0, np.cumsum(sizes)).astype(np.int32)
        picked = csr_array((values, places, bounds), shape=(len(sizes), len(columns)))
        return weigh(picked, self.idf[columns], self.scales)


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
def _pick(rows: SparseRows, bits: NDArray, earlier: NDArray) -> tuple[NDArray, NDArray, Floats32]:
    """How many entries of each row are in a wanted column, and their new columns and values."""
    starts, ends, columns, values, _ = rows
    room = 1
    for row in range(len(starts)):
        room += int(np.int64(ends[row] - starts[row]))
    sizes = np.empty(len(starts), np.int64)
    found, picked = np.empty(room, np.int32), np.empty(room, np.float32)
    used = 0
    for row in range(len(starts)):
        before = used
        for entry in range(starts[row], ends[row]):
            column = columns[entry]
            found[used], picked[used] = column, values[entry]
            used += (bits[column >> 3] >> (column & 7)) & 1
        sizes[row] = used - before
    for entry in range(used):
        byte, bit = found[entry] >> 3, found[entry] & 7
        found[entry] = earlier[byte] + _BITS_SET[bits[byte] & ((1 << bit) - 1)]
    return sizes, found[:used].copy(), picked[:used].copy()
