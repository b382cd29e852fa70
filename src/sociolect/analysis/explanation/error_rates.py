"""How far an answer about one text can be trusted, given the length of that text."""

import math
from dataclasses import dataclass, field
from typing import Any

from sociolect._base.wording import counted
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.profiler.notes import length_note
from sociolect.stats.lengths import band_of


@dataclass(frozen=True)
class ErrorRates:
    """One target's measures on held-out texts of some length. By default, none is known."""

    rows: list[dict[str, Any]] = field(default_factory=list)
    beats_baseline: bool = False
    notes: list[str] = field(default_factory=list)


def error_rates(target: FittedTarget, size: int, in_characters: bool) -> ErrorRates:
    """The size of a row of rates only stands for its word count, so it is never stated."""
    band = band_of(target.by_length, size)
    if band is None:
        unmeasured = f"{target.name}: not measured on authors with so few words."
        note = length_note(target, size) if in_characters else unmeasured
        return ErrorRates(notes=[f"{note} How often such an answer is right is not known."])
    lengths = (band.shortest, band.longest) if in_characters else (None, None)
    rows = []
    for one in band.measures:
        row = {"target": one.target, "measure": one.measure, "texts": one.authors}
        for name in "value", "low", "high", "baseline":
            row[name] = None if math.isnan(value := getattr(one, name)) else value
        rows.append(row | dict(zip(("shortest", "longest"), lengths, strict=True)))
    notes = []
    if in_characters and size > band.longest:
        notes.append(
            f"{target.name}: not measured on texts of {counted(size, 'character')}, so the figures "
            "are those of the next shorter ones."
        )
    return ErrorRates(rows, band.beats_baseline and target.beats_baseline, notes)
