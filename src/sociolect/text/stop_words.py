"""Removing stop words without moving the other words."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from sociolect._base.progress import log
from sociolect._base.wording import option
from sociolect.text.ngrams.streams import Block, symbols_of
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.rewriting import rewrite_texts, text_of


@cache
def stop_words_of(language: str | None) -> tuple[str, ...]:
    """The list of `stopwordsiso`, with both kinds of apostrophe. Empty if there is none."""
    import stopwordsiso

    words = stopwordsiso.stopwords(language or [])
    if not words:
        unnamed = f"no {option('lang')} names the language"
        cause = f"there is no list for {language!r}" if language else unnamed
        log.info("Stop words are kept, since %s.", cause)
    return tuple(sorted(words | {word.replace("'", "’") for word in words}))


def blank_out(texts: Sequence[str], words: Sequence[str]) -> list[str]:
    """The texts with blanks in place of each token that is one of the words, in any case."""
    if not words:
        return list(texts)
    unwanted = Vocabulary(np.unique(symbols_of(words, lowercase=True)))

    def blanked(block: Block) -> list[str]:
        tokens = block.words(lowercase=True)
        found = np.flatnonzero(unwanted.columns(tokens.symbols) >= 0)
        edges = np.zeros(len(block.points), np.bool_)
        edges[tokens.starts[found]] = True
        edges[tokens.ends[found]] ^= True
        points = np.where(np.logical_xor.accumulate(edges), np.uint32(ord(" ")), block.points)
        joined = text_of(points)
        return [joined[start : end - 1] for start, end in pairwise(block.offsets)]

    return rewrite_texts(texts, blanked)
