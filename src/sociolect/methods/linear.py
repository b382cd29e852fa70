"""Linear models as plain arrays, and their explanation in terms of n-grams."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers, shaped
from sociolect.corpus import Target
from sociolect.methods.base import Attribution, Indicators, State
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.ngrams.tracing import locate
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.privacy import public_names

# Named features kept for each output and direction of each analyzer, and those tried for them.
_INDICATORS_KEPT, _CANDIDATES = 50, 200


class Linear(NamedTuple):
    """`rows @ weights + bias` gives a target's outputs."""

    weights: Floats32  # features × outputs
    bias: Floats32

    def apply(self, rows: Any) -> NDArray[np.floating]:
        return rows @ self.weights + self.bias

    def state(self) -> State:
        return {"weights": self.weights, "bias": self.bias}

    @classmethod
    def restore(cls, state: State, features: int) -> Linear:
        outputs = len(state["bias"])
        return cls(shaped(state["weights"], features, outputs), shaped(state["bias"], outputs))


class OneAgainstRest:
    """Sets each class that has authors against the others. Two classes need only one problem."""

    def __init__(self, target: Target) -> None:
        self.sizes = target.class_sizes()
        self._present = np.flatnonzero(self.sizes)
        against = self._present if len(self._present) > 2 else self._present[1:]
        # A column of +1 and -1 for each problem, with NaN for a missing label.
        self.signs = 2 * target.columns()[:, against] - 1

    def model(self, solved: NDArray, constant: NDArray) -> Linear:
        """From a column of weights that ends in the bias for each problem.

        A class with no author, or with nothing to tell it from, gets its `constant` score.
        """
        table = np.zeros((len(solved), len(constant)), np.float32)
        table[-1] = constant
        if len(solved) > 1 and solved.shape[1]:
            table[:, self._present] = (
                np.hstack([-solved, solved]) if solved.shape[1] == 1 else solved
            )
        return Linear(table[:-1], table[-1])


def feature_parts(row: scipy.sparse.csr_array, table: Any, weights: Floats) -> Floats:
    """Each feature's part of `row @ table @ weights`. The table need only index like an array."""
    parts = np.zeros(row.shape[1])
    parts[row.indices] = row.data * (table[row.indices] @ weights)
    return parts


def spread(
    text: str, analyzer: Analyzer, vocabulary: Vocabulary, parts: Floats
) -> tuple[NDArray, NDArray, Floats]:
    """The start and end of each known n-gram in the text, and its share of that n-gram's part."""
    columns, starts, ends = locate(text, analyzer, vocabulary)
    return starts, ends, parts[columns] / np.bincount(columns)[columns]


def attribution(parts: Iterable[tuple[NDArray, NDArray, NDArray]], base: Any) -> Attribution:
    """Join the results of `spread`."""
    starts, ends, amounts = map(np.concatenate, zip(*parts, strict=True))
    return Attribution(starts, ends, amounts, float(base))


def effects(weights: NDArray, slopes: NDArray) -> NDArray:
    """How far each feature moves a score between authors of different labels.

    `slopes` says how much the feature rises with the label. Ranked by this, neither a rare oddity
    nor a word that everyone uses alike comes first.
    """
    return weights * np.maximum(np.sign(weights) * slopes, 0)


def label_slopes(rows: Any, labels: NDArray) -> NDArray:
    """Each feature's covariance with each column of labels, in deviations of it. NaN is skipped."""
    return rows.T @ standard_labels(labels)


def standard_labels(labels: NDArray) -> Floats32:
    """Z-scores over the number of labels in their column; 0 for NaN."""
    known = np.ma.masked_invalid(labels)
    standard = (known - known.mean(axis=0)) / known.std(axis=0) / known.count(axis=0)
    return standard.filled(0).astype(np.float32)


def top_ngrams(
    effects: Mapping[str, NDArray],
    vocabulary: Vocabulary,
    analyzer: Analyzer,
    texts: Sequence[str],
    prepare: Callable[[list[str]], list[str]] = list,
) -> dict[str, State]:
    """For each target, the names and effects (n-grams × outputs) of the strongest public n-grams.

    The effects may have a last axis of score columns. See `public_names` for the rest.
    """
    strong = [_extremes(effect, _CANDIDATES) for effect in effects.values()]
    columns = np.unique(np.concatenate(strong))
    public = public_names(vocabulary.keys[columns], texts, analyzer, prepare)
    mark = "‹{}›" if analyzer.unit == "char" else "{}"
    names = [mark.format(name.replace("\n", "¶")) for name in public.values()]
    top_features = {}
    for target, effect in effects.items():
        amounts = effect[columns[list(public)]].astype(np.float32)
        kept = _extremes(amounts, _INDICATORS_KEPT)
        top_features[target] = {"names": [names[row] for row in kept], "amounts": amounts[kept]}
    return top_features


def restore_top_ngrams(state: State) -> dict[str, State]:
    if any(len(one["names"]) != len(one["amounts"]) for one in state.values()):
        raise ValueError("the named features and their effects differ in number")
    return state


def indicators(top_features: Iterable[State]) -> Indicators:
    """Join a target's results of `top_ngrams`."""
    parts = list(top_features)
    amounts = np.concatenate([part["amounts"] for part in parts])
    return Indicators([name for part in parts for name in part["names"]], np.atleast_3d(amounts))


def _extremes(effects: NDArray, count: int) -> Integers:
    if len(effects) <= 2 * count:
        return np.arange(len(effects))
    effects = effects.sum(axis=2) if effects.ndim == 3 else effects
    directions = effects.T if effects.shape[1] > 1 else (effects[:, 0], -effects[:, 0])
    best = [np.argpartition(one, -count)[-count:] for one in directions]
    return np.unique(best)
