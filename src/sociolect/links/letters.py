"""Authors' texts without what retouching changes most: case, spacing and punctuation."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Integers, Mask
from sociolect._base.kernels import kernel
from sociolect.corpus import Corpus
from sociolect.text import characters as char

# Only so much of an author is compared, which bounds the memory.
MOST_CHARACTERS = 1_000_000
CHARACTERS_AT_A_TIME = 500_000
# From kana on, a character is a syllable or a word, and counts as two letters.
_DENSE = 0x3040
_SOUTH_ASIAN = slice(0x900, 0x1800)


class Letters(NamedTuple):
    """Author a has `codes[bounds[a]:bounds[a + 1]]`. `ends` marks the place after a document."""

    codes: NDArray[np.uint16]
    ends: Mask
    bounds: Integers


def letters_of(corpora: Sequence[Corpus], rows: Integers) -> Letters:
    """The authors at some ascending rows, which count through the corpora."""
    texts, counts = zip(*map(_documents, take(corpora, rows)), strict=True)
    documents = pl.concat(texts)
    points = char.code_points(documents.str.join("").item())
    codes = np.empty(2 * len(points) + 1, np.uint16)
    starts = np.append(0, np.cumsum(documents.str.len_chars().to_numpy(), dtype=np.int64))
    _fold(points, _codes(), codes, starts)
    ends = np.zeros(starts[-1] + 1, np.bool_)
    ends[starts] = True
    return Letters(codes, ends, starts[np.append(0, np.cumsum(np.concatenate(counts)))])


def take(corpora: Sequence[Corpus], rows: Integers) -> list[Corpus]:
    """Each corpus's part of some ascending rows, which count through the corpora."""
    parts, first = [], 0
    for corpus in corpora:
        parts.append(corpus.take(rows[(rows >= first) & (rows < first + len(corpus))] - first))
        first += len(corpus)
    return parts


def _documents(corpus: Corpus) -> tuple[pl.Series, Integers]:
    """The documents, and how many each author has."""
    documents, counts = corpus.documents, np.zeros(len(corpus), np.int64)
    if corpus.sizes.max(initial=0) > MOST_CHARACTERS:
        size = pl.col("text").str.len_chars().cast(pl.Int64)
        room = MOST_CHARACTERS - (size.cum_sum() - size).over("author")
        documents = documents.with_columns(room=room).filter(pl.col("room") > 0)
        documents = documents.with_columns(pl.col("text").str.head(pl.col("room")))
    counts[corpus.sizes > 0] = documents["author"].rle().struct.field("len").to_numpy()
    return documents["text"], counts


@cache
def _codes() -> NDArray[np.uint16]:
    """Each code point as a letter, or 0. Marks are left out, but for the vowels of South Asia."""
    classes = char.character_classes()
    kept = (classes > char.PUNCTUATION) & (classes != char.MARK)
    kept[_SOUTH_ASIAN] |= classes[_SOUTH_ASIAN] == char.MARK
    return char.case_table(True).astype(np.uint16) * kept


@kernel
def _fold(points: NDArray, table: NDArray, codes: NDArray, starts: Integers) -> None:
    """Write the letters, and turn the documents' starts among the points into those among them."""
    start, count = np.uint64(0), np.uint64(0)
    for following in range(1, len(starts)):
        stop = np.uint64(starts[following])
        for place in range(start, stop):
            point = points[place]
            codes[count], kept = table[point], np.uint64(table[point] != 0)
            count += kept
            if point >= _DENSE:
                codes[count] = point >> 8
                count += kept
        start, starts[following] = stop, count
