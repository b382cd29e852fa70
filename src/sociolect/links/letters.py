"""Authors' texts without what retouching changes most: case, spacing and punctuation."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers, Mask
from sociolect._base.kernels import kernel
from sociolect.corpus import DOCUMENT_BREAK, Corpus
from sociolect.text import characters as char

# Only so much of an author is compared, which bounds the memory.
MOST_CHARACTERS = 1_000_000
CHARACTERS_AT_A_TIME = 500_000
# From kana on, a character is a syllable or a word, and counts as two letters.
_DENSE = 0x3040
_SOUTH_ASIAN = slice(0x900, 0x1800)
_BREAK = ord(DOCUMENT_BREAK)


class Letters(NamedTuple):
    """Author a has `codes[bounds[a]:bounds[a + 1]]`. `ends` marks the place after a document."""

    codes: NDArray[np.uint16]
    ends: Mask
    bounds: Integers


def letters_of(corpora: Sequence[Corpus], rows: Integers) -> Letters:
    """The authors at some ascending rows, which count through the corpora."""
    texts = [text[:MOST_CHARACTERS] for part in take(corpora, rows) for text in part.texts()]
    points = char.code_points("".join(texts))
    room, bounds = 2 * len(points) + 1, np.cumsum([0, *map(len, texts)])
    letters = Letters(np.empty(room, np.uint16), np.zeros(room, np.bool_), bounds)
    _fold(points, _codes(), *letters)
    return letters


def take(corpora: Sequence[Corpus], rows: Integers) -> list[Corpus]:
    """Each corpus's part of some ascending rows, which count through the corpora."""
    parts, first = [], 0
    for corpus in corpora:
        parts.append(corpus.take(rows[(rows >= first) & (rows < first + len(corpus))] - first))
        first += len(corpus)
    return parts


@cache
def _codes() -> NDArray[np.uint16]:
    """Each code point as a letter, or 0. Marks are left out, but for the vowels of South Asia."""
    classes = char.character_classes()
    kept = (classes > char.PUNCTUATION) & (classes != char.MARK)
    kept[_SOUTH_ASIAN] |= classes[_SOUTH_ASIAN] == char.MARK
    return char.case_table(True).astype(np.uint16) * kept


@kernel
def _fold(points: NDArray, table: NDArray, codes: NDArray, ends: Mask, bounds: Integers) -> None:
    """Write the letters, and turn the bounds of the points into those of the letters."""
    start, count = np.uint64(0), np.uint64(0)
    for author in range(1, len(bounds)):
        stop = np.uint64(bounds[author])
        for place in range(start, stop):
            point = points[place]
            codes[count], kept = table[point], np.uint64(table[point] != 0)
            count += kept
            if point >= _DENSE:
                codes[count] = point >> 8
                count += kept
            elif point == _BREAK:
                ends[count] = True
        start, bounds[author], ends[count] = stop, count, True
