"""The default method: ridge regressions on several views, plain and weighted by the labels."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect.features import ridge
from sociolect.methods import linear
from sociolect.methods.base import (
    Attribution,
    Authors,
    Features,
    Indicators,
    Method,
    Scores,
    State,
    Training,
    held_out_folds,
)
from sociolect.methods.stack_problems import Outputs, Problems
from sociolect.parallel import thread_map
from sociolect.text.counting import View, count_ngrams
from sociolect.text.lanes import LANES, lane_rows
from sociolect.text.tfidf import dampen
from sociolect.text.vocabulary import Vocabulary


class Part(NamedTuple):
    """A view, and for each regression on it how strongly the labels weight the features."""

    view: View
    supervision: tuple[float, ...]
    authors_per_feature: int  # an n-gram must be used by one author in so many, and by two


PARTS = {
    "words": Part(View("word", once_per_document=True), (0, 1), 10_000),
    "characters": Part(View("char", 4, 4, once_per_document=True), (0, 1), 800),
}
# Held-out authors cost little here, and the blend of the views gains from more of them.
_ENOUGH_HELD_OUT = 2000


@dataclass(frozen=True)
class Settings:
    penalty: float = 0.3
    steps: int = 14


@dataclass(frozen=True)
class Regressions:
    """The fitted regressions of one view. Column r * outputs + o is output o of regression r."""

    vocabulary: Vocabulary
    weights: list[ridge.Lanes]  # in blocks of LANES columns
    importance: list[ridge.Lanes]
    biases: NDArray[np.float32]

    def rows(self, bags: Any) -> csr_array:
        return dampen(self.vocabulary.matrix(bags))

    def scales(self, rows: csr_array) -> NDArray[np.float32]:
        return self.joined([ridge.unit_scales(rows, block) for block in self.importance])

    def apply(self, rows: csr_array) -> NDArray[np.float32]:
        sums = self.joined([ridge.products(rows, block) for block in self.weights])
        return sums * self.scales(rows) + self.biases

    def joined(self, blocks: list[ridge.Lanes]) -> NDArray[np.float32]:
        return np.hstack(blocks)[:, : len(self.biases)]

    def state(self) -> State:
        weights, importance = self.joined(self.weights), self.joined(self.importance)
        return {
            "keys": self.vocabulary.keys,
            "weights": weights,
            "importance": importance,
            "biases": self.biases,
        }

    @classmethod
    def of(
        cls, keys: NDArray, weights: NDArray, importance: NDArray, biases: NDArray
    ) -> "Regressions":
        def blocks(table: NDArray) -> list[ridge.Lanes]:
            table = table.reshape(len(keys), len(biases))
            return [
                lane_rows(len(keys), table[:, at : at + LANES])
                for at in range(0, len(biases), LANES)
            ]

        return cls(Vocabulary(keys), blocks(weights), blocks(importance), biases)


class Stack(Method):
    Settings = Settings

    def extract(self, authors: Authors) -> Features:
        return count_ngrams(authors.texts, {name: part.view for name, part in PARTS.items()})

    def fit(self, features: Features, training: Training) -> None:
        self._fit(features, np.arange(len(training)), training, folds=[])

    def fit_and_hold_out(self, features: Features, owners: NDArray, training: Training) -> Scores:
        return self._fit(
            features, owners, training, held_out_folds(training.folds, _ENOUGH_HELD_OUT)
        )

    def _fit(
        self, features: Features, owners: NDArray, training: Training, folds: list[int]
    ) -> Scores:
        self.outputs = Outputs.of(training.targets)
        self.fitted, self.named, held_out = {}, {}, []
        for name, part in PARTS.items():
            problems = Problems(
                training, self.outputs, part.supervision, folds, part.authors_per_feature
            )
            held_out.append(self._fit_part(name, features[name], owners, problems))
        return self.outputs.scores(np.hstack(held_out))

    def _fit_part(self, name: str, bags: Any, owners: NDArray, problems: Problems) -> NDArray:
        authors = len(problems.training)
        vocabulary = Vocabulary.learn(bags[:authors], problems.fewest_users)
        rows = dampen(vocabulary.matrix(bags))
        columns = _first_rows(rows, authors).T.tocsr()
        width = problems.width
        held_out = np.full((len(owners), width), np.nan, np.float32)
        weights, importance, effects = np.zeros((3, len(vocabulary), width), np.float32)
        biases = np.zeros(width, np.float32)

        def solve(lanes: range) -> None:
            labels, included = problems.labels(lanes)
            weighting = problems.importance(columns, lanes)
            scales = ridge.unit_scales(rows, weighting)
            settings = self.settings.penalty, self.settings.steps
            solved, bias = ridge.solve(
                columns, weighting, scales[:authors], labels, included, *settings
            )
            scores = ridge.products(rows, solved) * scales + bias
            for lane, (fold, column) in enumerate(map(problems.place, lanes)):
                if fold is None:
                    weights[:, column], importance[:, column] = solved[:, lane], weighting[:, lane]
                    biases[column] = bias[lane]
                    effects[:, column] = solved[:, lane] * np.median(scales[:authors, lane])
                else:
                    unseen = problems.training.folds[owners] == fold
                    held_out[unseen, column] = scores[unseen, lane]

        list(thread_map(solve, problems.blocks()))
        self.fitted[name] = Regressions.of(vocabulary.keys, weights, importance, biases)
        effects *= (columns.sum(axis=1) / authors)[:, None]
        by_target = {t: one.mean(axis=2) for t, one in self.outputs.scores(effects).items()}
        self.named[name] = linear.name_strongest(
            by_target, vocabulary, PARTS[name].view, problems.training.texts
        )
        return held_out

    def score(self, features: Features) -> Scores:
        parts = [fitted.apply(fitted.rows(features[name])) for name, fitted in self.fitted.items()]
        return self.outputs.scores(np.hstack(parts))

    def attribute(self, text: str, target: str) -> Attribution:
        features, parts = self.extract(Authors([text])), []
        base = np.concatenate([fitted.biases for fitted in self.fitted.values()])
        start = 0
        for name, fitted in self.fitted.items():
            row, weights = fitted.rows(features[name]), fitted.joined(fitted.weights)
            starts, ends, own = linear.spread(
                text, PARTS[name].view, fitted.vocabulary, row, weights
            )
            amounts = np.zeros((len(own), len(base)), np.float32)
            amounts[:, start : start + own.shape[1]] = own * fitted.scales(row)
            parts.append((starts, ends, self.outputs.scores(amounts)[target]))
            start += own.shape[1]
        starts, ends, amounts = map(np.concatenate, zip(*parts, strict=True))
        return Attribution(starts, ends, amounts, self.outputs.scores(base[None])[target][0])

    def indicators(self, target: str) -> Indicators:
        return linear.indicators(named[target] for named in self.named.values())

    def state(self) -> State:
        fitted = {name: one.state() for name, one in self.fitted.items()}
        return {"outputs": self.outputs.state(), "fitted": fitted, "named": self.named}

    def restore(self, state: State) -> None:
        self.outputs, self.named = Outputs.restore(state["outputs"]), state["named"]
        self.fitted = {name: Regressions.of(**state["fitted"][name]) for name in PARTS}


def _first_rows(rows: csr_array, count: int) -> csr_array:
    """Slicing would copy."""
    end = rows.indptr[count]
    return csr_array(
        (rows.data[:end], rows.indices[:end], rows.indptr[: count + 1]), (count, rows.shape[1])
    )
