"""Tf-idf, with scikit-learn's formulas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, shaped
from sociolect._base.kernels import kernel
from sociolect._base.parallel import thread_map
from sociolect._base.sparse import SparseRows
from sociolect._base.tiles import count_columns
from sociolect.text.ngrams.counting import Bags
from sociolect.text.ngrams.vocabulary import Vocabulary


def smooth_idf(texts_with_feature: NDArray, texts: NDArray | int) -> Floats32:
    return (np.log((1 + texts) / (1 + texts_with_feature)) + 1).astype(np.float32)


def document_frequencies(*layers: SparseRows) -> NDArray[np.int32]:
    """Of a count matrix, or of layers that add up to one and share no entry."""
    texts = np.zeros(layers[0].width, np.int32)
    for layer in layers:
        count_columns(layer, texts.view(np.uint32))
    return texts


def learn_idf(*layers: SparseRows, min_df: int = 0) -> Floats32:
    """Zero for a column in fewer of these rows, which is as if the vocabulary lacked it."""
    texts = len(layers[0].starts)
    by_frequency = smooth_idf(np.arange(texts + 1), texts)
    by_frequency[:min_df] = 0
    return by_frequency[document_frequencies(*layers)]


def unit_scales(layers: Sequence[SparseRows], idf: Floats32) -> Floats32:
    """What brings each row of `counts * idf` to unit length."""
    squares = np.zeros(len(layers[0].starts))
    tasks = [(layer, run) for layer in layers for run in layer.runs()]
    parts = thread_map(lambda task: _squares(task[0].take(task[1]), idf), tasks)
    for (_, run), part in zip(tasks, parts, strict=True):
        squares[run] += part
    return (np.where(squares > 0, squares, 1) ** -0.5).astype(layers[0].values.dtype)


def weigh(counts: SparseRows, idf: Floats32) -> SparseRows:
    """Turn counts into tf-idf, in place."""
    scales = unit_scales([counts], idf)
    list(thread_map(lambda run: _scale(counts.take(run), idf, scales[run]), counts.runs()))
    return counts


def make_sublinear(counts: NDArray[np.floating]) -> None:
    """In place: 1 + the logarithm."""
    np.log(counts, out=counts)
    counts += 1


class Tfidf(NamedTuple):
    """Turns raw counts into rows of unit length."""

    vocabulary: Vocabulary
    idf: Floats32
    sublinear: bool

    @classmethod
    def learn(
        cls, bags: Bags, min_df: int, sublinear: bool
    ) -> tuple[Tfidf, scipy.sparse.csr_array]:
        """The weighting that these texts give, and their rows under it."""
        vocabulary = Vocabulary.learn(bags, min_df)
        counts = vocabulary.rows(bags)
        tfidf = cls(vocabulary, learn_idf(counts), sublinear)
        return tfidf, tfidf.weigh(counts).matrix()

    def rows(self, bags: Bags) -> scipy.sparse.csr_array:
        return self.weigh(self.vocabulary.rows(bags)).matrix()

    def weigh(self, counts: SparseRows) -> SparseRows:
        """In place."""
        if self.sublinear:
            make_sublinear(counts.values)
        return weigh(counts, self.idf)

    def state(self) -> dict[str, Any]:
        return {"keys": self.vocabulary.keys, "idf": self.idf, "sublinear": self.sublinear}

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Tfidf:
        idf = shaped(state["idf"], len(state["keys"])).astype(np.float32)
        return cls(Vocabulary(state["keys"]), idf, state["sublinear"])


@kernel
def _squares(rows: SparseRows, idf: Floats32) -> Floats:
    squares = np.zeros(len(rows.starts))
    for row in range(len(squares)):
        total = 0.0
        for entry in range(rows.starts[row], rows.ends[row]):
            value = rows.values[entry] * idf[rows.columns[entry]]
            total += value * value
        squares[row] = total
    return squares


@kernel
def _scale(rows: SparseRows, idf: Floats32, scales: Floats32) -> None:
    for row in range(len(scales)):
        for entry in range(rows.starts[row], rows.ends[row]):
            rows.values[entry] *= idf[rows.columns[entry]] * scales[row]
