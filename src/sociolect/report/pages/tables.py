"""Rows of results, arranged for the tables of a page."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from sociolect.stats.measures import HEADLINE_MEASURES

Row = dict[str, Any]


class Comparison(NamedTuple):
    """The rows of one target, and the ends of the axis on which their intervals are drawn."""

    target: str
    measure: str
    rows: list[Row]
    left: float
    right: float

    def place(self, value: float) -> str:
        return f"{(value - self.left) / (self.right - self.left):.1%}"


class Confusion(NamedTuple):
    """`counts[true][predicted]`, in the order of `classes`."""

    method: str
    classes: list[str]
    counts: list[list[int]]


def grouped(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    """By the value of one key or the tuple of several, in the order in which they first occur."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        values = tuple(row[key] for key in keys)
        groups.setdefault(values if len(keys) > 1 else values[0], []).append(row)
    return groups


def comparison(rows: Iterable[Row]) -> list[Comparison]:
    """Each target's accuracy or RMSE on an axis from zero, or its differences around zero."""
    found = []
    headline = (r for r in rows if r["measure"] in HEADLINE_MEASURES and r["value"] is not None)
    for (target, measure), own in grouped(headline, "target", "measure").items():
        ends = ("value", "low", "high", "baseline", "plain")
        right = _rounded_up(max(abs(row.get(end) or 0) for row in own for end in ends))
        if "other" in own[0]:
            found.append(Comparison(target, measure, own, -right, right))
        else:
            found.append(Comparison(target, measure, own, 0, right if measure == "RMSE" else 1))
    return found


def by_class(rows: Iterable[Row]) -> list[Row]:
    """With "recall (north)" parted into a `measure` and a `label`, which is else empty."""
    parted = ((row, row["measure"].partition(" (")) for row in rows)
    return [row | {"measure": name, "label": label[:-1]} for row, (name, _, label) in parted]


def confusions(rows: Iterable[Row]) -> list[Confusion]:
    found = []
    for method, own in grouped(rows, "method").items():
        by_truth = grouped(own, "true")
        counts = [[cell["authors"] for cell in cells] for cells in by_truth.values()]
        found.append(Confusion(method, list(by_truth), counts))
    return found


def _rounded_up(value: float) -> float:
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return math.ceil(value / unit) * unit
