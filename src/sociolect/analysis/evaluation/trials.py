"""One method's held-out predictions, and those of several splits as one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sociolect._base.arrays import Integers
from sociolect.corpus import Target
from sociolect.profiler.predictions import Predictions
from sociolect.stats.measures import TargetPredictions

POOLED = "pooled"

# A column, and one of its values
SliceKey = tuple[str, str]


@dataclass(frozen=True)
class Trial:
    """One method's predictions for the tested authors, and after them for their excerpts.

    In a pooled trial an author has a row for each split that tested them, all in one group.

    Attributes:
        folds: Which authors were predicted by the same model.
        training_sizes: The authors and the characters on which each of these models was trained.
    """

    language: str | None
    split: str
    method: str
    authors: list[str]
    groups: Integers
    folds: Integers
    owners: Integers
    sizes: Integers
    predictions: Predictions
    searches: list[dict[str, Any]] = field(default_factory=list)
    slices: dict[SliceKey, "Trial"] = field(default_factory=dict)
    training_sizes: list[tuple[int, int]] = field(default_factory=list)

    @property
    def key(self) -> dict[str, Any]:
        return {"language": self.language, "split": self.split, "method": self.method}

    @property
    def of_authors(self) -> list[TargetPredictions]:
        """For whole authors, a target at a time."""
        whole = np.arange(len(self.authors))
        return [one.take(whole) for one in self.predictions.targets.values()]

    def adopt(self, other: "Trial", authors: Integers) -> None:
        """Take over another trial's predictions for some of the same authors."""
        rows = np.flatnonzero(np.isin(self.owners, authors))
        self.predictions.paste(rows, other.predictions.take(rows))
        self.folds[authors] = other.folds[authors]

    def take(self, rows: Integers) -> "Trial":
        """The predictions for some authors, without their excerpts."""
        authors = [self.authors[row] for row in rows.tolist()]
        layout = self.groups[rows], self.folds[rows], np.arange(len(rows)), self.sizes[rows]
        return Trial(
            self.language, self.split, self.method, authors, *layout, self.predictions.take(rows)
        )


def pool(trials: Iterable[Trial], targets: Sequence[Target]) -> list[Trial]:
    """A trial for each language and method. The groups must be numbered alike in all splits."""
    alike: dict[tuple[str | None, str], list[Trial]] = {}
    for trial in trials:
        alike.setdefault((trial.language, trial.method), []).append(trial)
    return [_joined(own, targets) for own in alike.values()]


def _joined(trials: Sequence[Trial], targets: Sequence[Target]) -> Trial:
    starts = np.cumsum([0, *(len(one.authors) for one in trials)])
    first_folds = np.cumsum([0, *(one.folds.max() + 1 for one in trials)])
    owners = np.concatenate(
        [one.owners + start for one, start in zip(trials, starts, strict=False)]
    )
    is_excerpt = np.concatenate([np.arange(len(one.owners)) >= len(one.authors) for one in trials])
    order = np.argsort(is_excerpt, kind="stable")
    keys = dict.fromkeys(key for one in trials for key in one.slices)
    return Trial(
        trials[0].language,
        POOLED,
        trials[0].method,
        [author for one in trials for author in one.authors],
        np.concatenate([one.groups for one in trials]),
        np.concatenate(
            [one.folds + first for one, first in zip(trials, first_folds, strict=False)]
        ),
        owners[order],
        np.concatenate([one.sizes for one in trials])[order],
        _stacked([one.predictions for one in trials], targets).take(order),
        [row for one in trials for row in one.searches],
        {k: _joined([one.slices[k] for one in trials if k in one.slices], targets) for k in keys},
        [sizes for one in trials for sizes in one.training_sizes],
    )


def _stacked(parts: Sequence[Predictions], targets: Sequence[Target]) -> Predictions:
    """A split that has no labels for a target has no predictions of it either."""
    ends = np.cumsum([len(part.answered) for part in parts])
    whole = Predictions.blank([replace(one, values=np.full(ends[-1], np.nan)) for one in targets])
    for part, rows in zip(parts, np.split(np.arange(ends[-1]), ends[:-1]), strict=True):
        replace(whole, targets={name: whole.targets[name] for name in part.targets}).paste(
            rows, part
        )
        for name, predictions in part.targets.items():
            whole.targets[name].truth.values[rows] = predictions.truth.values
    return whole
