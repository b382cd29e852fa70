"""Word-category dictionaries in LIWC's two formats, `.dic` and `.dicx`, told apart by content.

In a `.dic` header, ids may be zero-padded and have gaps; indentation and labels in brackets are
ignored. A `.dicx` table is separated by commas, semicolons or tabs.
"""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option

_ID = r"[0-9]{1,9}"
_HEADER_LINE = re.compile(rf"({_ID})\s+(\S.*)")
_CODE = re.compile(
    rf"(?:\(\s*(?P<previous>{_ID}(?:\s+{_ID})*)\s*\)|<(?P<next>[^<>]+)>)"
    rf"(?P<then>{_ID})(?:/(?P<otherwise>{_ID}))?|(?P<always>{_ID})"
)
_FIELD = re.compile(r"\([^()]*\)\S*|<[^<>]*>\S*|\S+")
_CLOSING_NUMBER = re.compile(rf" ({_ID}) *$")
_LEFT_CONTEXT = re.compile(r"\(([^()]+)\) (.+)")
_DICX_HEADER = re.compile(r'[\s,;]*"?dicterm"? *([,;\t])', re.IGNORECASE)


class Condition(NamedTuple):
    """Holds if the term stands right after the words `before`, or after a word in one of
    `categories`, or right before the words `after`."""

    before: str = ""
    categories: tuple[int, ...] = ()
    after: str = ""


class Credit(NamedTuple):
    """What a term adds to a category, if the condition's truth is `wanted`."""

    category: int
    weight: float = 1.0
    condition: Condition | None = None
    wanted: bool = True


class Term(NamedTuple):
    pattern: str
    context: Condition | None  # where the term may match at all


@dataclass(frozen=True, eq=False)
class Dictionary:
    categories: list[str]
    entries: dict[Term, list[Credit]]
    notes: list[str]


Lines = list[tuple[int, str]]


class _Fault(Exception):
    """The number of a line, and what is wrong with it."""


def parse_dictionary(text: str, name: str) -> Dictionary:
    """Read either format. `name` is the file's name, for messages."""
    plain = unicodedata.normalize("NFC", text)
    lines = list(enumerate(re.split(r"\r*\n|\r", plain), start=1))
    notes: list[str] = []
    try:
        start = next((n for n, line in lines if _is_mark(line) or _DICX_HEADER.match(line)), 0)
        if not start:
            raise _Fault(
                1, f"there is no '%' line and no 'DicTerm,…' header. {why_encrypted_files_fail()}"
            )
        ids: dict[int, int] = {}
        if _is_mark(lines[start - 1][1]):
            header, body = _sections(lines)
            categories, ids = _read_header(header)
            rows = list(_read_entries(body, ids, notes))
        else:
            categories, rows = _read_table(lines[start - 1 :])
        if not any(credits for *_, credits in rows):
            raise _Fault(len(lines), "the file ends with no term in any category. Add some.")
    except _Fault as fault:
        raise SociolectError("{}, line {}: {}".format(name, *fault.args)) from None
    entries = _index(rows, categories, ids, notes)
    return Dictionary(categories, entries, [f"{name}: {note}" for note in notes])


def _is_mark(line: str) -> bool:
    return line.strip() == "%"


def _shown(text: str) -> str:
    return repr(text.strip()[:40])


def _sections(lines: Lines) -> tuple[Lines, Lines]:
    """The header and the entries. The first `%` may be absent, or have a title above it."""
    sections: list[Lines] = [[]]
    for number, line in lines:
        if _is_mark(line):
            sections.append([])
        elif line.strip():
            sections[-1].append((number, line.strip()))
    has_title = len(sections) > 2 or not sections[0]
    header, *rest = sections[1:] if has_title else sections
    return header, [line for section in rest for line in section]


def _read_header(lines: Lines) -> tuple[list[str], dict[int, int]]:
    """The categories' names, and the place of each id among them."""
    names: dict[int, str] = {}
    for number, line in lines:
        if not (found := _HEADER_LINE.fullmatch(line)):
            raise _Fault(
                number,
                f"{_shown(line)} is not a category's number and name. Correct it, or end the "
                "list of categories with a line that is only '%'.",
            )
        name = " ".join(found[2].split()).partition(" (")[0]
        if names.setdefault(int(found[1]), name) != name:
            raise _Fault(number, f"two categories have the number {found[1]}. Renumber one.")
    return list(names.values()), {id_: place for place, id_ in enumerate(names)}


Row = tuple[int, str, list[Credit]]


