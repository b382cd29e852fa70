"""A word-category dictionary from the text of a file. Its content tells the format."""

import re
import unicodedata
from collections.abc import Mapping

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.text.dictionaries.dic import is_mark, read_dic
from sociolect.text.dictionaries.dicx import HEADER, read_dicx
from sociolect.text.dictionaries.entries import (
    Condition,
    Credit,
    Dictionary,
    LineError,
    Row,
    Term,
)

_LEFT_CONTEXT = re.compile(r"\(([^()]+)\) (.+)")


def parse_dictionary(text: str, name: str) -> Dictionary:
    """Read either format. `name` is the file's name, for messages."""
    plain = unicodedata.normalize("NFC", text)
    lines = list(enumerate(re.split(r"\r*\n|\r", plain), start=1))
    notes: list[str] = []
    try:
        start = next((n for n, line in lines if is_mark(line) or HEADER.match(line)), 0)
        if not start:
            raise LineError(
                1, f"there is no '%' line and no 'DicTerm,…' header. {why_encrypted_files_fail()}"
            )
        ids: dict[int, int] = {}
        if is_mark(lines[start - 1][1]):
            categories, rows, ids = read_dic(lines, notes)
        else:
            categories, rows = read_dicx(lines[start - 1 :])
        if not any(credits for *_, credits in rows):
            raise LineError(len(lines), "the file ends with no term in any category. Add some.")
    except LineError as fault:
        raise SociolectError("{}, line {}: {}".format(name, *fault.args)) from None
    entries = _index(rows, categories, ids, notes)
    return Dictionary(categories, entries, [f"{name}: {note}" for note in notes])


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
