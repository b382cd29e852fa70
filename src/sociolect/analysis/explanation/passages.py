"""The passages of an author's text, with how far each moved an answer."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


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


def extremes(amounts: NDArray, top: int) -> list[int]:
    """The rows of the largest amounts in each direction, from the highest to the lowest."""
    order = np.argsort(-amounts, kind="stable")
    rising, falling = order[amounts[order] > 0], order[amounts[order] < 0]
    return [*rising[:top].tolist(), *falling[-top:].tolist()]
