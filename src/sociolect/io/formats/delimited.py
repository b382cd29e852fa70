"""CSV and its relatives.

Polars is fast, but pads short rows and can merge rows around a stray quote without a word. So it
gets only rows that a regular expression has shown to be regular; Python's `csv` gets the others,
and names the row that is broken.
"""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing, place
from sociolect.corpus.columns import ROW, column_key
from sociolect.io import limits
from sociolect.io.bytes.streams import as_text
from sociolect.io.formats.dialect import Layout
from sociolect.io.formats.formulas import restore_cells, restore_text
from sociolect.io.formats.frames import numbered, unique_keys
from sociolect.io.options import ReadOptions

_WIDEST_FOR_A_PATTERN = 400
_LONG_ROW = 1_000_000
# Behind a BOM or a space, a quote stays part of its cell.
_PADDED = ("{}", "\ufeff{}", '\ufeff"{}"', " {}", ' "{}"')
_CASES = (str, str.lower, str.upper, str.title)
# Below its header, a survey's export may repeat most names among its questions.
_ROWS_OF_QUESTIONS = 2
_QUOTED = '"[^"]*(?:""[^"]*)*'


def delimited_pieces(
    blocks: Iterable[bytes], layout: Layout, name: str, options: ReadOptions
) -> Iterator[pl.DataFrame]:
    """The rows below the header, as String columns. `blocks` are UTF-8, from the file's start."""
    table = _Table(layout, name, options)
    yield table.piece(pl.DataFrame(schema=table.schema))
    pending, to_skip, wanted, in_long_quote = bytearray(), layout.bytes_before_data, 0, False
    for block in chain(blocks, [None]):
        pending += b"\n" if block is None else block[to_skip:]
        to_skip = 0
        # After a failed try at a very long row, wait for twice as much and for a closing quote.
        in_long_quote = in_long_quote and b'"' not in (block or b"")
        is_due = len(pending) >= min(wanted, limits.MAX_DOCUMENT_BYTES) and not in_long_quote
        if block is None or is_due:
            frame, rest = table.read_regular(bytes(pending))
            yield frame
            if rest and (block is None or not table.is_unfinished(rest)):
                frame, rest = table.read_irregular(rest, is_last=block is None)
                yield frame
            pending, wanted = bytearray(rest), 2 * len(rest)
            in_long_quote = len(rest) > _LONG_ROW and rest.count(b'"') % 2 == 1
        if len(pending) > limits.MAX_DOCUMENT_BYTES:
            raise limits.too_large(f"{place(name, table.next_row)} (is a quote left open?)")


