"""One target of one model: its calibration, and how it did on held-out authors."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect.corpus import Target
from sociolect.stats.calibration.calibrators import (
    Calibration,
    ClassCalibration,
    HeldOutScores,
    NumberCalibration,
)
from sociolect.stats.evidence.held_out import HeldOutLikelihoods
from sociolect.stats.intervals import design_effect
from sociolect.stats.lengths import LengthBand
from sociolect.stats.measures import TargetPredictions
from sociolect.stats.prevalence import Reference


@dataclass(frozen=True)
class FittedTarget:
    name: str
    classes: tuple[str, ...]
    authors: int
    calibration: Calibration
    # A model fitted for one fold of an evaluation is not assessed.
    beats_baseline: bool = False
    by_length: list[LengthBand] = field(default_factory=list)
    reference: Reference | None = None
    held_out: HeldOutLikelihoods | None = None
    # Each source's part of the blend, from 0 to 1.
    sources: dict[str, float] = field(default_factory=dict)

    @property
    def is_numeric(self) -> bool:
        return not self.classes

    def commonest(self) -> str | float:
        """The answer that ignores the text: the commonest training class, or the mean."""
        guess = self.calibration.guess()
        return float(guess[0]) if self.is_numeric else self.classes[guess.argmax()]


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
    return TargetPredictions(
        target, np.full(shape, np.nan), np.full(shape, np.nan), evidence, np.zeros(shape[0], int)
    )


def record(
    answers: TargetPredictions,
    rows: NDArray,
    estimates: NDArray,
    calibration: Calibration,
    columns: Any = None,
    chosen: NDArray | None = None,
) -> None:
    """Enter estimates for some rows. `columns` places a model's classes among the answers'."""
    if not answers.truth.is_numeric:
        chosen = estimates.argmax(axis=1) if chosen is None else chosen
        answers.chosen[rows] = chosen if columns is None else np.take(columns, chosen)
    parts = [(answers.estimates, estimates), (answers.guesses, calibration.guess())]
    if isinstance(calibration, ClassCalibration) and answers.evidence is not None:
        parts.append((answers.evidence, calibration.evidence(estimates)))
    for table, values in parts:
        table[rows] = 0
        table[np.ix_(rows, np.arange(table.shape[1]) if columns is None else columns)] = values
