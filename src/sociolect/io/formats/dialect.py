"""The separator and quoting of a text table.

Sniffers that go by character counts take the apostrophes and commas of social media for structure.
The header is surer evidence: the right separator is the one that reveals its column names.
"""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

from sociolect.corpus.columns import column_key
from sociolect.io import limits
from sociolect.io.formats.headers import ROWS_TO_SEARCH, Header, find_header
from sociolect.io.options import ReadOptions

_SEPARATORS = (",", "\t", ";", "|")
_SAMPLE_BYTES = 300_000


@dataclass(frozen=True)
class Dialect:
    separator: str
    # How a quote is written inside a text: "", \" (Spark, MySQL), or plainly, as nothing is quoted.
    quotes: Literal["doubled", "backslash", "plain"] = "doubled"

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MAX_DOCUMENT_BYTES))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_NONE if self.quotes == "plain" else csv.QUOTE_MINIMAL,
            escapechar="\\" if self.quotes == "backslash" else None,
            skipinitialspace=True,
            strict=strict,
        )


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: Header
    bytes_before_data: int
    # Whether this could only be a table, so that it is not mistaken for one author's text.
    is_surely_table: bool


def find_layout(start: bytes, options: ReadOptions) -> Layout:
    """The layout of a table, from its first block of UTF-8."""
    lines = io.StringIO(start[:_SAMPLE_BYTES].decode(errors="ignore")).readlines()
    is_whole = len(start) <= _SAMPLE_BYTES
    tables = {
        separator: list(islice(Dialect(separator).reader(lines, strict=False), ROWS_TO_SEARCH))
        for separator in _SEPARATORS
    }
    headers = {separator: find_header(rows, options) for separator, rows in tables.items()}
    separator = max(_SEPARATORS, key=lambda separator: headers[separator].evidence)
    header = headers[separator]
    reader = Dialect(separator).reader(lines, strict=False)
    list(islice(reader, header.rows_before_data))
    above, below = lines[: reader.line_num], lines[reader.line_num : None if is_whole else -1]

    rows = [row for row in tables[separator][header.rows_before_data :] if row]
    rows = rows if is_whole else rows[:-1]
    if _has_row_names(above, header, rows):
        header = header._replace(names=["", *header.names])
    width = len(header.names)
    is_regular = len(rows) > 1 and width > 1 and all(len(row) == width for row in rows)
    has_plain_names = all(len(name.split()) <= 2 for name in header.names)
    is_surely_table = header.evidence[0] == 2 or (is_regular and has_plain_names)
    dialect = _quoting(Dialect(separator), below, width, is_whole)
    return Layout(dialect, header, len("".join(above).encode()), is_surely_table)


def header_keys(start: bytes, options: ReadOptions) -> set[str]:
    """The ASCII column names of what may be a table, from a few bytes in any encoding."""
    text = b"\n".join(start.replace(b"\0", b"").splitlines())
    return set(map(column_key, find_layout(text, replace(options, columns=())).header.names))


def _has_row_names(above: list[str], header: Header, rows: list[list[str]]) -> bool:
    """R's write.table numbers the rows, and leaves that column out of its quoted header."""
    longer = all(len(row) == len(header.names) + 1 and row[0].isdigit() for row in rows)
    return bool(above and rows) and above[-1].startswith('"') and longer


def _quoting(usual: Dialect, lines: list[str], width: int, is_whole: bool) -> Dialect:
    filled = [line for line in lines if line.strip("\n")]

    def rows_read(dialect: Dialect) -> int | None:
        """How many rows there are, if all are well-formed and have the header's width."""
        reader, widths = dialect.reader(filled), []
        try:
            for row in reader:
                widths.append(len(row))
        except csv.Error:
            if is_whole or reader.line_num < len(filled):  # A sample may end inside a text.
                return None
        return len(widths) if set(widths) <= {width} else None

    as_usual = rows_read(usual)
    plain, backslash = replace(usual, quotes="plain"), replace(usual, quotes="backslash")
    # Tab-separated files are often not quoted at all; an opening quote would swallow their rows.
    if usual.separator in "\t|" and as_usual != len(filled) == rows_read(plain):
        return plain
    if as_usual is None and any('\\"' in line for line in filled) and rows_read(backslash):
        return backslash
    return usual
