"""Where the header of a text table or a worksheet is, and how far it reaches."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from sociolect.corpus.columns import PAN_TARGETS, column_key
from sociolect.corpus.labels.spelling import normalise_label
from sociolect.io.options import ReadOptions

ROWS_TO_SEARCH = 50

_LONGEST_HEADING = 1000
_IMPORT_ID = '{"ImportId"'
_QUESTION = re.compile(r"(?s)\A(?=\S+\s+\S).*[?:]\s*\Z|\A.+[？：]\s*\Z")
_DIGIT, _NOT_IN_A_NAME = re.compile(r"\d"), re.compile(r"[\W_]")


class Header(NamedTuple):
    names: list[str]
    rows_before_data: int
    # How sure this is: how many of the author and text columns it has, and then its width.
    evidence: tuple[int, int]


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> Header:
    """The first row that names the author and text columns, or else the first of the widest."""
    rows = rows[:ROWS_TO_SEARCH]
    if options.columns:
        fitting = sum(len(row) == len(options.columns) for row in rows)
        return Header(list(options.columns), 0, (2, fitting))
    wanted = {*options.author_keys, *options.text_keys, "author"}
    evidence = []
    for row in rows:
        keys = [key for cell in row if (key := column_key(cell[:200]))]
        evidence.append((min(2, len(wanted.intersection(keys))) * (len(keys) > 1), len(keys)))
    if not rows:
        return Header([], 0, (0, 0))
    best = max(evidence)
    if best[0]:
        position = [named for named, _ in evidence].index(best[0])
    else:
        position = next(row for row, (_, width) in enumerate(evidence) if width >= min(2, best[1]))
    return Header(list(rows[position]), position + 1, evidence[position])


def rows_of_headings(start: pl.DataFrame, id_key: str | None, options: ReadOptions) -> int:
    """How many of a table's first rows still belong to its header, as a survey's questions do.

    Such a row shares no cell with the rows below, and its id is no id. It repeats the column's
    name, asks a question, or has words above numbers. The last needs a second sign.
    """
    ids = start[id_key].head(ROWS_TO_SEARCH).to_list() if id_key else None
    if ids and not (isinstance(ids[0], str | None) and ids.count(ids[0]) == 1):
        return 0
    strings = start.head(ROWS_TO_SEARCH).select(pl.col(pl.String).str.head(_LONGEST_HEADING))
    for row, cells in enumerate(strings.head(2).rows()):
        if any(_IMPORT_ID in cell for cell in cells if cell):  # Qualtrics' last row of headings
            return row + 1
    signs = {}
    for key, (cell, *below) in strings.to_dict(as_series=False).items():
        if not (cell and cell.strip()):
            continue
        if cell in below:
            return 0
        filled = [other for other in below if other and other.strip()]
        asks = _QUESTION.match(cell) and not any(map(_QUESTION.match, filled))
        is_above_numbers = sum(bool(_DIGIT.search(other)) for other in filled) > 0.8 * len(filled)
        is_words = is_above_numbers and not _DIGIT.search(cell) and normalise_label(key, cell)
        echoes = _NOT_IN_A_NAME.sub("", cell.lower()) == _NOT_IN_A_NAME.sub("", key)
        is_telling = key == id_key or key in (*options.target_keys, *PAN_TARGETS)
        if echoes or (key not in options.text_keys and (asks or is_words)):
            signs[key] = 2 if is_telling and (echoes or asks) else 1
    return int(sum(signs.values()) > 1 and (not (ids and ids[0]) or id_key in signs))
