"""How far a ratio rests on one word or passage: the text is read again without it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats
from sociolect.analysis.explanation.evidence import Omission, Question, Strength
from sociolect.analysis.segmentation import Spans
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.methods.base import Authors
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.text.ngrams.streams import Block
from sociolect.text.scanner import Kind
from sociolect.text.words import find_words

# For the words of one target, and again for its passages. That is all of them up to some 2,000
# characters; of a longer text, those that seem to count most, and at least one.
_MOST_CHARACTERS_SCORED = 800_000
_NO_WORDS = (Kind.PUNCTUATION, Kind.BREAK)


class Omissions:
    """One author's text, to be read without each word or passage."""

    def __init__(self, model: MonolingualModel, text: str, passages: Spans) -> None:
        self.model, self.text, self.passages = model, text, passages

    @cached_property
    def words(self) -> tuple[Spans, NDArray]:
        """Where each word stands, and a number that it shares with its repeats in any case."""
        block = Block([self.text])
        kinds = tuple(kind for kind in Kind if kind not in _NO_WORDS)
        firsts, lasts = find_words(block, kinds, narrowest=2)
        keys, starts, ends, _ = block.spans(block.tokens[1][firsts], block.tokens[2][lasts], True)
        return np.column_stack([starts, ends]), np.unique_inverse(keys).inverse_indices

    def of_a_word(self, question: Question, sign: float, amounts: Floats) -> Omission | None:
        """`amounts` says roughly how much each of `words` counts for the first hypothesis."""
        spans, word_of = self.words
        return self._weakest(question, sign, spans, word_of, np.bincount(word_of, amounts))

    def of_a_passage(self, question: Question, sign: float, amounts: Floats) -> Omission | None:
        if len(self.passages) < 2:
            return None
        return self._weakest(question, sign, self.passages, np.arange(len(amounts)), amounts)

    def _weakest(
        self, question: Question, sign: float, spans: Spans, numbers: NDArray, amounts: NDArray
    ) -> Omission | None:
        """Spans of one number go together. `sign` is that of the whole text's log ratio."""
        if not len(spans):
            return None
        most = max(_MOST_CHARACTERS_SCORED // len(self.text), 1)
        tried = [spans[numbers == one] for one in np.argsort(-sign * amounts, kind="stable")[:most]]
        texts = [without(self.text, own) for own in tried]
        sizes = np.array([len(text) - text.count(DOCUMENT_BREAK) for text in texts])
        best, strength = 0, Strength(0.0, doubt="no text")
        if sizes.all():
            raw = self.model.score_authors(Authors(texts), sizes)
            name, familiar = question.target.name, np.zeros_like(raw.unfamiliar)
            chances = question.calibration.estimate(raw.scores[name], sizes, familiar)
            best = int(np.argmin(sign * question.log10_ratios(chances, capped=False)))
            strength = question.weigh(chances[best], sizes[best], raw.unfamiliar[best]).strength
        start, end = tried[best][0]
        return Omission(self.text[start:end], len(tried[best]), len(tried), len(amounts), strength)


def without(text: str, spans: Sequence[Sequence[int]] | Spans) -> str:
    """The text as a corpus would give it, had those stretches and a blank beside each been cut."""
    kept, done = [], 0
    for start, end in spans:
        if text[start - 1 : start] == " " and start > done:
            start -= 1
        elif text[end : end + 1] == " ":
            end += 1
        kept.append(text[done:start])
        done = max(done, end)
    documents = "".join([*kept, text[done:]]).split(DOCUMENT_BREAK)
    return DOCUMENT_BREAK.join(sorted(filter(None, map(str.strip, documents))))