class _Table:
    def __init__(self, layout: Layout, name: str, options: ReadOptions) -> None:
        self.name, self.dialect, self.headers = name, layout.dialect, layout.header.names
        self.keys = unique_keys([restore_text(header) for header in self.headers])
        self.schema = dict.fromkeys(self.keys, pl.String)
        texts = [at for at, key in enumerate(self.keys) if key in options.text_keys]
        self.text_at = texts[0] if texts else None
        pairs = zip(self.keys, self.headers, strict=True)
        self.named = {key: _heading(header) for key, header in pairs if header.strip()}
        cases = {case(name) for name in self.headers if name.strip() for case in _CASES}
        self.spellings = pl.Series([[form.format(name) for name in cases for form in _PADDED]])
        wanted = dict.fromkeys([*options.author_keys, "author", *options.text_keys])
        self.telling = [key for key in wanted if key in self.named] or [*self.named]
        self.protected = set(self.keys)
        self.header_row = layout.header.rows_before_data
        self.next_row = self.header_row + 1
        self.has_pattern = (
            1 < len(self.keys) <= _WIDEST_FOR_A_PATTERN and self.dialect.quotes != "backslash"
        )
        separator = f"[{self.dialect.separator}]"
        if self.dialect.quotes == "plain":
            cell = unfinished = f"[^{self.dialect.separator}\n]*"
        else:
            bare = f'[^"{self.dialect.separator}\n]*'
            cell, unfinished = f'(?:{_QUOTED}"|{bare})', f'(?:{_QUOTED}"?|{bare})'
        self.regular_rows = rf"\A(?:(?:{cell}{separator}){{{len(self.keys) - 1}}}{cell}\n)+"
        self.unfinished_row = rf"\A(?:{cell}{separator})*{unfinished}\z"

    def piece(self, frame: pl.DataFrame) -> pl.DataFrame:
        piece = numbered(frame, self.name, self.next_row)
        self.next_row += frame.height
        return (
            restore_cells(self._without_headers(piece), self.protected) if piece.height else piece
        )

    def _without_headers(self, piece: pl.DataFrame) -> pl.DataFrame:
        """Files joined end to end repeat their header, perhaps behind a BOM."""
        if len(self.named) < 2:
            return piece
        # Looking up a name's spellings is ten times as fast as folding each cell.
        ids, texts = piece[self.telling[0]], piece[self.telling[-1]]
        has_name = texts == self.headers[self.keys.index(texts.name)]
        suspects = piece.filter(ids.is_in(self.spellings) | has_name)
        rows = [row[ROW] for row in suspects.iter_rows(named=True) if self._is_header(row)]
        return piece.filter(~pl.col(ROW).is_in(rows)) if rows else piece

    def _is_header(self, row: dict[str, Any]) -> bool:
        """One with other columns is refused, as the cells below it would be misplaced."""
        cells = {key: _heading(row[key] or "") for key in self.named}
        names = set(self.named.values())
        found = names.intersection(cells.values())
        ids = {self.named[self.telling[0]], cells[self.telling[0]]}
        if cells != self.named and ids <= found and len(found) > len(names) / 2:
            has_moved = any(cells[key] in names and cells[key] != self.named[key] for key in cells)
            if has_moved or row[ROW] > self.header_row + _ROWS_OF_QUESTIONS:
                raise SociolectError(
                    f"{place(self.name, row[ROW])} is the header of another table, with the "
                    f"columns {listing(cells.values())} in place of "
                    f"{listing(self.named.values())}. Instead of joining the files end to end, "
                    "give their folder."
                )
        # The ids or the texts may have another name, but answers such as 1, 2 are no header.
        same = {key for key in cells if cells[key] == self.named[key]}
        is_repeated = same.issuperset(list(cells)[-2:]) and not same.isdisjoint(self.telling)
        self.header_row = row[ROW] if is_repeated else self.header_row
        return is_repeated

    def is_unfinished(self, content: bytes) -> bool:
        return self.has_pattern and bool(as_text(content).str.contains(self.unfinished_row)[0])

    def read_regular(self, content: bytes) -> tuple[pl.DataFrame, bytes]:
        """The regular rows at the start, and the rest."""
        frame, end = pl.DataFrame(schema=self.schema), 0
        if self.has_pattern:
            rest = as_text(content).str.replace(self.regular_rows, "")
            end = len(content) - rest.str.len_bytes()[0]
        if end:
            # Behind a header, the first cell cannot pass for a BOM or a compressed file's mark.
            header = self.dialect.separator.join(map(str, range(len(self.keys)))) + "\n"
            frame = pl.read_csv(
                b"".join([header.encode(), memoryview(content)[:end]]),
                separator=self.dialect.separator,
                quote_char=None if self.dialect.quotes == "plain" else '"',
                infer_schema=False,
            )
            frame.columns = self.keys
        return self.piece(frame), content[end:]

    def read_irregular(self, content: bytes, is_last: bool) -> tuple[pl.DataFrame, bytes]:
        """The complete rows, and the start of a row that the next block will finish."""
        end = content.rfind(b"\n") + 1
        lines = io.BytesIO(content[:end])
        rows: list[list[str]] = []
        used = 0
        try:
            for cells in self.dialect.reader(map(bytes.decode, lines)):
                rows.append(self._fitted(cells, self.next_row + len(rows)))
                used = lines.tell()
        except csv.Error as error:
            if is_last or lines.tell() < end:
                start = content[used : used + 60].partition(b"\n")[0].decode(errors="ignore")
                raise SociolectError(
                    f"{place(self.name, self.next_row + len(rows))} has an unclosed quote, "
                    f"or text after a closing quote: {start!r}. If the "
                    'file is not cut short, put that text in "quotes" and double those inside it.'
                ) from error
        columns = dict(zip(self.keys, zip(*rows, strict=True), strict=False))
        return self.piece(pl.DataFrame(columns or None, schema=self.schema)), content[used:]

    def _fitted(self, cells: list[str], row: int) -> list[str]:
        """Empty cells at the end may be left out or added, unless a text could be cut short."""
        width, separator = len(self.keys), self.dialect.separator
        if len(cells) == width:
            return cells
        ends_early = self.text_at is not None and len(cells) <= min(self.text_at + 1, width - 1)
        if "".join(cells if ends_early else cells[width:]).strip():
            raise SociolectError(
                f"{place(self.name, row)} has {counted(len(cells), 'cell')}, but the table has "
                f"{width} columns: {separator.join(cells)[:60]!r}. Remove it if it is not data. "
                f'A text that holds {separator!r} or a newline needs "quotes".'
            )
        return (cells + [""] * width)[:width]


def _heading(cell: str) -> str:
    return column_key(cell.strip('\ufeff" '))
