"""A word or phrase in a few sentences, each by another author."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sociolect._base.arrays import Integers
from sociolect.analysis.correlation.tokens import LINK, WORDS
from sociolect.analysis.explanation.passages import cut_passages
from sociolect.corpus import DOCUMENT_BREAK, Corpus
from sociolect.text.ngrams.streams import Block, Stream
from sociolect.text.privacy import without_addresses

HIDDEN = "<hidden>"

_EXAMPLES = 3
# Where authors keep repeating one sentence, the search for another ends here.
_MOST_TRIED = 12
# Characters on each side: enough to show the sense, and no more of anybody's text than that.
_REACH = 70
# While a text is searched, its links are still links, and what is hidden is no word.
_A_LINK, _A_GAP = "www.a.a", "\ufffc"


class Example(NamedTuple):
    before: str
    match: str
    after: str


class Concordance:
    """Finds terms in texts from which links, mentions, addresses and phone numbers are taken."""

    def __init__(self, corpus: Corpus) -> None:
        self._texts = without_addresses(corpus.texts(), _A_LINK, _A_GAP)
        self._tokens = lru_cache(1024)(lambda author: _tokens(self._texts[author]))

    def examples(self, term: str, authors: Integers) -> Iterator[Example]:
        """A random draw that the term seeds: the same each time, and not picked for its looks."""
        rng = np.random.default_rng(zlib.crc32(term.encode()))
        wanted = _tokens(_A_LINK if term == LINK else term).symbols
        seen: set[Example] = set()
        for author in rng.permutation(authors)[:_MOST_TRIED].tolist():
            tokens = self._tokens(author)
            if len(seen) == _EXAMPLES or len(tokens.symbols) < len(wanted):
                continue
            windows = sliding_window_view(tokens.symbols, len(wanted))
            firsts = np.flatnonzero(windows[:, 0] == wanted[0])
            if len(firsts := firsts[(windows[firsts] == wanted).all(axis=1)]):
                first = rng.choice(firsts)
                span = int(tokens.starts[first]), int(tokens.ends[first + len(wanted) - 1])
                if (example := _in_sentence(self._texts[author], *span)) not in seen:
                    seen.add(example)
                    yield example


def _tokens(text: str) -> Stream:
    return WORDS.stream(Block([text]))


def _in_sentence(text: str, start: int, end: int) -> Example:
    before = text[max(start - 3 * _REACH, 0) : start].rpartition(DOCUMENT_BREAK)[2]
    after = text[end : end + 3 * _REACH].partition(DOCUMENT_BREAK)[0]
    window, first, last = before + text[start:end] + after, len(before), len(before) + end - start
    spans = cut_passages(window)
    own = spans[(spans[:, 1] > first) & (spans[:, 0] < last)]
    before, after = _as_shown(window[own.min() : first]), _as_shown(window[last : own.max()])
    return Example(_shortened(before[::-1])[::-1], _as_shown(text[start:end]), _shortened(after))


def _shortened(text: str) -> str:
    """Cut at a blank, if there is one near."""
    if len(text) <= _REACH:
        return text
    blank = text.rfind(" ", _REACH // 2, _REACH)
    return f"{text[: blank if blank > 0 else _REACH]}…"


def _as_shown(text: str) -> str:
    return re.sub(r"\s+", " ", text).replace(_A_LINK, LINK).replace(_A_GAP, HIDDEN)
