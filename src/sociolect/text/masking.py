"""Text with its topic taken out: all but the commonest words become one sign.

What stays is those words, punctuation, emoticons, layout, and whether a word had capitals. Stored
models rest on the signs and on `find_words`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.parallel import thread_map
from sociolect.text.characters import LETTER, case_table, character_classes, code_points
from sociolect.text.ngrams.counting import Keys, runs
from sociolect.text.ngrams.streams import Block, symbols_of
from sociolect.text.privacy import FEWEST_AUTHORS
from sociolect.text.rewriting import rewrite_texts, text_of
from sociolect.text.scanner import Kind, Points
from sociolect.text.words import find_words, opens_run

# From benchmarks/masking.py: with more, the names of places and parties come through.
KEPT_WORDS = 200

# To every tokenizer here, each sign is a token of the kind that it replaces.
MASKED_WORD = "ẋẋ"
_SIGN_OF_KIND = {
    Kind.WORD: MASKED_WORD,
    Kind.NUMBER: "0",
    Kind.SYMBOL: "¤",
    Kind.EMOJI: "🔲",
    Kind.HASHTAG: f"#{MASKED_WORD}",
    Kind.MENTION: f"@{MASKED_WORD}",
    Kind.LINK: f"http://{MASKED_WORD}",
}
LEGEND = (
    f"{MASKED_WORD} is a word that is not kept, ¤ such a symbol, 🔲 such an emoji, 0 any number"
)
_CAPITALISED, _IN_CAPITALS = len(Kind), len(Kind) + 1
_SIGNS = [_SIGN_OF_KIND.get(kind, "") for kind in Kind] + [MASKED_WORD.title(), MASKED_WORD.upper()]
_SIGN_POINTS, _SIGN_SIZES = code_points("".join(_SIGNS)), np.array([len(one) for one in _SIGNS])
_SIGN_STARTS = np.cumsum(_SIGN_SIZES) - _SIGN_SIZES
# A flag or a currency names a place as well as a word does. The other kinds are never kept.
_KEPT_IF_COMMON = (Kind.WORD, Kind.EMOJI, Kind.SYMBOL)

# Enough text to rank the commonest words.
_MOST_CHARACTERS, _OF_ONE_AUTHOR = 8_000_000, 10_000


class MaskedText(NamedTuple):
    """Character i of `text` stands for `starts[i]:ends[i]` of the original."""

    text: str
    starts: Integers
    ends: Integers


@dataclass(frozen=True)
class TopicMask:
    words: list[str]  # those that are kept, in lower case, from the most widely used down

    @classmethod
    def learn(cls, texts: Sequence[str], size: int = KEPT_WORDS) -> Self:
        """Keep the words that the most authors use, but no name. Each text is an author's."""
        order = np.random.default_rng(0).permutation(len(texts))
        sizes = np.minimum([len(texts[row]) for row in order], _OF_ONE_AUTHOR)
        order = order[: np.searchsorted(sizes.cumsum(), _MOST_CHARACTERS) + 1]
        blocks = [Block(run) for run in runs([texts[row][:_OF_ONE_AUTHOR] for row in order])]
        used = list(thread_map(_uses, blocks))
        keys, counts, votes, starts, ends = map(np.concatenate, zip(*used, strict=True))
        _, firsts, word_of, users = np.unique_all(keys)
        # In long texts, many words are used by everyone, and their counts decide.
        ranked = np.lexsort((-np.bincount(word_of, counts), -users))
        ranked = ranked[((users >= FEWEST_AUTHORS) & (np.bincount(word_of, votes) <= 0))[ranked]]
        block_of = np.repeat(range(len(blocks)), [len(one[0]) for one in used])
        spelled = (
            case_table(True)[blocks[block_of[at]].points[starts[at] : ends[at]]]
            for at in firsts[ranked[:size]]
        )
        return cls(list(map(text_of, spelled)))

    def apply(self, texts: Sequence[str]) -> list[str]:
        def masked(block: Block) -> list[str]:
            sources, _, _ = self._rewritten(block)
            text = text_of(np.append(block.points, _SIGN_POINTS)[sources])
            ends = np.flatnonzero(np.isin(sources, block.offsets[1:] - 1, kind="table"))
            return [text[start + 1 : end] for start, end in pairwise([-1, *ends.tolist()])]

        return rewrite_texts(texts, masked)

    def trace(self, text: str) -> MaskedText:
        """One masked text, with the way back to the original."""
        block = Block([text])
        sources, masked_starts, masked_ends = self._rewritten(block)
        sources = sources[:-1]
        starts, ends, is_sign = sources.copy(), sources + 1, sources >= len(block.points)
        sign_of = np.cumsum(np.isin(sources[is_sign] - len(block.points), _SIGN_STARTS)) - 1
        starts[is_sign], ends[is_sign] = masked_starts[sign_of], masked_ends[sign_of]
        return MaskedText(text_of(np.append(block.points, _SIGN_POINTS)[sources]), starts, ends)

    def hides(self, block: Block) -> Mask:
        """Which of the block's tokens are masked."""
        kinds, starts, ends = block.tokens
        firsts, lasts = find_words(block, _KEPT_IF_COMMON)
        keys = block.spans(starts[firsts], ends[lasts], lowercase=True).symbols
        common = self._keys.take(np.searchsorted(self._keys, keys), mode="clip") == keys
        steps = np.bincount(firsts[common], minlength=len(kinds) + 1)
        steps -= np.bincount(lasts[common] + 1, minlength=len(steps))
        # A common word may be part of a name, as in "from New Zealand". Shouting is style.
        in_a_name = _names(block)[1] & ~_are_capitals(block.points[ends - 1])
        # The scanner cannot tell where a mention without spaces ends, so all its run is masked.
        opens = opens_run(kinds, starts, ends)
        in_a_name |= (block.points[starts[opens] - 1] == ord("@"))[np.cumsum(opens) - 1]
        return (_SIGN_SIZES[kinds] > 0) & ((np.cumsum(steps)[:-1] == 0) | in_a_name)

    @cached_property
    def _keys(self) -> Keys:
        return np.sort(symbols_of([*self.words, ""], lowercase=True))

    def _rewritten(self, block: Block) -> tuple[Integers, NDArray, NDArray]:
        """Where each character comes from, among the block's and then the signs'; and where each
        masked stretch starts and ends. Every text is followed by one blank."""
        hidden = self.hides(block)
        kinds, starts, ends = (column[hidden] for column in block.tokens)
        # Without spaces, the number of signs would give away the length of a name.
        opens = opens_run(kinds, starts, ends)
        signs, starts, ends = kinds[opens], starts[opens], ends[np.roll(opens, -1)]
        capital = (signs == Kind.WORD) & _are_capitals(block.points[starts])
        signs[capital] = _CAPITALISED
        signs[capital & _are_capitals(block.points[ends - 1]) & (ends - starts > 1)] = _IN_CAPITALS
        origins, sizes = np.zeros((2, 2 * len(signs) + 1), np.int64)
        origins[1::2], sizes[1::2] = len(block.points) + _SIGN_STARTS[signs], _SIGN_SIZES[signs]
        origins[2::2] = ends
        sizes[::2] = np.append(starts, block.offsets[-1]) - origins[::2]
        sources = np.repeat(origins - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        return sources, starts, ends


def _uses(block: Block) -> tuple[Keys, Integers, Floats, NDArray, NDArray]:
    """Each word of each author, once: its key and count, the author's vote on whether it is a name
    (1, -1 or 0), and where it starts and ends."""
    firsts, lasts = find_words(block, _KEPT_IF_COMMON)
    _, starts, ends = block.tokens
    keys, starts, ends, bounds = block.spans(starts[firsts], ends[lasts], lowercase=True)
    authors = np.repeat(np.arange(len(bounds) - 1, dtype=np.uint64), np.diff(bounds))
    _, places, word_of, counts = np.unique_all(keys + authors)
    follows_a_word, is_name = _names(block)
    votes = (2 * is_name - follows_a_word)[firsts]
    return keys[places], counts, np.sign(np.bincount(word_of, votes)), starts[places], ends[places]


def _names(block: Block) -> tuple[Mask, Mask]:
    """Which tokens follow a word, and which of those have a capital and so look like a name."""
    kinds, starts, _ = block.tokens
    follows_a_word = np.roll(kinds == Kind.WORD, 1)
    firsts = np.searchsorted(starts, block.offsets)
    follows_a_word[firsts[firsts < len(kinds)]] = False
    is_longer = character_classes()[block.points[starts + 1]] == LETTER  # than "I" and "I'm"
    return follows_a_word, follows_a_word & is_longer & _are_capitals(block.points[starts])


def _are_capitals(points: Points) -> Mask:
    return case_table(True)[points] != points
