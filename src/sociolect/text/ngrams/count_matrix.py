"""A vocabulary and its count matrix from one pass over the texts, which never holds all keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.kernels import kernel, prefetch
from sociolect._base.sparse import SparseRows
from sociolect.text.ngrams.counting import Analyzer, Bags, Collector, Keys, counted_runs
from sociolect.text.ngrams.tfidf import document_frequencies
from sociolect.text.ngrams.vocabulary import Numbering, Vocabulary

_LOOK_AHEAD = 24


@dataclass(frozen=True)
class Counts:
    """Some texts' rows of a count matrix."""

    vocabulary: Vocabulary
    rows: SparseRows

    @classmethod
    def learn(
        cls, texts: Sequence[str], analyzer: Analyzer, min_df: int, frequent_first: bool
    ) -> Self:
        """The columns are in the order of their keys, or by frequency so as to share the cache."""
        keys, bags = _numbered(texts, analyzer)
        users = document_frequencies(_as_rows(bags, np.append(0, bags.ends), len(keys)))
        kept = np.flatnonzero(users >= min_df)
        # The order in which they were met would spell out the first texts.
        kept = kept[np.argsort(keys[kept])]
        if frequent_first:
            kept = kept[np.argsort(-users[kept], kind="stable")]
        columns, bounds = np.full(len(keys), -1, np.int32), np.append(0, bags.ends)
        columns[kept] = np.arange(len(kept))
        _renumber(bags.keys, bags.counts, bounds, columns)
        for entries in bags.keys, bags.counts:
            entries.resize(bounds[-1], refcheck=False)
        return cls(Vocabulary(keys[kept]), _as_rows(bags, bounds, len(kept)))

    def __getitem__(self, rows: NDArray) -> "Counts":
        return Counts(self.vocabulary, self.rows.take(rows))


def _numbered(texts: Sequence[str], analyzer: Analyzer) -> tuple[Keys, Bags]:
    """The distinct keys, and bags that have a key's place among them in its stead."""
    numbering, collector = Numbering(), Collector(np.uint32)
    for (bags,) in counted_runs(texts, [analyzer]):
        collector.add(numbering.numbers(bags.keys), bags)
    return numbering.keys, collector.bags()


def _as_rows(bags: Bags, bounds: Integers, width: int) -> SparseRows:
    edges = bounds.astype(np.uint64)
    return SparseRows(edges[:-1], edges[1:], bags.keys.view(np.uint32), bags.counts, width)


@kernel
def _renumber(numbers: NDArray, counts: Floats32, bounds: Integers, columns: NDArray) -> None:
    """In place. An entry whose column is -1 goes."""
    start = used = 0
    for row in range(1, len(bounds)):
        for entry in range(start, bounds[row]):
            prefetch(columns, numbers[min(entry + _LOOK_AHEAD, len(numbers) - 1)])
            column = columns[numbers[entry]]
            numbers[used], counts[used] = column, counts[entry]
            used += column >= 0
        start, bounds[row] = bounds[row], used
