"""Rows of results, arranged for pages and figures."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from sociolect.stats.measures import HEADLINE_MEASURES

Row = dict[str, Any]

_TABLES = ("scores", "reliability", "by_confidence", "by_length", "by_true_value", "confusion")


class Comparison(NamedTuple):
    """The rows of one target, and the ends of the axis on which their intervals are drawn."""

    target: str
    measure: str
    rows: list[Row]
    left: float
    right: float

    def place(self, value: float) -> str:
        return f"{(value - self.left) / (self.right - self.left):.1%}"


def grouped(rows: Iterable[Row], *keys: str) -> dict[Any, list[Row]]:
    """By the value of one key or the tuple of several, in the order in which they first occur."""
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        values = tuple(row[key] for key in keys)
        groups.setdefault(values if len(keys) > 1 else values[0], []).append(row)
    return groups


def by_target(found: dict[str, Any]) -> dict[tuple[Any, ...], dict[str, list[Row]]]:
    """The tables of `Evaluation.to_dict`, for each language, split and target."""
    tables = {name: grouped(found[name], "language", "split", "target") for name in _TABLES}
    return {
        key: {name: table.get(key, []) for name, table in tables.items()}
        for key in tables["scores"]
    }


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


def _rounded_up(value: float) -> float:
    if value <= 0:
        return 1
    unit = 10.0 ** math.floor(math.log10(value))
    return math.ceil(value / unit) * unit
