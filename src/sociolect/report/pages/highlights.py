"""A passage in pieces for shading, and the direction in which it is read."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from sociolect.analysis.explanation import Passage
from sociolect.text.scanner import Kind, tokenize

# These keep their own order inside a line that runs the other way.
_ISOLATED = (Kind.LINK, Kind.MENTION, Kind.HASHTAG)


class Piece(NamedTuple):
    text: str
    amount: float = 0.0
    shade: float = 0.0  # from -1 to 1
    is_isolated: bool = False
    is_masked: bool = False


def pieces(passage: Passage, among: list[Passage]) -> Iterator[Piece]:
    """The whole text, with each word shaded against the strongest word of all the passages."""
    strongest = max((abs(word.amount) for one in among for word in one.words), default=0) or 1
    amounts = {word.start: word.amount for word in passage.words}
    end, masked = 0, {start for start, _ in passage.masked}
    for token in tokenize(passage.text):
        amount = amounts.get(token.start, 0.0)
        yield Piece(passage.text[end : token.start])
        looks = token.kind in _ISOLATED, token.start in masked
        yield Piece(token.text, amount, amount / strongest, *looks)
        end = token.end
    yield Piece(passage.text[end:])


def direction(text: str) -> str:
    """That of most words. A browser would go by the first, which is often "RT" or a mention."""
    words = [token.text for token in tokenize(text) if token.kind == Kind.WORD]
    leftward = sum(unicodedata.bidirectional(word[0]) in ("R", "AL") for word in words)
    return "auto" if 2 * leftward == len(words) else "rtl" if 2 * leftward > len(words) else "ltr"
