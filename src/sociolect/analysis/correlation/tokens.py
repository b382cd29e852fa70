"""All authors' tokens in one row of numbers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers, Mask
from sociolect._base.parallel import thread_map
from sociolect.text import characters as char
from sociolect.text.ngrams.counting import Analyzer, Keys, count_ngrams, pieces, runs
from sociolect.text.ngrams.streams import LINK_SYMBOL, Block, Stream
from sociolect.text.ngrams.tracing import name_ngrams, occurrences
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.scanner import Kind

# The one name of all links.
LINK = "<link>"


class _Words(Analyzer):
    def spell(self, block: Block, stream: Stream, place: int) -> str:
        """In the lower case that is counted, so that a name can be found again in the text."""
        if stream.symbols[place] == LINK_SYMBOL:
            return LINK
        points = block.points[stream.starts[place] : stream.ends[place]]
        return "".join(map(chr, char.case_table(True)[points].tolist()))


WORDS = _Words("word")


class NumberedTokens(NamedTuple):
    """Author a has the tokens from `bounds[a]` up to `bounds[a + 1]`.

    Attributes:
        numbers: Each token's place in `names`, or -1 if too few authors use it.
        joins: Which tokens may continue a phrase from the token before.
    """

    names: list[str]
    numbers: NDArray[np.int32]
    joins: Mask
    bounds: Integers


def number_tokens(texts: Sequence[str], min_df: int) -> NumberedTokens:
    vocabulary = Vocabulary.learn(count_ngrams(texts, {"": WORDS})[""], min_df)

    def number(run: Sequence[str]) -> tuple[NDArray[np.int32], Mask, Integers]:
        block = Block(run)
        keys, starts, _ = occurrences(block, WORDS)
        counted = np.flatnonzero(block.tokens.kinds != Kind.BREAK)
        bounds = np.searchsorted(starts, block.offsets)
        joins = _joins(block, keys)
        joins[bounds] = False
        sizes = np.diff(np.searchsorted(counted, bounds))
        return vocabulary.columns(keys[counted]), joins[counted], sizes

    cut = [list(pieces(text)) for text in texts]
    parts = thread_map(number, list(runs([piece for own in cut for piece in own])))
    numbers, joins, sizes = map(np.concatenate, zip(*parts, strict=True))
    bounds = np.append(0, sizes.cumsum())[np.cumsum([0, *map(len, cut)])]
    return NumberedTokens(name_ngrams(vocabulary.keys, texts, WORDS), numbers, joins, bounds)


def _joins(block: Block, keys: Keys) -> Mask:
    """Phrases are of words alone, so none holds a mention, a link or the digits of a number."""
    kinds, starts, ends = block.tokens
    is_word = kinds == Kind.WORD
    unspaced = char.character_classes()[block.points[starts]] == char.UNSPACED
    # In a script without spaces, a space ends a phrase.
    touch = (starts[1:] == ends[:-1]) == (unspaced[1:] | unspaced[:-1])
    # "No no no" is one word three times, but a character may be doubled within a word.
    is_same = keys[1:] == keys[:-1]
    is_echo = is_same & (~unspaced[1:] | np.append(False, is_same)[:-1])
    joins = np.zeros(len(keys) + 1, np.bool_)
    joins[1:-1] = is_word[1:] & is_word[:-1] & touch & ~is_echo
    return joins


def is_unspaced(token: str) -> bool:
    return bool(char.character_classes()[ord(token[0])] == char.UNSPACED)


def spelled(tokens: Sequence[str]) -> str:
    """A phrase as it is written."""
    text = tokens[0]
    for before, token in pairwise(tokens):
        text += token if is_unspaced(before) or is_unspaced(token) else f" {token}"
    return text
