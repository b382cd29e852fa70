"""Where the header of a text table or a worksheet is, and what a row beneath it must be like."""

from collections.abc import Sequence
from typing import NamedTuple

from sociolect.corpus.columns import column_key
from sociolect.io.options import ReadOptions

ROWS_TO_SEARCH = 50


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
    wanted = {options.author_key, options.text_key, "author"}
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
    # Qualtrics follows its header with a row of questions and a row of import ids.
    after = rows[position + 2] if len(rows) > position + 2 else ()
    extra = 2 if any(cell.startswith('{"ImportId"') for cell in after) else 0
    return Header(list(rows[position]), position + 1 + extra, evidence[position])
