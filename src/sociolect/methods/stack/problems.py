"""The regressions that `stack` solves for one member: their labels, authors and penalties."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sociolect._base.lanes import LANES, lane_rows
from sociolect.methods.base import Training
from sociolect.methods.outputs import Outputs, label_columns
from sociolect.methods.stack.member import label_scales, stretched
from sociolect.solvers.products import Lanes

# Text is measured in timelines of this many characters, and an author has at most one.
_TIMELINE = 9000


class Regression(NamedTuple):
    """A feature's squared weight is `idf ** rarity * |log odds ratio| ** supervision`.

    The penalty is that for authors who each wrote a timeline.
    """

    rarity: float
    supervision: float
    penalty: float


class Problems:
    """A problem for each fold left out (first, for none), regression and output, in that order.

    Everything about a problem comes from its own authors, so a fold left out is truly unseen.
    """

    def __init__(
        self,
        training: Training,
        regressions: Sequence[Regression],
        rarest: int,
        folds: Sequence[int],
    ) -> None:
        self.training, self.folds = training, [None, *folds]
        self.regressions = np.array(regressions, np.float32)
        self.values = label_columns(training.targets)
        self.scales = {
            at: label_scales(training.targets, training.folds != at) for at in self.folds
        }
        self.classes = Outputs.of(training.targets).classes_of_columns
        sizes = (training.sizes.astype(np.float32) + 1) / _TIMELINE
        self.log_sizes, self.timelines = np.log(sizes), np.minimum(sizes, 1)
        self.min_df = np.maximum(2, self.timelines @ ~np.isnan(self.values) // rarest)
        self.width = len(regressions) * len(self.classes)

    def blocks(self) -> list["LaneProblems"]:
        count = len(self.folds) * self.width
        return [
            LaneProblems(self, range(at, min(at + LANES, count))) for at in range(0, count, LANES)
        ]


class LaneProblems:
    """Up to LANES problems."""

    def __init__(self, problems: Problems, numbers: range) -> None:
        self.problems = problems
        # For each lane in use, the fold left out and the column among the member's scores.
        self.places = [(problems.folds[n // problems.width], n % problems.width) for n in numbers]
        regression, output = np.divmod(
            np.resize(numbers, LANES) % problems.width, len(problems.classes)
        )
        self.rarity, self.supervision, self.penalty = problems.regressions[regression].T
        self.classes, self.min_df = problems.classes[output], problems.min_df[output]
        authors = len(problems.training)
        self.labels, self.included = lane_rows(authors), lane_rows(authors)
        for lane, (fold, _) in enumerate(self.places):
            values = stretched(
                problems.values[:, output[lane]], problems.scales[fold][output[lane]]
            )
            inside = ~np.isnan(values) & (problems.training.folds != fold)
            self.labels[:, lane], self.included[:, lane] = np.where(inside, values, 0), inside
        self.authors = np.maximum(self.included.sum(axis=0), 1)
        # A number's mean without a fold runs against that fold's own, and would blur its scores.
        self.labels -= self.included * (self.classes == 0) * self.labels.sum(axis=0) / self.authors

    def penalties(self) -> Lanes:
        """How little each author counts: a short text is a noisy picture of its writer."""
        log_sizes = self.problems.log_sizes[:, None]
        usual = (self.included * log_sizes).sum(axis=0) / self.authors
        of_all, of_each = np.clip(-usual / 2, -1.2, 3), np.clip((usual - log_sizes) / 2, -1, 2)
        return self.penalty * np.exp(of_all + of_each)

    def standard_labels(self) -> Lanes:
        """With mean 0 and deviation 1 among a lane's authors, and 0 for the others."""
        centred = (self.labels - self.labels.sum(axis=0) / self.authors) * self.included
        return centred / (np.sqrt(np.square(centred).sum(axis=0) / self.authors) + 1e-30)

    def membership(self) -> Lanes:
        """1 for a class's members. A number is a soft class: 1 far above its mean, 0 far below."""
        soft = (1 + np.tanh(self.standard_labels())) / 2
        member = np.where(self.classes == 0, soft, self.labels > 0) * self.included
        return lane_rows(len(member), member)
