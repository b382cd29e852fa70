"""What `stack` asks of each of its members."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect.corpus import Target
from sociolect.methods.base import (
    Attribution,
    Authors,
    Features,
    Indicators,
    Scores,
    State,
    Training,
)


@dataclass(frozen=True)
class Settings:
    penalty: float = 1.0  # multiplies each regression's own
    steps: int | None = None  # of conjugate gradients; by default, as the number of authors needs


class Member(ABC):
    """Gives the blend some score columns for every target. List a new kind in `MEMBER_KINDS`."""

    kind: ClassVar[str]
    name: str  # of its raw features
    columns: int

    def suits(self, training: Training) -> bool:
        """Whether it is worth fitting on these authors. If not, the model goes without it."""
        return True

    def extract(self, authors: Authors) -> Features:
        """Raw features of its own; see `Method.extract`. N-grams are counted for all at once."""
        return {}

    @abstractmethod
    def fit(
        self,
        features: Features,
        owners: Integers,
        training: Training,
        folds: Sequence[int],
        settings: Settings,
    ) -> Scores:
        """Fit, and score the texts of each of `folds` without it; see `Method.fit_and_hold_out`."""

    @abstractmethod
    def name_features(self, texts: Sequence[str]) -> None:
        """After fitting, find in the training texts what `indicators` needs."""

    @abstractmethod
    def score(self, features: Features) -> Scores: ...

    @abstractmethod
    def attribute(self, text: str, features: Features, target: str, weights: Floats) -> Attribution:
        """See `Method.attribute`. The weights are those of its own score columns."""

    @abstractmethod
    def indicators(self, target: str) -> Indicators: ...

    @abstractmethod
    def state(self) -> State:
        """All that its scores depend on. Nothing may be left to a default that could change."""

    @classmethod
    @abstractmethod
    def restore(cls, state: State) -> Self: ...


def is_ordered(target: Target) -> bool:
    """Three or more classes named by numbers, such as 18-24 and 25-34, which sort as numbers."""
    return len(target.classes) > 2 and all(name[:1].isdecimal() for name in target.classes)


def class_scales(target: Target) -> Floats:
    """A regression's scores for a rare class hardly vary, and the blend weights all classes alike.

    So its labels are stretched, except where that would bend the line through ordered classes.
    """
    if len(target.classes) <= 2:
        return np.ones(1)
    sizes = target.class_sizes() + 1
    return np.ones(len(sizes)) if is_ordered(target) else np.sqrt(sizes.max() / sizes)


def label_scales(targets: Sequence[Target], inside: Mask) -> Floats:
    """The `class_scales` among some authors, for each of the `label_columns`."""
    return np.hstack([class_scales(target.take(inside)) for target in targets])


def stretched(labels: Floats, scales: Floats) -> Floats:
    """Only a class's members move: were -1 stretched too, the mean would vary from fold to fold."""
    return labels + (scales - 1) * (labels + 1)
