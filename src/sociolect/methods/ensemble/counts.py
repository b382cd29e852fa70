"""The training authors' counts of one view, in little over four bytes each.

An author has four times as many character 3-7-grams as characters, so these fill the memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.sparse import SparseRows
from sociolect.text.ngrams.count_matrix import Counts
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.ngrams.vocabulary import Vocabulary


@dataclass(frozen=True)
class LayeredCounts:
    """A count matrix as the sum of its layers, of which no two have an entry in the same place."""

    vocabulary: Vocabulary
    layers: list[SparseRows]

    @classmethod
    def learn(cls, texts: Sequence[str], analyzer: Analyzer, min_df: int) -> Self:
        """A length of n-gram at a time, and the longest while memory is emptiest."""
        keys, layers = np.empty(0, np.uint64), []
        for length in range(analyzer.high, analyzer.low - 1, -1):
            of_length = replace(analyzer, low=length, high=length)
            counts = Counts.learn(texts, of_length, min_df, frequent_first=True)
            layers += _ones_and_rest(counts.rows, first_column=len(keys))
            keys = np.append(keys, counts.vocabulary.keys)
            del counts
        return cls(Vocabulary(keys), [layer._replace(width=len(keys)) for layer in layers])

    def __getitem__(self, rows: NDArray) -> Self:
        return replace(self, layers=[layer.take(rows) for layer in self.layers])


def _ones_and_rest(rows: SparseRows, first_column: int) -> list[SparseRows]:
    """Most counts are 1, and one number in memory serves for all of those."""
    is_one = rows.values == 1
    rest = np.flatnonzero(~is_one)
    bounds = np.append(np.uint64(0), rows.ends)
    in_rest = np.searchsorted(rest, bounds.view(np.int64)).astype(np.uint64)
    ones = np.broadcast_to(np.float32(1), len(is_one) - len(rest))
    layers = []
    for entries, edges, values in (
        (is_one, bounds - in_rest, ones),
        (rest, in_rest, rows.values[rest]),
    ):
        columns = rows.columns[entries]
        columns += first_column
        layers.append(SparseRows(edges[:-1], edges[1:], columns, values, rows.width))
    return layers
