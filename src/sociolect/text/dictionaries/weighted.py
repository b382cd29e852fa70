"""Weighted lexicons, as the World Well-Being Project publishes them and DLATK applies them.

A score is the `_intercept` plus each term's weight times its share of the text's tokens.
"""

from __future__ import annotations

import csv
import io
import math
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
import scipy

from sociolect._base.arrays import Floats, Integers, shaped
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, place
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.corpus.typography import fold
from sociolect.io.bytes.decoding import decode
from sociolect.io.formats.formulas import restore_text
from sociolect.text.characters import UNSPACED_PATTERN
from sociolect.text.ngrams.counting import pieces, runs

INTERCEPT = "_intercept"
_LONGEST_TERM = 8  # tokens

# Such lexicons were learned on DLATK's tokens, not on those of our scanner. Stored models rest on
# this pattern too: changing it needs a new format version.
_LETTER = rf"[\w--{UNSPACED_PATTERN}]"
_REST = rf"[^\s{DOCUMENT_BREAK}]"
_TOKEN = "|".join(
    [
        rf"(?:https?://|www\.){_REST}+",
        r"[a-z0-9_.+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+",
        rf"(?:[a-z0-9-]{{1,40}}\.){{1,3}}(?:[a-z]{{2,4}}/{_REST}*|(?:com|org|net|edu|gov)(?-u:\b))",
        rf"[@#]{_LETTER}+",
        r"\d+(?:[,/.:]\d+)+",
        r">?[:;=][-'o]?(?:[()\[\]{}/\\|@]|[dpx](?-u:\b))|[()\[\]/][:;=]|8[()]|</?3|[-^*>][_.][-^*<]",
        rf"{_LETTER}+(?:['-]{_LETTER}+)*",
        r"\.(?: ?\.)+",
        _REST,
    ]
)
# As in DLATK, a link stands for its host.
_PATH_OF_A_LINK = r"^(https?://[^/]+)/.*"


def lexicon_tokens(texts: Sequence[str]) -> pl.DataFrame:
    """Each `token` in lower case, in order, with the `row` of its text."""
    parts = [(row, piece) for row, text in enumerate(texts) for piece in pieces(text)]
    table = pl.DataFrame(parts, {"row": pl.Int64, "token": pl.String}, orient="row")
    token = pl.col("token")
    table = table.with_columns(token.str.to_lowercase().str.extract_all(_TOKEN))
    table = table.filter(token.list.len() > 0).explode("token")
    return table.with_columns(token.str.replace(_PATH_OF_A_LINK, "$1"))


class Terms:
    """Literal terms. One of several tokens counts wherever they stand in a row."""

    def __init__(self, terms: Sequence[str]) -> None:
        table = lexicon_tokens(terms).group_by("row", maintain_order=True).agg("token")
        self.count, tokens = len(terms), pl.col("token").list
        self._table = table.select(
            column="row", first=tokens.first(), length=tokens.len(), phrase=tokens.join(" ")
        ).filter(pl.col("length") <= _LONGEST_TERM)

    def shares(self, texts: Sequence[str]) -> Iterator[tuple[scipy.sparse.csr_array, Integers]]:
        """For one run of texts after another: texts × terms, and each text's number of tokens."""
        for run in runs(texts):
            tokens = lexicon_tokens(run)
            totals, found = np.bincount(tokens["row"], minlength=len(run)), self._found(tokens)
            rows, columns = found["row"].to_numpy(), found["column"].to_numpy()
            yield (
                scipy.sparse.csr_array((1 / totals[rows], (rows, columns)), (len(run), self.count)),
                totals,
            )

    def _found(self, tokens: pl.DataFrame) -> pl.DataFrame:
        found = [pl.DataFrame(schema={"row": pl.Int64, "column": pl.Int64})]
        for (length,), terms in self._table.group_by("length"):
            starts = tokens["token"].is_in(terms["first"].implode()).arg_true()
            starts = starts.filter(starts + length <= tokens.height)
            steps = [tokens[starts + step] for step in range(length)]
            phrase = pl.concat_str([one["token"] for one in steps], separator=" ")
            own = steps[0].with_columns(phrase=phrase).filter(steps[0]["row"] == steps[-1]["row"])
            found.append(own.join(terms, on="phrase").select("row", "column"))
        return pl.concat(found)


