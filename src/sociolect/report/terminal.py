"""Blocks as text that fits the terminal. Users' text is shown as it is, never as markup."""

import json
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from sociolect.report.blocks import Block, Column, Entries, Table
from sociolect.report.formatting import one_line

_GAP = 2
_WIDEST_PARAGRAPH = 100
_NARROWEST_TEXT = 17
# Rich would break a line at a no-break space, but not at this.
_GLUE = "\U0010fffd"


def print_json(values: Any) -> None:
    print(json.dumps(values, indent=2, allow_nan=False))


def print_blocks(blocks: Iterable[Block]) -> None:
    console = Console()
    console.print(_Layout(console).text(blocks), soft_wrap=True)
    sys.stdout.flush()  # In a pipe that both share, later notes must not overtake this.


def as_text(blocks: Iterable[Block]) -> str:
    return _Layout(Console()).text(blocks).plain


class _Layout:
    def __init__(self, console: Console) -> None:
        self.console, self.width = console, console.width
        self.measure = min(self.width, _WIDEST_PARAGRAPH)

    def text(self, blocks: Iterable[Block]) -> Text:
        lines: list[Text] = []
        for block in blocks:
            if isinstance(block, str):
                lines += map(Text, self._wrapped(block, self.measure))
                continue
            parts = self._tables(block) if isinstance(block, Table) else [self._entries(block)]
            for title, body in parts:
                lines += [Text()] * bool(lines and lines[-1])
                lines += [Text(line, "bold") for line in self._wrapped(title, self.measure) if line]
                lines += [*(Text(line.rstrip()) for line in body), Text()]
        text = Text("\n").join(lines)
        text.rstrip()
        return text

    def _entries(self, block: Entries) -> tuple[str, Iterator[str]]:
        heads = Column("", [head for head, _ in block.entries])
        (width,) = _widths([heads], min(self.width // 4, self.measure // 2), [])
        widths = [0, width, self.measure - width - 2 * _GAP]
        return block.title, (one for row in block.entries for one in self._row(["", *row], widths))

    def _tables(self, table: Table) -> Iterator[tuple[str, list[str]]]:
        """To fit, a table moves its context into headings, wraps its texts, or continues below."""
        keys, others = table.columns[: table.keys], table.columns[table.keys :]
        headings = [""] * len(keys[0].cells)
        for column in (one for one in table.columns if one.is_context):
            if self._fits(keys + others, self.width, headings):
                break
            finer = [
                _with_context(*pair, column) for pair in zip(headings, column.cells, strict=True)
            ]
            # A key may part the rows into more groups. Any other column must suit those there are.
            if len(keys) > 1 if column in keys else len(set(finer)) == len(set(headings)):
                (keys if column in keys else others).remove(column)
                headings = finer
        limit = self._limit([keys + others], headings)
        limit = limit or self._limit([[*keys, one] for one in others], headings) or _NARROWEST_TEXT
        title, part = table.title, keys
        for column in others:
            if len(part) > len(keys) and not self._fits([*part, column], limit, headings):
                yield title, self._lines(part, limit, headings)
                title, part = "", keys
            part = [*part, column]
        yield title, self._lines(part, limit, headings)

    def _limit(self, tables: list[list[Column]], headings: list[str]) -> int | None:
        """The most that a text may be wide, if each of these tables is to fit."""
        limits = range(self.width, _NARROWEST_TEXT - 1, -1)
        place = bisect_left(
            limits, True, key=lambda limit: all(self._fits(one, limit, headings) for one in tables)
        )
        return limits[place] if place < len(limits) else None

    def _fits(self, columns: list[Column], limit: int, headings: list[str]) -> bool:
        return _span(_widths(columns, limit, headings)) <= self.width

    def _lines(self, columns: list[Column], limit: int, headings: list[str]) -> list[str]:
        widths, indent = _widths(columns, limit, headings), [""] * any(headings)
        right = {place for place, one in enumerate(columns, len(indent)) if one.kind == "number"}
        rows = zip(*([one.name, *one.cells] for one in columns), strict=True)
        lines, *body = (self._row([*indent, *row], widths, right) for row in rows)
        lines.append(("-" if self.console.options.ascii_only else "─") * _span(widths))
        for earlier, heading, row in zip(["", *headings], headings, body, strict=False):
            lines += self._wrapped(heading, self.width) * (heading != earlier) + row
        return lines

    def _row(self, cells: Iterable[str], widths: list[int], right: Iterable[int] = ()) -> list[str]:
        lines = []
        for parts in zip_longest(*map(self._wrapped, cells, widths), fillvalue=""):
            padded = []
            for place, part in enumerate(parts):
                blanks = " " * (widths[place] - cell_len(part))
                padded.append(blanks + part if place in right else part + blanks)
            lines.append((" " * _GAP).join(padded))
        return lines

    def _wrapped(self, text: str, width: int) -> list[str]:
        text = one_line(text).replace("\xa0", _GLUE)
        lines = [text]
        if cell_len(text) > width:
            lines = [one.plain for one in Text(text).wrap(self.console, max(width, 2))]
        return [line.rstrip().replace(_GLUE, " ") for line in lines]


def _widths(columns: list[Column], limit: int, headings: list[str]) -> list[int]:
    """Names and texts wrap at the limit, and figures never. Under headings, rows are indented."""
    widths = [0] * any(headings)
    for one in columns:
        name, *cells = (cell_len(one_line(text)) for text in (one.name, *one.cells))
        widest = max(cells, default=0)
        widths.append(max(min(name, limit), min(widest, limit) if one.kind == "text" else widest))
    return widths


def _span(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _with_context(heading: str, cell: str, column: Column) -> str:
    named = f"{column.name}: {cell}" if cell else f"no stated {column.name}"
    named = cell if column.name == "target" else named
    return f"{heading} · {named}" if heading else named
