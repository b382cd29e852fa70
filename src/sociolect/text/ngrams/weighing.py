"""Tf-idf and chi-square for matrices too large to copy: only the chosen columns are ever built."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect._base.kernels import kernel
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.text.ngrams.tfidf import smooth_idf
from sociolect.text.ngrams.vocabulary import Vocabulary

_ENTRIES_PER_TASK = 1 << 22
_BITS_SET = np.bitwise_count(np.arange(256))


@dataclass(frozen=True)
class Counts:
    """Some rows of a count matrix, which they share with all other choices of rows."""

    vocabulary: Vocabulary
    matrix: csr_array
    rows: Integers

    @classmethod
    def of(cls, vocabulary: Vocabulary, matrix: csr_array) -> "Counts":
        return cls(vocabulary, matrix, np.arange(matrix.shape[0]))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: NDArray | slice) -> "Counts":
        return replace(self, rows=self.rows[rows])

    def entries(self) -> tuple[NDArray, NDArray, NDArray, Floats32]:
        """Each row's start and end among the matrix's columns and values, and those two."""
        bounds = self.matrix.indptr.astype(np.int64)
        return bounds[self.rows], bounds[self.rows + 1], self.matrix.indices, self.matrix.data

    def in_parts(self, work: Callable[[slice], Any]) -> list[Any]:
        """Do some work on runs of the rows, on all cores."""
        starts, ends, *_ = self.entries()
        return list(
            thread_map(work, slices_by_size(ends - starts, _ENTRIES_PER_TASK) or [slice(0)])
        )

    def idf(self, min_df: int) -> Floats32:
        """Zero for a column in fewer of these rows, which is as if the vocabulary lacked it."""
        texts = np.zeros(len(self.vocabulary), np.int32)
        _count_rows(*self.entries(), texts)
        by_count = smooth_idf(np.arange(len(self) + 1), len(self))
        by_count[:min_df] = 0
        return by_count[texts]

    def weigh(self, idf: Floats32) -> "Weighed":
        squares = np.concatenate(self.in_parts(lambda part: _squares(*self[part].entries(), idf)))
        return Weighed(self, idf, (np.where(squares > 0, squares, 1) ** -0.5).astype(np.float32))


@dataclass(frozen=True)
class Weighed:
    """Tf-idf rows of unit length, left as the product `scales[row] * count * idf[column]`."""

    counts: Counts
    idf: Floats32
    scales: Floats32

    def __getitem__(self, rows: NDArray | slice) -> "Weighed":
        return Weighed(self.counts[rows], self.idf, self.scales[rows])

    def best_columns(self, classes: Floats, count: int) -> Integers:
        """The columns with the highest chi-square for these classes, which may be NaN, in order."""
        usable = np.flatnonzero(self.idf)
        if len(usable) > count:
            scores = self.chi_square(classes)[usable]
            # Many n-grams have the same authors and counts; of those that tie, the first win.
            least = np.partition(scores, -count)[-count]
            above, tied = np.flatnonzero(scores > least), np.flatnonzero(scores == least)
            usable = usable[np.union1d(above, tied[: count - len(above)])]
        return usable

    def chi_square(self, classes: Floats) -> Floats:
        """As `sklearn.feature_selection.chi2`: Σ (observed - expected)² / expected."""
        present, sizes = np.unique(classes[~np.isnan(classes)], return_counts=True)

        def observe(value: float) -> Floats32:
            members, sums = self[classes == value], np.zeros(len(self.idf), np.float32)
            _add_rows(*members.counts.entries(), members.scales, sums)
            return sums

        # With expected = share · total, the sum is Σ observed² / share, over total, less total.
        totals, squares = np.zeros((2, len(self.idf)))
        for size, sums in zip(sizes, thread_map(observe, list(present)), strict=True):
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

        def pick(part: slice) -> tuple[NDArray, NDArray, Floats32]:
            return _pick(*self.counts[part].entries(), bits, earlier)

        sizes, places, values = map(np.concatenate, zip(*self.counts.in_parts(pick), strict=True))
        values *= self.idf[columns][places] * np.repeat(self.scales, sizes)
        bounds = np.append(0, np.cumsum(sizes)).astype(np.int32)
        return csr_array((values, places, bounds), shape=(len(sizes), len(columns)))


@kernel
def _count_rows(
    starts: NDArray, ends: NDArray, columns: NDArray, _: Floats32, texts: NDArray
) -> None:
    for row in range(len(starts)):
        for column in columns[starts[row] : ends[row]]:
            texts[np.uint32(column)] += 1


@kernel
def _squares(
    starts: NDArray, ends: NDArray, columns: NDArray, values: Floats32, idf: Floats32
) -> Floats:
    squares = np.zeros(len(starts))
    for row in range(len(starts)):
        total = 0.0
        for entry in range(np.uint64(starts[row]), np.uint64(ends[row])):
            value = values[entry] * idf[np.uint32(columns[entry])]
            total += value * value
        squares[row] = total
    return squares


@kernel
def _add_rows(
    starts: NDArray,
    ends: NDArray,
    columns: NDArray,
    values: Floats32,
    scales: Floats32,
    sums: Floats32,
) -> None:
    for row in range(len(starts)):
        for entry in range(np.uint64(starts[row]), np.uint64(ends[row])):
            sums[np.uint32(columns[entry])] += values[entry] * scales[row]


@kernel
def _add_class(sums: Floats32, share: float, totals: NDArray, squares: NDArray) -> None:
    for column in range(len(sums)):
        observed = np.float64(sums[column])
        totals[column] += observed
        squares[column] += observed * observed / share


@kernel
def _pick(
    starts: NDArray,
    ends: NDArray,
    columns: NDArray,
    values: Floats32,
    bits: NDArray,
    earlier: NDArray,
) -> tuple[NDArray, NDArray, Floats32]:
    """How many entries of each row are in a wanted column, and their new columns and values."""
    room = 1
    for row in range(len(starts)):
        room += ends[row] - starts[row]
    sizes = np.empty(len(starts), np.int64)
    found, picked = np.empty(room, np.int32), np.empty(room, np.float32)
    used = 0
    for row in range(len(starts)):
        before = used
        for entry in range(np.uint64(starts[row]), np.uint64(ends[row])):
            column = np.uint32(columns[entry])
            found[used], picked[used] = column, values[entry]
            used += (bits[column >> 3] >> (column & 7)) & 1
        sizes[row] = used - before
    for entry in range(used):
        byte, bit = found[entry] >> 3, found[entry] & 7
        found[entry] = earlier[byte] + _BITS_SET[bits[byte] & ((1 << bit) - 1)]
    return sizes, found[:used].copy(), picked[:used].copy()