class WeightedLexicon:
    """`weights` has a row for each term and a column for each category."""

    def __init__(
        self, terms: list[str], categories: list[str], weights: Floats, intercepts: Floats
    ) -> None:
        self.terms, self.categories = terms, categories
        self.weights = shaped(weights, len(terms), len(categories))
        self.intercepts = shaped(intercepts, len(categories))
        self._terms = Terms(terms)

    def scores(self, texts: Sequence[str]) -> tuple[Floats, Integers]:
        """Texts × categories, and each text's number of tokens."""
        scores, totals = [self.weights[:0]], [np.zeros(0, np.int64)]
        for shares, tokens in self._terms.shares(texts):
            scores.append(shares @ self.weights + self.intercepts)
            totals.append(tokens)
        return np.vstack(scores), np.concatenate(totals)


def is_weighted_lexicon(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts with a header that has `term` and `weight`."""
    try:
        with Path(path).expanduser().open("rb") as file:
            start = file.read(1024).replace(b"\0", b"")  # UTF-16 too
    except OSError:
        return False
    return _delimiter(start.decode("ascii", "ignore")) is not None


def load_weighted_lexicon(path: str | os.PathLike[str]) -> WeightedLexicon:
    """Without a column `category`, its one score is named after the file."""
    return _from_file(Path(path).expanduser().read_bytes(), os.fspath(path))


def _delimiter(text: str) -> str | None:
    header = next(iter(text[:1024].strip().lower().splitlines()), "")
    for mark in ",;\t":
        if {"term", "weight"} <= {cell.strip('" ') for cell in header.split(mark)}:
            return mark
    return None


@lru_cache(maxsize=4)
def _from_file(content: bytes, name: str) -> WeightedLexicon:
    cells: dict[tuple[str, str], tuple[str, float]] = {}
    for line, written, category, weight in _rows(decode(content, name, None), name):
        term = fold(written).lower()
        earlier, other = cells.setdefault((term, category), (written, weight))
        if earlier == written and other != weight:
            raise SociolectError(
                f"{place(name, line)}: {listing([written])} has the weight {weight:g} here and "
                f"{other:g} above. Keep one. A spreadsheet may have rewritten terms such as 01 "
                "or =): use the file as it was published."
            )
        if written == term:  # Of :D and :d, this is the one that text in lower case has.
            cells[term, category] = written, weight
    terms = [one for one in dict.fromkeys(term for term, _ in cells) if one != INTERCEPT]
    if not terms:
        raise SociolectError(f"{name} has no terms. Give a row with a term and a weight for each.")
    categories = list(dict.fromkeys(category for _, category in cells))
    rows = {term: row for row, term in enumerate([*terms, INTERCEPT])}
    columns = {category: column for column, category in enumerate(categories)}
    table = np.zeros((len(rows), len(columns)))
    for (term, category), (_, weight) in cells.items():
        table[rows[term], columns[category]] = weight
    return WeightedLexicon(terms, categories, table[:-1], table[-1])


def _rows(text: str, name: str) -> Iterator[tuple[int, str, str, float]]:
    delimiter = _delimiter(text) or ","
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    filled = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
    try:
        header = [cell.strip('"').lower() for cell in next(filled)]
        for cells in filled:
            row = dict(zip(header, cells, strict=True))
            # A spreadsheet that separates with semicolons writes decimal commas.
            weight = float(row["weight"] if delimiter == "," else row["weight"].replace(",", "."))
            if not math.isfinite(weight):
                raise ValueError(weight)
            category = restore_text(row.get("category", "")) or Path(name).stem
            if row["term"]:
                yield reader.line_num, row["term"], category, weight
    except (ValueError, KeyError, csv.Error):
        raise SociolectError(
            f"{place(name, reader.line_num)}: this is not a term with a number as its weight. "
            "Give a cell for each column, and put a term that holds a comma or a quote in quotes."
        ) from None
