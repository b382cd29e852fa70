"""A word, phrase or category in a few sentences, each by another author."""

import re
import zlib
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sociolect._base.arrays import Integers
from sociolect.analysis.correlation.features import DictionaryPath
from sociolect.analysis.correlation.tokens import LINK, WORDS
from sociolect.analysis.segmentation import cut_passages
from sociolect.corpus import DOCUMENT_BREAK, Corpus
from sociolect.text.dictionaries.categories import WORD_COUNT, load_dictionary
from sociolect.text.ngrams.counting import Keys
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

    def examples(self, name: str, authors: Integers) -> list[Example]:
        """A random draw that the name seeds: the same each time, and not picked for its looks."""
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        found: dict[Example, None] = {}
        for author in rng.permutation(authors)[:_MOST_TRIED].tolist():
            if len(found) < _EXAMPLES and (use := self._a_use(name, author, rng)):
                found[_in_sentence(self._texts[author], *self._span(author, use))] = None
        return list(found)

    def _a_use(self, name: str, author: int, rng: Generator) -> range | None:
        """Which of the author's tokens."""
        own, wanted = self._tokens(author).symbols, _symbols(name)
        firsts = np.flatnonzero(own[: max(len(own) - len(wanted) + 1, 0)] == wanted[0])
        for step, symbol in enumerate(wanted):
            firsts = firsts[own[firsts + step] == symbol]
        return range(first := rng.choice(firsts), first + len(wanted)) if len(firsts) else None

    def _span(self, author: int, use: range) -> tuple[int, int]:
        tokens = self._tokens(author)
        return int(tokens.starts[use[0]]), int(tokens.ends[use[-1]])


class CategoryConcordance(Concordance):
    def __init__(self, corpus: Corpus, dictionary: DictionaryPath) -> None:
        super().__init__(corpus)
        self._languages, self._load = corpus.languages, cache(partial(load_dictionary, dictionary))

    def _a_use(self, name: str, author: int, rng: Generator) -> range | None:
        """A dictionary only counts, so the text is halved until one of its entries is left."""
        if name == WORD_COUNT:
            return None
        dictionary = self._load(self._languages[author])
        column, use = dictionary.columns.index(name), range(len(self._tokens(author).symbols))
        while len(use) > 1:
            halves = use[: len(use) // 2], use[len(use) // 2 :]
            texts = [self._texts[author][slice(*self._span(author, one))] for one in halves]
            counts = dictionary.counts(texts)[:, column]
            if not counts.any():  # The use was hidden, or is of several words and cut in two.
                return None
            use = halves[rng.choice(2, p=counts / counts.sum())]
        return use


@lru_cache(1)
def _symbols(term: str) -> Keys:
    return _tokens(_A_LINK if term == LINK else term).symbols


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
