"""Inner cross-validation, by which the selectors compare subsets of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect.corpus import Target
from sociolect.solvers.discriminant import Discriminant
from sociolect.solvers.nu_svm import NuSvm
from sociolect.stats.folds import assign_folds
from sociolect.stats.levels import as_levels


@dataclass(frozen=True)
class Labelled:
    """Authors with a class each. For a number, `values` says what each class stands for."""

    rows: Floats
    labels: Integers
    values: Floats | None
    groups: Integers

    @classmethod
    def of(cls, rows: Floats, y: NDArray, groups: NDArray | None) -> Self:
        """Floating-point labels are numbers, and any others are classes."""
        values = None
        if y.dtype.kind == "f":
            levels, values = as_levels(Target("y", (), y.astype(np.float64)))
            y = levels.values
        ids = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        return cls(rows, np.unique(y, return_inverse=True)[1], values, ids)


class InnerFolds:
    """Folds over at most `limit` of the authors, and the errors of a classifier on them."""

    def __init__(
        self, authors: Labelled, limit: int, classifier: str, nu: float, folds: int, seed: int
    ) -> None:
        sample = np.sort(np.random.default_rng(seed).permutation(len(authors.labels))[:limit])
        self.rows, self.labels = authors.rows[sample], authors.labels[sample]
        self.values, self.classifier, self.nu = authors.values, classifier, float(nu)
        target = Target("y", ("class",), self.labels.astype(np.float64))
        fold_of = assign_folds([target], authors.groups[sample], folds, seed)
        self.folds = fold_of == np.unique(fold_of)[:, None]

    @property
    def is_possible(self) -> bool:
        return len(self.folds) > 1 and len(np.unique(self.labels)) > 1

    def error(self, columns: Sequence[int] | Integers, fold: int | None = None) -> float:
        """The number of wrong classes, or the squared error of a number, in one fold or in all."""
        rows = self.rows[:, columns]
        folds = self.folds if fold is None else self.folds[fold : fold + 1]
        if self.classifier == "lda":
            predicted = Discriminant.held_out(rows, self.labels, folds)
        else:
            predicted = NuSvm.held_out(rows, self.labels, folds, self.nu)
        tested = folds.any(axis=0)
        predicted, truth = predicted[tested], self.labels[tested]
        if self.values is None:
            return float((predicted != truth).sum())
        # Rounded, so that equal errors summed in another order are no improvement.
        return float(np.float32(((self.values[predicted] - self.values[truth]) ** 2).sum()))
