"""The sheet on which a person labels a sample of authors, as it survives a spreadsheet."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import atomic_path, user_path
from sociolect._base.wording import option
from sociolect.corpus.columns import NEVER_LABELS
from sociolect.io.formats.formulas import protect_cells
from sociolect.io.opening import open_source
from sociolect.io.options import ReadOptions
from sociolect.io.reading import read_labels
from sociolect.io.source import Source

STRATUM, STRATUM_SIZE, WEIGHT = "stratum", "stratum_size", "sampling_weight"
# Opening a CSV file, Excel makes 7 of the id 007, and a date of 3-4. This copy stays text,
# and is ASCII, which every code page keeps.
EXACT_ID, _ID_PREFIX = "exact_id", "sociolect:"
OWN_COLUMNS = (STRATUM, STRATUM_SIZE, WEIGHT, EXACT_ID)

_SUFFIXES = (".xlsx", ".csv", ".tsv")
# A cell of Excel holds 32,767 units of UTF-16, and an emoji takes two.
_LONGEST_TEXT = 16_000


def read_sheet(given: Any, options: ReadOptions) -> Source:
    """Any table of labels, with a sheet's own columns under their own names."""
    ids = (EXACT_ID, EXACT_ID.replace("_", " "), *options.author_column)
    source = read_labels(given, replace(options, author_column=ids))
    assert source.labels is not None
    names = {name: re.sub("[ -]", "_", name) for name in source.labels.columns}
    table = source.labels.rename(
        {old: new for old, new in names.items() if new in OWN_COLUMNS and new not in names}
    )
    if table["author"].str.starts_with(_ID_PREFIX).any():
        exact = [unquote(one.removeprefix(_ID_PREFIX)) for one in table["author"]]
        table = table.with_columns(author=pl.Series(exact))
    source.labels = table
    return source


def check_sheet_path(path: Path) -> None:
    """Refuse to replace anything but a sheet on which nothing is filled in."""
    path = user_path(path)
    if path.suffix.lower() not in _SUFFIXES:
        raise SociolectError(
            f"The format of {path} is not known from its name. End it in {', '.join(_SUFFIXES)}."
        )
    if path.exists() and path.stat().st_size and not _is_blank_sheet(path):
        raise SociolectError(
            f"{path} exists, and may hold labels. Choose another output path; to add authors to "
            f"those of a sheet, also give it with {option('labels')}."
        )


def _is_blank_sheet(path: Path) -> bool:
    try:
        source = open_source(path, ReadOptions(scoring=True))
        pieces = list(source.pieces)
    except SociolectError:
        return False
    filled = pl.exclude(*NEVER_LABELS, *OWN_COLUMNS).cast(pl.String).str.strip_chars() != ""
    return (
        bool(pieces)
        and not any("sheet" in note.words for note in source.notes)  # another worksheet
        and all(WEIGHT in piece for piece in pieces)
        and not any(one.select(pl.any_horizontal(False, filled).any()).item() for one in pieces)
    )


def write_sheet(table: pl.DataFrame, path: Path) -> None:
    text = pl.col("text")
    cut = pl.when(text.str.len_chars() > _LONGEST_TEXT).then(text.str.head(_LONGEST_TEXT) + "…")
    table = table.with_columns(cut.otherwise(text), pl.col("author").cast(pl.String))
    with atomic_path(path) as draft:
        if path.suffix.lower() == ".xlsx":
            _write_workbook(table, draft)
            return
        table = table.with_columns(
            pl.Series(EXACT_ID, [_ID_PREFIX + quote(one) for one in table["author"]])
        )
        header = protect_cells(pl.DataFrame([table.columns], orient="row")).row(0)
        protect_cells(table).rename(dict(zip(table.columns, header, strict=True))).write_csv(
            draft,
            separator="\t" if path.suffix.lower() == ".tsv" else ",",
            include_bom=True,  # Without it, Excel reads the local code page.
        )


def _write_workbook(table: pl.DataFrame, path: Path) -> None:
    """Cells are formatted as text, so that a label such as 10-12 is not taken for a date."""
    from xlsxwriter import Workbook

    with path.open("wb") as file, Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("labels")
        heading = book.add_format({"bold": True})
        plain = book.add_format({"valign": "top"})
        as_text = book.add_format({"num_format": "@", "valign": "top"})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(table):
            is_number = column.dtype.is_numeric()
            look = wrapped if column.name == "text" else plain if is_number else as_text
            sheet.set_column(place, place, 100 if column.name == "text" else 17, look)
            sheet.write_string(0, place, column.name, heading)
            write = sheet.write_number if is_number else sheet.write_string
            for row, cell in enumerate(column, 1):
                if cell is not None:
                    write(row, place, cell, look)
