"""Targets as columns of one table: one for a number or two classes, otherwise one per class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect.corpus import Target
from sociolect.methods.base import Scores, weighted_sum


@dataclass(frozen=True)
class Outputs:
    classes: dict[str, int]  # of each target; 0 for a number

    @classmethod
    def of(cls, targets: Sequence[Target]) -> "Outputs":
        return cls({target.name: len(target.classes) for target in targets})

    def __len__(self) -> int:
        return sum(map(_width, self.classes.values()))

    @property
    def classes_of_columns(self) -> Integers:
        counts = list(self.classes.values())
        return np.repeat(counts, list(map(_width, counts)))

    def scores(self, table: NDArray) -> Scores:
        """Split by target a table that has these columns once for each score column."""
        stacked = table.reshape(len(table), table.shape[1] // len(self), len(self))
        scores, start = {}, 0
        for name, classes in self.classes.items():
            own = stacked[:, :, start : start + _width(classes)].transpose(0, 2, 1)
            scores[name] = np.hstack([-own, own]) if classes == 2 else own
            start += _width(classes)
        return scores

    def table_weights(self, target: str, weights: Floats) -> Floats:
        """Weights on a target's scores, as weights on the columns of the table that gives them."""
        return weighted_sum(self.scores(np.eye(weights.shape[1] * len(self)))[target], weights)


def label_columns(targets: Sequence[Target]) -> Floats:
    """The numbers, or +1 for a member of a column's class and -1 for others; NaN if missing."""
    columns = [one.columns() if one.is_numeric else 2 * one.columns() - 1 for one in targets]
    return np.hstack([own[:, -_width(own.shape[1]) :] for own in columns])


def _width(classes: int) -> int:
    return classes if classes > 2 else 1
