"""Weighted lexicons, as the World Well-Being Project publishes them and DLATK applies them.

A score is the `_intercept` plus each term's weight times its share of the text's tokens.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect._base.parallel import slices_by_size
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.text.characters import UNSPACED_PATTERN
from sociolect.text.ngrams.counting import pieces
from sociolect.text.texts import Texts

INTERCEPT = "_intercept"
_LONGEST_TERM = 8  # tokens
# Each call to Polars prepares the pattern anew, in the time that it takes to match a megabyte.
_RUN_CHARACTERS = 1 << 22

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


def long_runs(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[rows] for rows in slices_by_size(Texts.of(texts).lengths + 1, _RUN_CHARACTERS))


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
        for run in long_runs(texts):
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


@dataclass(eq=False)
class WeightedLexicon:
    """`weights[i]` is that of the term `rows[i]` in the category `columns[i]`.

    A lexicon of topics has thousands of categories, and each term is in a few.
    """

    terms: list[str]
    categories: list[str]
    rows: NDArray[np.integer]
    columns: NDArray[np.integer]
    weights: Floats
    intercepts: Floats

    def __post_init__(self) -> None:
        shape = len(self.terms), len(self.categories)
        self._matrix = scipy.sparse.csr_array((self.weights, (self.rows, self.columns)), shape)
        self._terms = Terms(self.terms)

    def scores(self, texts: Sequence[str]) -> tuple[Floats, Integers]:
        """Texts × categories, and each text's number of tokens."""
        scores, totals = [np.zeros((0, len(self.categories)))], [np.zeros(0, np.int64)]
        for shares, tokens in self._terms.shares(texts):
            scores.append((shares @ self._matrix).toarray() + self.intercepts)
            totals.append(tokens)
        return np.vstack(scores), np.concatenate(totals)
