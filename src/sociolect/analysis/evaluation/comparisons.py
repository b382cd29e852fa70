"""Paired differences between two trials on the same texts."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

from sociolect._base.arrays import Floats
from sociolect.analysis.evaluation.trials import Trial
from sociolect.stats.intervals import Bootstrap, percentile_interval
from sociolect.stats.measures import TargetPredictions, formulas_of

Row = dict[str, Any]


def paired(
    pairs: Iterable[tuple[Row, Trial, Trial]], measures: Container[str], seed: int
) -> Iterator[Row]:
    """The first trial of each pair minus the second, with intervals that all hold at once."""
    found = [
        (row | {"target": target, "measure": name}, draws)
        for row, first, second in pairs
        for (target, name), draws in _draws(first, second, measures, seed).items()
    ]
    return (row | percentile_interval(draws, len(found))._asdict() for row, draws in found)


def _draws(
    first: Trial, second: Trial, measures: Container[str], seed: int
) -> dict[tuple[str, str], Floats]:
    bootstrap = Bootstrap(first.groups, seed)
    both = [a.scored & b.scored for a, b in zip(first.of_authors, second.of_authors, strict=True)]
    ours, theirs = (
        formulas_of([*map(TargetPredictions.only, one.of_authors, both)], measures, one.folds)
        for one in (first, second)
    )
    return {key: ours[key].minus(theirs[key], bootstrap) for key in ours if key in theirs}


def better(difference: Row, first: str, second: str) -> str | None:
    """The name of the trial that the interval shows to be ahead, if any."""
    if not (difference["low"] > 0 or difference["high"] < 0):
        return None
    return first if (difference["value"] > 0) != (difference["measure"] == "RMSE") else second
