"""LIWC's `.dic`: numbered categories between two `%` lines, and then a term on each line.

Numbers may be zero-padded and have gaps. Indentation and labels in brackets are ignored.
"""

import re
from collections.abc import Iterator, Mapping

from sociolect._base.wording import listing
from sociolect.text.dictionaries.entries import (
    Condition,
    Credit,
    LineError,
    Lines,
    Row,
    shown,
)

_ID = r"[0-9]{1,9}"
_HEADER_LINE = re.compile(rf"({_ID})\s+(\S.*)")
_CODE = re.compile(
    rf"(?:\(\s*(?P<previous>{_ID}(?:\s+{_ID})*)\s*\)|<(?P<next>[^<>]+)>)"
    rf"(?P<then>{_ID})(?:/(?P<otherwise>{_ID}))?|(?P<always>{_ID})"
)
_FIELD = re.compile(r"\([^()]*\)\S*|<[^<>]*>\S*|\S+")
_CLOSING_NUMBER = re.compile(rf" ({_ID}) *$")


def is_mark(line: str) -> bool:
    return line.strip() == "%"


def read_dic(lines: Lines, notes: list[str]) -> tuple[list[str], list[Row], dict[int, int]]:
    """The categories, the rows, and the place of each category's number among the categories."""
    header, body = _sections(lines)
    categories, ids = _read_header(header)
    return categories, list(_read_entries(body, ids, notes)), ids


def _sections(lines: Lines) -> tuple[Lines, Lines]:
    """The header and the entries. The first `%` may be absent, or have a title above it."""
    sections: list[Lines] = [[]]
    for number, line in lines:
        if is_mark(line):
            sections.append([])
        elif line.strip():
            sections[-1].append((number, line.strip()))
    has_title = len(sections) > 2 or not sections[0]
    header, *rest = sections[1:] if has_title else sections
    return header, [line for section in rest for line in section]


def _read_header(lines: Lines) -> tuple[list[str], dict[int, int]]:
    names: dict[int, str] = {}
    for number, line in lines:
        if not (found := _HEADER_LINE.fullmatch(line)):
            raise LineError(
                number,
                f"{shown(line)} is not a category's number and name. Correct it, or end the "
                "list of categories with a line that is only '%'.",
            )
        name = " ".join(found[2].split()).partition(" (")[0]
        if names.setdefault(int(found[1]), name) != name:
            raise LineError(number, f"two categories have the number {found[1]}. Renumber one.")
    return list(names.values()), {id_: place for place, id_ in enumerate(names)}


def _read_entries(lines: Lines, ids: Mapping[int, int], notes: list[str]) -> Iterator[Row]:
    unknown: dict[int, int] = {}
    doubtful = []
    for number, line in lines:
        term, codes = _split_entry(line)
        if not codes:
            raise LineError(number, f"{shown(line)} has no category. Add its numbers after a tab.")
        if (closing := _CLOSING_NUMBER.search(term)) and int(closing[1]) in ids:
            doubtful.append(number)
        credits = []
        for code in codes:
            if not (found := _CODE.fullmatch(code)):
                raise LineError(
                    number,
                    f"{shown(code)} is not a category's number, nor a conditional such as "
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
