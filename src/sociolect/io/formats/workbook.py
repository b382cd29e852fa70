"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from io import BytesIO
from logging import INFO, WARNING
from pathlib import Path

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.labels.spelling import format_number
from sociolect.corpus.notes import Note
from sociolect.io.formats.frames import numbered, unique_keys
from sociolect.io.formats.headers import find_header
from sociolect.io.options import ReadOptions

# Excel keeps 15 digits, so a longer id stored as a number is already damaged.
_LONGEST_EXACT = 1e15


def workbook_pieces(
    file: Path | BytesIO, name: str, options: ReadOptions, notes: list[Note]
) -> Iterator[pl.DataFrame]:
    """The first visible sheet that has the author and text columns."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        content = BytesIO(file.read_bytes()) if isinstance(file, Path) else file
        with CalamineWorkbook.from_filelike(content) as book:
            titles = book.sheet_names
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            cells = {
                title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for title in shown
            }
    except CalamineError as error:
        raise SociolectError(
            f"{name} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV, "
            "without a password. If it is a Word document, save it as plain text."
        ) from error
    sheets = {
        title: [list(map(_text, row)) for row in rows] for title, rows in cells.items() if rows
    }
    if not sheets:
        raise SociolectError(f"{name} is empty. Give a workbook with a row per document.")
    headers = {title: find_header(rows, options) for title, rows in sheets.items()}
    chosen = max(sheets, key=lambda title: headers[title].evidence[0])
    for title in titles:
        if title != chosen and (title in sheets or title not in shown):
            fits = title in sheets and headers[title].evidence[0] == headers[chosen].evidence[0]
            words = f"read the sheet {chosen!r}, ignored"
            notes.append(Note(words, examples=[title], level=WARNING if fits else INFO))
    header, width = headers[chosen], len(sheets[chosen][0])
    if len(header.names) != width:
        raise SociolectError(
            f"{name} has {width} columns, but {option('columns')} lists {len(header.names)}. Name "
            "each one."
        )
    schema = dict.fromkeys(unique_keys(header.names), pl.String)
    frame = pl.DataFrame(sheets[chosen][header.rows_before_data :], schema=schema, orient="row")
    yield numbered(frame, name, header.rows_before_data + 1)


def _text(cell: object) -> str:
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return str(cell)
    return format_number(float(cell)) if abs(cell) < _LONGEST_EXACT else f"{cell:.14e}"