def _read_entries(lines: Lines, ids: Mapping[int, int], notes: list[str]) -> Iterator[Row]:
    unknown: dict[int, int] = {}
    doubtful = []
    for number, line in lines:
        term, codes = _split_entry(line)
        if not codes:
            raise _Fault(number, f"{_shown(line)} has no category. Add its numbers after a tab.")
        if (closing := _CLOSING_NUMBER.search(term)) and int(closing[1]) in ids:
            doubtful.append(number)
        credits = []
        for code in codes:
            if not (found := _CODE.fullmatch(code)):
                raise _Fault(
                    number,
                    f"{_shown(code)} is not a category's number, nor a conditional such as "
                    "(2 13)25/46 or <of>31/25. Correct or remove it.",
                )
            condition = None
            if not found["always"]:
                previous = [int(id_) for id_ in (found["previous"] or "").split()]
                places = tuple(ids[id_] for id_ in previous if id_ in ids)
                condition = Condition(categories=places, after=found["next"] or "")
            for part, wanted in ("always", True), ("then", True), ("otherwise", False):
                if found[part] and int(found[part]) in ids:
                    credits.append(Credit(ids[int(found[part])], 1.0, condition, wanted))
                elif found[part]:
                    unknown.setdefault(int(found[part]), number)
        yield number, term, list(dict.fromkeys(credits))
    if unknown:
        where = listing(f"{id_} (line {number})" for id_, number in unknown.items())
        notes.append(f"these category numbers are not in the header and were skipped: {where}")
    if doubtful:
        notes.append(
            "a number after a space was read as part of the term; if it is a category, "
            f"make the space a tab, on line {listing(doubtful)}"
        )


def _split_entry(line: str) -> tuple[str, list[str]]:
    """The term ends at a tab. Without one, it ends where the closing run of numbers starts."""
    term, tab, rest = line.partition("\t")
    if tab:
        return term, _FIELD.findall(rest)
    fields = list(_FIELD.finditer(line))
    kept = len(fields)
    while kept > 1 and _CODE.fullmatch(fields[kept - 1][0]):
        kept -= 1
    return line[: fields[kept - 1].end()], [field[0] for field in fields[kept:]]


def _read_table(lines: Lines) -> tuple[list[str], list[Row]]:
    first, heading = lines[0]
    delimiter = _DICX_HEADER.findall(heading)[0]
    records = []
    # A row at a time, so that a stray quote cannot swallow the rows below it.
    for number, line in lines:
        try:
            cells = next(csv.reader(io.StringIO(line), delimiter=delimiter, strict=True), [])
        except csv.Error as error:
            raise _Fault(number, f"this is no CSV row ({error}). Check its quotes.") from None
        records.append((number, [cell.strip() for cell in cells]))
    (term_column, _), *named = [pair for pair in enumerate(records[0][1]) if pair[1]]
    places = {column: place for place, (column, _) in enumerate(named)}
    rows = []
    for number, cells in records[1:]:
        marks = {column: cell for column, cell in enumerate(cells) if cell}
        term = marks.pop(term_column, "")
        if marks and not (term and marks.keys() <= places.keys()):
            raise _Fault(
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
        raise _Fault(number, f"{_shown(cell)} is not X or a weight. Correct it or leave it empty.")
    return weight


def _index(
    rows: list[Row], categories: list[str], ids: Mapping[int, int], notes: list[str]
) -> dict[Term, list[Credit]]:
    """Each term's credits. Of a repeated term the last counts, as in LIWC-22's `contentcoder`."""
    words = {written.lower() for _, written, _ in rows}
    # A left context names a category by its number, or by a name that is not also a term.
    places = {name.lower(): at for at, name in enumerate(categories) if name.lower() not in words}
    places |= {str(id_): place for id_, place in ids.items()}
    entries: dict[Term, list[Credit]] = {}
    replaced = []
    for number, written, credits in rows:
        term = Term(" ".join(written.replace("İ", "i").lower().split()), None)
        if found := _LEFT_CONTEXT.fullmatch(term.pattern):
            place = places.get(found[1].lstrip("0") or "0")
            context = Condition(found[1]) if place is None else Condition(categories=(place,))
            term = Term(found[2], context)
        if credits:
            if set(entries.get(term, credits)) != set(credits):
                replaced.append(number)
            entries[term] = credits
    if replaced:
        notes.append(f"a repeated term takes its last categories, on line {listing(replaced)}")
    return entries


def why_encrypted_files_fail() -> str:
    return (
        "The dictionaries inside newer LIWC programs are encrypted and cannot be read. Give a .dic "
        "or .dicx text file, or run LIWC yourself and give its output table with "
        f"{option('rates', True)}."
    )
