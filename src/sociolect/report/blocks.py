"""What a result shows, as tables, lists and paragraphs, for a terminal and a notebook alike."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

import polars as pl

from sociolect.report.formatting import cell, probability, with_interval

# The ends of each column's interval.
_ENDS = {"value": ("low", "high")} | {
    name: (f"{name}_low", f"{name}_high") for name in ("plain", "cross_validated")
}
_CONTEXT = ("language", "split", "column", "slice", "target", "characters", "authors", "texts")


class Column(NamedTuple):
    """Only text may be wrapped. A column of `context` may move into headings to make room."""

    name: str
    cells: list[str]
    kind: Literal["text", "number", "interval"] = "text"
    is_context: bool = False

    @classmethod
    def of(cls, values: pl.Series) -> "Column":
        kind: Literal["text", "number"] = "number" if values.dtype.is_numeric() else "text"
        return cls(values.name, list(map(cell, values.to_list())), kind)

    @classmethod
    def of_probabilities(cls, values: pl.Series) -> "Column":
        return cls(values.name, list(map(probability, values.to_list())), "number")

    @classmethod
    def of_intervals(cls, name: str, values_and_ends: pl.DataFrame) -> "Column":
        return cls(name, [with_interval(*row) for row in values_and_ends.rows()], "interval")


class Table(NamedTuple):
    """The first `keys` columns tell the rows apart."""

    title: str
    columns: list[Column]
    keys: int


class Entries(NamedTuple):
    """Texts, each beside a short head. A no-break space holds words together."""

    title: str
    entries: list[tuple[str, str]]


# A string is a paragraph.
Block = Table | Entries | str
Blocks = Iterator[Block]


def scores(title: str, table: pl.DataFrame) -> Blocks:
    """`value` with `low` and `high`. A language, split or method is named if it varies."""
    if table.is_empty():
        return
    fixed = [n for n in ("language", "split", "method") if n in table and table[n].n_unique() == 1]
    fixed = [name for name in fixed if name != "method" or "other" not in table]
    names = table.drop(*fixed, *chain(*_ENDS.values()), strict=False).columns
    columns = [
        Column.of_intervals(
            f"{name.replace('_', '-')} (95% interval)", table.select(name, *_ENDS[name])
        )
        if name in _ENDS and _ENDS[name][0] in table
        else Column.of(table[name].alias(name.replace("_", " ")))._replace(
            is_context=name in _CONTEXT
        )
        for name in names
    ]
    yield Table(title, columns, names.index("value") if "value" in names else len(names) - 1)
