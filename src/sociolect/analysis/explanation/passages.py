"""An author's text in passages that are short enough to read at a glance."""

import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect.corpus import DOCUMENT_BREAK

# A row per passage: where it starts and ends in the author's text.
Spans = Integers

_SHORTEST, _LONGEST = 30, 400
# With fewer documents than this, even a short one is cut into sentences.
_ENOUGH_POSTS = 5
_DOCUMENT = re.compile(rf"\S(?:[^{DOCUMENT_BREAK}]*\S)?")
_SENTENCE_END = r"""(?:[.!?…؟।]["'”’)]*(?=\s)|[。！？]|\S(?=\n))"""
_PASSAGE = re.compile(
    rf"(?=\S)(?:.{{{_SHORTEST},{_LONGEST}}}?{_SENTENCE_END}"
    rf"|.{{0,{_LONGEST}}}\S(?!\S)"  # no end of a sentence in reach
    rf"|\S{{1,{_LONGEST}}})",  # nor a blank
    re.DOTALL,
)


@dataclass(frozen=True)
class Word:
    """`passage.text[start:end]`, and its part of the passage's amount."""

    start: int
    end: int
    amount: float


@dataclass(frozen=True)
class Passage:
    """A post or a sentence, and how far it moved an answer.

    Attributes:
        start: Where it stands in the author's text, as `Corpus.texts` gives it.
        amount: Positive for the answer, or for a higher number.
        words: Empty unless the answer is split exactly.
        masked: The start and end in `text` of each word that the model did not see.
    """

    text: str
    start: int
    amount: float
    words: list[Word] = field(default_factory=list, repr=False)
    masked: list[list[int]] = field(default_factory=list, repr=False)


def cut_passages(text: str) -> Spans:
    """Posts, and the sentences of longer documents. Only white space lies between them."""
    documents = [match.span() for match in _DOCUMENT.finditer(text)]
    spans = []
    for start, end in documents:
        if end - start <= _LONGEST and len(documents) >= _ENOUGH_POSTS:
            spans.append((start, end))
        else:
            spans += [match.span() for match in _PASSAGE.finditer(text, start, end)]
    return np.array(spans, np.int64).reshape(-1, 2)


def extremes(amounts: NDArray, top: int) -> list[int]:
    """The rows of the largest amounts in each direction, from the highest to the lowest."""
    order = np.argsort(-amounts, kind="stable")
    rising, falling = order[amounts[order] > 0], order[amounts[order] < 0]
    return [*rising[:top].tolist(), *falling[-top:].tolist()]
