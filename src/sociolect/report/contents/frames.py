"""The first rows of a table of authors that would otherwise go to a file."""

from collections.abc import Iterable

import polars as pl

from sociolect._base.wording import option
from sociolect.report.blocks import Blocks, Column, Table
from sociolect.report.formatting import probability

MOST_ROWS = 200
# A wide table continues below itself, so it shows fewer rows.
_MOST_CELLS = 2000


def of_tables(tables: Iterable[pl.DataFrame]) -> Blocks:
    heads: list[pl.DataFrame] = []
    count = 0
    for table in tables:
        if count < MOST_ROWS:
            heads.append(table.head(MOST_ROWS - count))
        count += table.height
    if not heads:
        return
    shown = pl.concat(heads, how="vertical_relaxed")
    columns = list(_columns(shown))
    rows = min(shown.height, max(_MOST_CELLS // len(columns), 1))
    yield Table("", [one._replace(cells=one.cells[:rows]) for one in columns], 1)
    yield from rows_left_out(rows, count)


def rows_left_out(shown: int, count: int) -> Blocks:
    if count > shown:
        yield f"These are {shown} of {count:,} rows. Write them all with {option('output')}."


def _columns(table: pl.DataFrame) -> Iterable[Column]:
    """A predicted number stands with its interval, and a class with its own probability alone."""
    floats = table.select(pl.selectors.float()).columns
    ends = {name: [f"{name}.low", f"{name}.high"] for name in floats}
    ends = {name: own for name, own in ends.items() if set(own) <= set(floats)}
    merged = {end for own in ends.values() for end in own}
    others = [n for n in floats if n not in {*ends, *merged} and not n.endswith(".log10_lr")]
    for values in table:
        name = values.name
        chances = [n for n in others if n.startswith(f"{name}.") and values.dtype == pl.String]
        if name in ends:
            yield Column.of_intervals(f"{name} (90% interval)", table.select(name, *ends[name]))
        elif chances:
            merged.update(chances)
            cells = [
                "" if label is None else f"{label} ({probability(table[row, f'{name}.{label}'])})"
                for row, label in enumerate(values)
            ]
            yield Column(f"{name} (p)", cells)
        elif name == "author":
            yield Column.of(values.cast(pl.String))  # An integer id is no amount.
        elif name not in merged:
            yield Column.of(values)
