"""The regressions that `stack` solves for one view: their labels, authors and feature weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect.corpus import Target
from sociolect.features.ridge import Lanes, products
from sociolect.methods.base import Scores, Training
from sociolect.text.lanes import LANES, lane_rows
from sociolect.text.tfidf import smooth_idf

# A feature's class shares start from this many imagined users with the overall shares.
_IMAGINED_USERS = 4
# Against several other classes, a feature that a class avoids says less than one that it favours.
_AVOIDED = 0.2


@dataclass(frozen=True)
class Outputs:
    """Targets as columns: one for a number or for two classes, otherwise one for each class."""

    classes: dict[str, int]

    @classmethod
    def of(cls, targets: Sequence[Target]) -> "Outputs":
        return cls({target.name: len(target.classes) for target in targets})

    def __len__(self) -> int:
        return sum(map(_width, self.classes.values()))

    def scores(self, columns: NDArray) -> Scores:
        """Split rows × (regressions × outputs) by target, as rows × classes × regressions."""
        table = columns.reshape(len(columns), columns.shape[1] // len(self), len(self)).transpose(
            0, 2, 1
        )
        scores, start = {}, 0
        for name, classes in self.classes.items():
            own = table[:, start : start + _width(classes)]
            scores[name] = np.hstack([-own, own]) if classes == 2 else own
            start += _width(classes)
        return scores

    def state(self) -> dict[str, Any]:
        return self.classes

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Outputs":
        return cls(state)


def _width(classes: int) -> int:
    return classes if classes > 2 else 1


def _columns(target: Target) -> NDArray[np.float64]:
    if target.is_numeric:
        return target.values[:, None]
    member = np.where(
        target.known[:, None], target.values[:, None] == np.arange(len(target.classes)), np.nan
    )
    return member[:, 1:] - 0.5 if len(target.classes) == 2 else member


class Problems:
    """A problem for each fold left out (and for none), regression and output, in that order."""

    def __init__(
        self,
        training: Training,
        outputs: Outputs,
        supervision: Sequence[float],
        folds: list[int],
        authors_per_feature: int,
    ) -> None:
        self.training, self.supervision, self.folds = training, supervision, [None, *folds]
        self.values = np.hstack([_columns(target) for target in training.targets])
        self.classes = np.repeat(
            list(outputs.classes.values()), list(map(_width, outputs.classes.values()))
        )
        self.width = len(supervision) * len(outputs)
        self.fewest_users = max(2, len(training) // authors_per_feature)

    def blocks(self) -> list[range]:
        count = len(self.folds) * self.width
        return [range(start, min(start + LANES, count)) for start in range(0, count, LANES)]

    def place(self, problem: int) -> tuple[int | None, int]:
        """The fold that a problem leaves out, and its column among the view's scores."""
        fold, column = divmod(problem, self.width)
        return self.folds[fold], column

    def labels(self, problems: range) -> tuple[Lanes, Lanes]:
        """Each problem's labels, and 1 for the authors that it learns from."""
        labels, included = lane_rows(len(self.training)), lane_rows(len(self.training))
        for lane, (fold, column) in enumerate(map(self.place, problems)):
            values = self.values[:, column % len(self.classes)]
            inside = ~np.isnan(values) & (self.training.folds != fold)
            labels[inside, lane], included[inside, lane] = values[inside], 1
        return labels, included

    def importance(self, columns: csr_array, problems: range) -> Lanes:
        """Squared idf, times how unevenly the classes use the feature, from a lane's own authors."""
        labels, included = self.labels(problems)
        regression, output = np.divmod(np.resize(problems, LANES) % self.width, len(self.classes))
        authors = np.maximum(included.sum(axis=0), 1)
        centred = (labels - labels.sum(axis=0) / authors) * included
        deviations = np.sqrt(np.square(centred).sum(axis=0) / authors) + 1e-30
        soft = (1 + np.tanh(centred / deviations)) / 2
        member = np.where(self.classes[output] == 0, soft, labels > 0) * included
        users = products(columns, included, power=0)
        members = products(columns, lane_rows(len(member), member), power=0)
        overall = (members.sum(axis=0) + 1) / (users.sum(axis=0) + 2)
        odds = (members / overall + _IMAGINED_USERS) / (
            (users - members) / (1 - overall) + _IMAGINED_USERS
        )
        log_odds = np.log(odds)
        avoided = np.where(self.classes[output] > 2, _AVOIDED, 1).astype(np.float32)
        evidence = np.maximum(log_odds, -avoided * log_odds)
        powers = np.array(self.supervision, np.float32)[regression]
        importance = (
            smooth_idf(users, authors) ** 2 * (users >= self.fewest_users) * evidence**powers
        )
        return lane_rows(len(importance), importance)
