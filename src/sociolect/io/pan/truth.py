"""PAN truth files, whose fields have no names: the edition is told by their shape."""

import re
from collections.abc import Sequence
from logging import INFO

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.columns import FILE, ROW, TRAITS, visible
from sociolect.corpus.notes import Note
from sociolect.io.bytes.decoding import decode
from sociolect.io.bytes.folders import Member
from sociolect.io.source import ENCODING, Source

_GENDER = re.compile("m|f|male|female|xx|na|", re.I)
_AGE = re.compile(r"\d+-(\d+|xx)|\d0s|xx(-xx)?|na|", re.I)
_DECADE = re.compile(r"\d0s")
_TYPE = re.compile("bot|human", re.I)


def is_truth(start: str) -> bool:
    """Whether a file starts as a truth file does; copies in circulation have `;` for `:::`."""
    line = start.lstrip().partition("\n")[0].strip()
    return re.match(r"[^\s,;]+?(\s*:::|;(m|f|male|female|bot|human)(;|$))", line, re.I) is not None


def read_truth(member: Member, encoding: str | None) -> Source:
    notes: list[Note] = []
    return parse_truth(decode(member.read(), member.name, encoding, notes), member.name, notes)


def parse_truth(text: str, name: str, notes: list[Note]) -> Source:
    """A source that has labels and no documents."""
    separator = ":::" if ":::" in text else ";"
    lines = {row: line for row, line in enumerate(text.splitlines(), 1) if line.strip()}
    records = [[visible(field) for field in line.split(separator)] for line in lines.values()]
    # Some rows of 2013 end in a remark on the kind of conversation.
    remarked = [record for record in records if len(record) == 4 and _DECADE.fullmatch(record[2])]
    notes.append(Note("with a fourth field, ignored", len(remarked), "truth row", level=INFO))
    for record in remarked:
        record.pop()
    for row, record in zip(lines, records, strict=True):
        if len(record) != len(records[0]):
            raise SociolectError(
                f"{name}, row {row} has {len(record)} fields, but the first row has "
                f"{len(records[0])}. Each row must be an id and the same labels, joined by ':::'."
            )
    authors, *fields = list(zip(*records, strict=True)) or [()]
    while fields and not any(fields[-1]):
        fields.pop()
    edition, names = _recognise(name, fields)
    columns = {"author": authors, **dict(zip(names, fields, strict=True))}
    labels = pl.DataFrame({**columns, FILE: name, ROW: list(lines)})
    return Source(
        name,
        (),
        labels=labels,
        label_names=names,
        default_targets=names,
        edition=edition,
        takes=ENCODING,
        notes=notes,
    )


def _recognise(name: str, fields: Sequence[Sequence[str]]) -> tuple[str, tuple[str, ...]]:
    def mostly(pattern: re.Pattern[str], field: int) -> bool:
        return 2 * sum(bool(pattern.fullmatch(value)) for value in fields[field]) > len(fields[0])

    match len(fields):
        case 1 if mostly(_GENDER, 0):
            return "pan18", ("gender",)
        case 1:
            return "pan20", ("class",)
        case 2 if mostly(_TYPE, 0):
            return "pan19", ("type", "gender")
        case 2 if mostly(_GENDER, 0) and mostly(_AGE, 1):
            return "pan14", ("gender", "age")
        case 2 if mostly(_GENDER, 0):
            return "pan17", ("gender", "variety")
        case 7 if mostly(_GENDER, 0):
            return "pan15", ("gender", "age", *TRAITS)
    raise SociolectError(
        f"{name} is not the truth file of a known PAN edition: its rows have {len(fields)} labels "
        "after the id. Save the labels as a CSV with a header, and give that with "
        f"{option('labels')}."
    )
