"""A weighted lexicon's file: a text table with `term`, `weight` and perhaps `category`."""

import os
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

import numpy as np
import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.wording import listing, place
from sociolect.corpus.columns import ROW, column_key, visible
from sociolect.corpus.labels.spelling import check_separators, to_numbers
from sociolect.corpus.typography import fold
from sociolect.io.bytes.decoding import decode_word_list
from sociolect.io.bytes.streams import utf8_blocks
from sociolect.io.formats.delimited import delimited_pieces
from sociolect.io.formats.dialect import find_layout, header_keys
from sociolect.io.options import ReadOptions
from sociolect.text.lexicons.weighted import INTERCEPT, WeightedLexicon

# The header is found as that of a corpus is, by two names.
_COLUMNS = ReadOptions(author_column=["term"], text_column=["weight"])
_HEADER_BYTES = 4096


def is_weighted_lexicon(path: str | os.PathLike[str]) -> bool:
    try:
        with user_path(path).open("rb") as file:
            return {"term", "weight"} <= header_keys(file.read(_HEADER_BYTES), _COLUMNS)
    except OSError:
        return False


def load_weighted_lexicon(path: str | os.PathLike[str]) -> WeightedLexicon:
    """Without a column `category`, its one score is named after the file."""
    return _from_file(user_path(path).read_bytes(), os.fspath(path))


@lru_cache(maxsize=4)
def _from_file(content: bytes, name: str) -> WeightedLexicon:
    table = _table(content, name)
    spellings: dict[str, str] = {}
    categories = {
        written: spellings.setdefault(column_key(fold(written)), visible(written))
        for written in table["category"].unique(maintain_order=True)
    }
    cells: dict[tuple[str, str], tuple[str, float]] = {}
    for row, written, category, weight in table.iter_rows():
        term = fold(normalize("NFC", written)).lower()
        cell = term, categories[category]
        earlier, other = cells.setdefault(cell, (written, weight))
        if earlier == written and other != weight:
            raise SociolectError(
                f"{place(name, row)}: {listing([written])} has the weight {weight:g} here and "
                f"{other:g} above. Keep one. A spreadsheet may have rewritten terms such as 01 "
                "or =): use the file as it was published."
            )
        if written == term:  # Of :D and :d, this is the one that text in lower case has.
            cells[cell] = written, weight
    columns = {category: column for column, category in enumerate(spellings.values())}
    intercepts = [cells.pop((INTERCEPT, category), ("", 0.0))[1] for category in columns]
    rows = {term: row for row, term in enumerate(dict.fromkeys(term for term, _ in cells))}
    if not rows:
        raise SociolectError(f"{name} has no terms. Give a row with a term and a weight for each.")
    return WeightedLexicon(
        terms=list(rows),
        categories=list(columns),
        rows=np.array([rows[term] for term, _ in cells], np.int32),
        columns=np.array([columns[category] for _, category in cells], np.int32),
        weights=np.array([weight for _, weight in cells.values()]),
        intercepts=np.array(intercepts),
    )


def _table(content: bytes, name: str) -> pl.DataFrame:
    """The number, term, category and weight of each row that has a term."""
    text = b"".join(utf8_blocks([decode_word_list(content, name).encode()], name, "utf-8", []))
    table = pl.concat(delimited_pieces([text], find_layout(text, _COLUMNS), name, _COLUMNS))
    table = table.with_columns(pl.col(pl.String).str.strip_chars().fill_null(""))
    table = table.filter(pl.col("term") != "")
    if "category" not in table or (table["category"] == "").all():
        table = table.with_columns(category=pl.lit(Path(name).stem))
    weights = to_numbers(table["weight"])
    for row, cell in table.filter(weights.is_null())[ROW, "weight"].iter_rows():
        raise SociolectError(
            f"{place(name, row)}: the weight {cell[:40]!r} is not a plain number. Correct it, or "
            "remove the row."
        )
    for row in table.filter(category="")[ROW]:
        raise SociolectError(f"{place(name, row)} has no category. Fill it in, or remove the row.")
    check_separators(name, "weight", table["weight"])
    return table.select(ROW, "term", "category", weight=weights)
