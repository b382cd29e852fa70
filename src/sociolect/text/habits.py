"""Habits of writing that no n-gram shows: lengths, repetition, and what posts tend to hold."""

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect._base.kernels import kernel
from sociolect.text.characters import case_table
from sociolect.text.ngrams.streams import HALF, Block
from sociolect.text.scanner import Kind, Points

# The kinds of token between Kind.WORD and Kind.BREAK.
_KINDS = [
    "numbers",
    "punctuation",
    "symbols",
    "emoticons",
    "emoji",
    "hashtags",
    "mentions",
    "links",
]
# Stored models rest on these and on how they are counted.
HABITS = [
    "long text",
    "many posts",
    "long posts",
    "posts of uneven length",
    "long words",
    "words repeated at once",
    "words repeated soon",
    "capitalised words",
    "words in capitals",
    "doubled signs",
    *_KINDS,
    *(f"posts with {kind}" for kind in _KINDS),
    "posts that open with a mention",
    "posts that open in lower case",
    "posts that end in a word",
    "posts that end in punctuation",
]
_TOKENS, _POSTS, _LENGTHS, _SQUARES, _LETTERS, _AT_ONCE, _SOON, _CAPITALISED = range(8)
_IN_CAPITALS, _DOUBLED, _OF_KIND = range(8, 11)
_WITH_KIND = _OF_KIND + len(_KINDS)
_MENTION_FIRST, _LOWER_FIRST, _WORD_LAST, _SIGN_LAST = range(len(HABITS) - 4, len(HABITS))
_WITHIN_TOKENS, _SLOTS = 50, 4096


def measure_habits(block: Block) -> Floats:
    """Texts × HABITS. Lengths are logarithms, and shares are roots."""
    sums, stream = np.zeros((len(block.texts), len(HABITS))), block.words(lowercase=True)
    _count(block.points, case_table(True), block.tokens.kinds, *stream, sums)
    tokens, posts = np.maximum(sums[:, [_TOKENS]], 1), np.maximum(sums[:, [_POSTS]], 1)
    length, square = sums[:, [_LENGTHS]] / posts, sums[:, [_SQUARES]] / posts
    words = np.maximum(tokens - sums[:, _OF_KIND:_WITH_KIND].sum(axis=1, keepdims=True), 1)
    return np.hstack(
        [
            np.log(tokens),
            np.log(posts),
            length,
            np.sqrt(np.maximum(square - length**2, 0)),
            np.log1p(sums[:, [_LETTERS]] / words),
            np.sqrt(sums[:, _AT_ONCE:_WITH_KIND] / tokens),
            np.sqrt(sums[:, _WITH_KIND:] / posts),
        ]
    )


@kernel
def _count(
    text: Points,
    lower: Points,
    kinds: NDArray[np.uint8],
    symbols: NDArray[np.uint64],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
    bounds: Integers,
    sums: Floats,
) -> None:
    latest = np.full(_SLOTS, -1)  # where a word with each hash last stood
    for row in range(len(sums)):
        own, first, limit, length, kinds_seen = sums[row], bounds[row], bounds[row + 1], 0, 0
        for at in range(first, limit):
            kind, initial, final = int(kinds[at]), text[starts[at]], text[ends[at] - 1]
            if kind == Kind.BREAK.value:
                continue
            is_word, is_capital = kind == Kind.WORD.value, lower[initial] != initial
            if is_word:
                slot = np.int64(symbols[at] >> HALF) % _SLOTS
                if latest[slot] >= first and symbols[latest[slot]] == symbols[at]:
                    own[_AT_ONCE] += at - latest[slot] == 1
                    own[_SOON] += at - latest[slot] <= _WITHIN_TOKENS
                latest[slot] = at
                own[_LETTERS] += ends[at] - starts[at]
                own[_CAPITALISED] += is_capital
                own[_IN_CAPITALS] += ends[at] - starts[at] > 1 and lower[final] != final
            else:
                own[_OF_KIND + kind - 1] += 1
                own[_WITH_KIND + kind - 1] += not kinds_seen >> kind & 1
                own[_DOUBLED] += length > 0 and symbols[at - 1] == symbols[at]
            if not length:
                own[_MENTION_FIRST] += kind == Kind.MENTION.value
                own[_LOWER_FIRST] += is_word and not is_capital
            length, kinds_seen = length + 1, kinds_seen | 1 << kind
            if at + 1 == limit or kinds[at + 1] == Kind.BREAK.value:
                own[_TOKENS] += length
                own[_POSTS] += 1
                own[_LENGTHS] += np.log(length)
                own[_SQUARES] += np.log(length) ** 2
                own[_WORD_LAST] += is_word
                own[_SIGN_LAST] += kind == Kind.PUNCTUATION.value
                length = kinds_seen = 0
