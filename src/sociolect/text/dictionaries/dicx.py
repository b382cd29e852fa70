"""LIWC's `.dicx`: a table with a row for each term and a column for each category."""

import csv
import io
import math
import re

from sociolect.text.dictionaries.entries import (
    Credit,
    LineError,
    Lines,
    Row,
    shown,
)

HEADER = re.compile(r'[\s,;]*"?dicterm"? *([,;\t])', re.IGNORECASE)


def read_dicx(lines: Lines) -> tuple[list[str], list[Row]]:
    """The categories and the rows. The first line is the header."""
    first, heading = lines[0]
    delimiter = HEADER.findall(heading)[0]
    records = []
    # A row at a time, so that a stray quote cannot swallow the rows below it.
    for number, line in lines:
        try:
            cells = next(csv.reader(io.StringIO(line), delimiter=delimiter, strict=True), [])
        except csv.Error as error:
            raise LineError(number, f"this is no CSV row ({error}). Check its quotes.") from None
        records.append((number, [cell.strip() for cell in cells]))
    (term_column, _), *named = [pair for pair in enumerate(records[0][1]) if pair[1]]
    places = {column: place for place, (column, _) in enumerate(named)}
    rows = []
    for number, cells in records[1:]:
        marks = {column: cell for column, cell in enumerate(cells) if cell}
        term = marks.pop(term_column, "")
        if marks and not (term and marks.keys() <= places.keys()):
            raise LineError(
                number,
                f"a cell has no term or no category in the header on line {first}. Fill in the "
                f"name, and put a term that holds {delimiter!r} in double quotes.",
            )
        credits = [Credit(places[column], _weight(cell, number)) for column, cell in marks.items()]
        rows.append((number, term, [credit for credit in credits if credit.weight]))
    return [name for _, name in named], rows


def _weight(cell: str, number: int) -> float:
    try:
        weight = 1.0 if cell in ("X", "x") else float(cell.replace(",", "."))
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight):
        raise LineError(
            number, f"{shown(cell)} is not X or a weight. Correct it or leave it empty."
        )
    return weight
