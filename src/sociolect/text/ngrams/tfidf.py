"""Tf-idf over one analyzer, with scikit-learn's formulas and a state of plain arrays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.kernels import kernel
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.text.ngrams.counting import Bags
from sociolect.text.ngrams.vocabulary import Vocabulary

_ENTRIES_PER_TASK = 1 << 20


def smooth_idf(texts_with_feature: NDArray, texts: NDArray | int) -> Floats32:
    return (np.log((1 + texts) / (1 + texts_with_feature)) + 1).astype(np.float32)


def dampen(counts: csr_array) -> csr_array:
    """Replace each count by 1 + its logarithm, in place."""
    np.log(counts.data, out=counts.data)
    counts.data += 1
    return counts


@dataclass(frozen=True)
class Tfidf:
    """Turns raw counts into rows of unit length."""

    vocabulary: Vocabulary
    idf: Floats32
    sublinear: bool

    @classmethod
    def learn(cls, bags: Bags, min_df: int, sublinear: bool) -> tuple["Tfidf", csr_array]:
        """The weighting that these texts give, and their rows under it."""
        vocabulary = Vocabulary.learn(bags, min_df)
        counts = vocabulary.matrix(bags)
        tfidf = cls(vocabulary, smooth_idf(document_frequencies(counts), len(bags)), sublinear)
        return tfidf, tfidf.weigh(counts)

    def rows(self, bags: Bags) -> csr_array:
        return self.weigh(self.vocabulary.matrix(bags))

    def weigh(self, counts: csr_array) -> csr_array:
        """Turn a count matrix into tf-idf, in place."""
        if self.sublinear:
            dampen(counts)
        bounds = counts.indptr.astype(np.int64)

        def scale(rows: slice) -> None:
            _scale_rows(bounds[rows.start : rows.stop + 1], counts.indices, counts.data, self.idf)

        list(thread_map(scale, slices_by_size(np.diff(bounds), _ENTRIES_PER_TASK)))
        return counts

    def state(self) -> dict[str, Any]:
        return {"keys": self.vocabulary.keys, "idf": self.idf, "sublinear": self.sublinear}

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> "Tfidf":
        idf = state["idf"].astype(np.float32).reshape(len(state["keys"]))
        return cls(Vocabulary(state["keys"]), idf, state["sublinear"])


def document_frequencies(counts: csr_array) -> Integers:
    """In how many rows each column is not zero."""
    totals = np.zeros(counts.shape[1], np.int64)
    np.add.at(totals, counts.indices, 1)
    return totals


@kernel
def _scale_rows(bounds: Integers, columns: NDArray, values: Floats32, idf: NDArray) -> None:
    for row in range(len(bounds) - 1):
        squares = 0.0
        for entry in range(bounds[row], bounds[row + 1]):
            values[entry] *= idf[columns[entry]]
            squares += values[entry] ** 2
        scale = np.float32(squares**-0.5 if squares else 0.0)
        for entry in range(bounds[row], bounds[row + 1]):
            values[entry] *= scale
