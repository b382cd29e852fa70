"""Tables and JSON on standard output. Users' text is shown as it is, never as markup."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sociolect._base.progress import log
from sociolect._base.wording import option, printable
from sociolect.io import write_table

_MOST_ROWS_SHOWN = 200


def print_json(values: Any) -> None:
    print(json.dumps(values, indent=2, allow_nan=False))


def print_text(text: str) -> None:
    print(printable(text))


def figure(value: float | None) -> str:
    if value is None or value != value:
        return ""
    if abs(value) >= 1000:  # A target may be an income as well as a trait from 0 to 1.
        return f"{value:,.0f}"
    return f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"


def with_interval(value: float | None, low: float | None, high: float | None) -> str:
    return f"{figure(value)} ({figure(low)} to {figure(high)})" if figure(low) else figure(value)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A table whose cells are never cut, however narrow the terminal."""
    rows = list(rows)
    cells = [[Text(printable(_cell(value))) for value in row] for row in [header, *rows]]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(cells[0]):
        numeric = any(type(row[place]) in (int, float) for row in rows)
        table.add_column(name, justify="right" if numeric else "left")
    for row in cells[1:]:
        table.add_row(*row)
    width = sum(
        max(cell_len(cell.plain) for cell in column) + 3 for column in zip(*cells, strict=True)
    )
    console = Console(width=width, highlight=False)
    if title:
        console.print(Text(printable(title), style="bold"), soft_wrap=True)
    console.print(table)
    console.print()


def print_scores(title: str, table: pl.DataFrame) -> None:
    """A table with `value`, `low` and `high`. A language or split that never varies is left out."""
    if table.is_empty():
        return
    fixed = [n for n in ("language", "split", "method") if n in table and table[n].n_unique() == 1]
    intervals = {"value": ("value", "low", "high"), "plain": ("plain", "plain_low", "plain_high")}
    hidden = {*fixed, *(end for _, *ends in intervals.values() for end in ends)}
    names = [name for name in table.columns if name not in hidden]
    print_table(
        title,
        [
            f"{name} (95% interval)" if name in intervals else name.replace("_", " ")
            for name in names
        ],
        (
            [
                with_interval(*map(row.get, intervals[n])) if n in intervals else row[n]
                for n in names
            ]
            for row in table.iter_rows(named=True)
        ),
    )


def show_tables(tables: Iterable[pl.DataFrame]) -> None:
    """Write the tables as CSV to a pipe, or their first rows to a terminal."""
    if not sys.stdout.isatty():
        write_table(tables, None)
        return
    rows: list[tuple[Any, ...]] = []
    header, count = [], 0
    for table in tables:
        header, count = table.columns, count + table.height
        rows += table.head(_MOST_ROWS_SHOWN - len(rows)).rows()
    print_table("", header, rows)
    if count > len(rows):
        log.warning(
            f"These are {len(rows)} of {count:,} rows. Write them all with {option('output')}."
        )


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return ", ".join(
            f"{key}={_listed(item)}" for key, item in value.items() if item is not None
        )
    if isinstance(value, float) or value is None:
        return figure(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def _listed(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
