"""One target of one model: its calibration, and how it did on held-out authors."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect.corpus import Target
from sociolect.stats.calibration.blending import Blend
from sociolect.stats.calibration.calibrators import (
    Calibration,
    ClassCalibration,
    HeldOutScores,
    NumberCalibration,
)
from sociolect.stats.intervals import design_effect
from sociolect.stats.measures import TargetPredictions


@dataclass(frozen=True)
class HeldOut:
    """Training authors' answers from a method, blend and calibration that never saw them.

    The rows are in no order that could tell who they are.
    """

    estimates: Floats
    values: Floats
    sizes: Integers
    groups: Integers

    @classmethod
    def of(cls, answers: TargetPredictions, sizes: NDArray, groups: NDArray) -> "HeldOut":
        rows = np.flatnonzero(answers.scored)
        rows = rows[np.argsort(answers.estimates[rows, 0], kind="stable")]
        _, first, group_of = np.unique(groups[rows], return_index=True, return_inverse=True)
        rough_sizes = np.rint(1.25 ** np.rint(np.log(sizes[rows]) / np.log(1.25))).astype(np.int64)
        return cls(
            answers.estimates[rows], answers.truth.values[rows], rough_sizes, first[group_of]
        )


@dataclass(frozen=True)
class FittedTarget:
    name: str
    classes: tuple[str, ...]
    authors: int
    calibration: Calibration
    # A model fitted for one fold of an evaluation is not assessed.
    held_out: HeldOut | None = None
    beats_baseline: bool = False

    @property
    def is_numeric(self) -> bool:
        return not self.classes

    def commonest(self) -> str | float:
        """The answer that ignores the text: the commonest training class, or the mean."""
        guess = self.calibration.guess()
        return float(guess[0]) if self.is_numeric else self.classes[guess.argmax()]

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "FittedTarget":
        kind = ClassCalibration if state["classes"] else NumberCalibration
        calibration = state["calibration"] | {"blend": Blend(**state["calibration"]["blend"])}
        rebuilt: dict[str, Any] = {
            "classes": tuple(state["classes"]),
            "calibration": kind(**calibration),
            "held_out": HeldOut(**state["held_out"]),
        }
        return cls(**state | rebuilt)


def calibrate(
    target: Target, groups: NDArray, examples: HeldOutScores, usual_size: float
) -> Calibration:
    """`target` and `groups` are those of the training authors."""
    kind = NumberCalibration if target.is_numeric else ClassCalibration
    labels = target.values[target.known]
    columns = target.columns()[target.known]
    return kind.fit(examples, labels, design_effect(columns, groups[target.known]), usual_size)


def blank_predictions(target: Target) -> TargetPredictions:
    """Room for an answer about each author, none given yet."""
    shape = len(target.values), len(target.classes) or 3
    evidence = None if target.is_numeric else np.full(shape, np.nan)
    return TargetPredictions(target, np.full(shape, np.nan), np.full(shape, np.nan), evidence)


def record(
    answers: TargetPredictions,
    rows: NDArray,
    estimates: NDArray,
    calibration: Calibration,
    columns: Any = None,
) -> None:
    """Enter estimates for some rows. `columns` places a model's classes among the answers'."""
    parts = [(answers.estimates, estimates), (answers.guesses, calibration.guess())]
    if isinstance(calibration, ClassCalibration) and answers.evidence is not None:
        parts.append((answers.evidence, calibration.evidence(estimates)))
    for table, values in parts:
        table[rows] = 0
        table[np.ix_(rows, np.arange(table.shape[1]) if columns is None else columns)] = values
