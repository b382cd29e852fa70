"""Texts as streams of symbols, one per character or token, that know their place in the text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers, Mask
from sociolect._base.kernels import kernel
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.text import characters as char
from sociolect.text.scanner import Kind, Points, Tokens, padded_points, scan_points

# Stored models hold keys made with these constants: changing one needs a new format version.
MIX = np.uint64(0x9E3779B97F4A7C15)
HALF = np.uint64(32)
BREAK_SYMBOL = np.uint64(ord("\n"))
LINK_SYMBOL = np.uint64(1)

_BREAK, _BLANK = ord(DOCUMENT_BREAK), ord(" ")


class Stream(NamedTuple):
    """Symbol i stands for `block.text[starts[i]:ends[i]]`; text t has `bounds[t]:bounds[t + 1]`."""

    symbols: NDArray[np.uint64]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    bounds: Integers

    def where(self, keep: Mask) -> "Stream":
        """The stream without the other symbols."""
        kept = np.flatnonzero(keep)
        bounds = np.searchsorted(kept, self.bounds)
        return Stream(self.symbols[kept], self.starts[kept], self.ends[kept], bounds)


class Block:
    """Several texts side by side, scanned once for all analyzers."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts = list(texts)
        self.text = " ".join(texts)
        self.points = padded_points(self.text)
        # Text t starts at offsets[t] and ends one before offsets[t + 1].
        self.offsets = np.append(0, np.cumsum(np.fromiter(map(len, texts), np.int64) + 1))
        self.streams: dict[tuple[str, bool], Stream] = {}  # by unit and case
        self._respelled: dict[tuple[str, ...], Block] = {}
        self._tokens: Tokens | None = None

    def respelled(self, pairs: tuple[str, ...]) -> "Block":
        """The block with the second character of each pair in place of the first."""
        if pairs and pairs not in self._respelled:
            texts = self.texts
            for pair in pairs:
                texts = [text.replace(pair[0], pair[1]) for text in texts]
            self._respelled[pairs] = Block(texts)
        return self._respelled.get(pairs, self)

    @property
    def tokens(self) -> Tokens:
        if self._tokens is None:  # In Python 3.11, `cached_property` lets one thread in at a time.
            self._tokens = scan_points(self.points)
        return self._tokens

    def stream(self, symbols: NDArray[np.uint64], starts: NDArray, ends: NDArray) -> Stream:
        """A stream of any symbols, given in the order of the text."""
        bounds = np.searchsorted(starts, self.offsets.astype(starts.dtype))
        return Stream(symbols, starts, ends, bounds)

    def spans(self, starts: NDArray[np.int32], ends: NDArray[np.int32], lowercase: bool) -> Stream:
        """A symbol for each stretch of text; equal stretches get equal symbols."""
        symbols = np.empty(len(starts), np.uint64)
        _hash_spans(self.points, char.case_table(lowercase), starts, ends, symbols)
        return self.stream(symbols, starts, ends)

    def words(self, lowercase: bool) -> Stream:
        """A symbol for each of `self.tokens`. All links are one symbol."""
        stream = self.spans(self.tokens.starts, self.tokens.ends, lowercase)
        stream.symbols[self.tokens.kinds == Kind.LINK] = LINK_SYMBOL
        stream.symbols[self.tokens.kinds == Kind.BREAK] = BREAK_SYMBOL
        return stream

    def regex_words(self, lowercase: bool) -> Stream:
        r"""scikit-learn's default tokens, `\b\w\w+\b`."""
        inside = char.regex_word_characters().take(self.points)
        edges = np.flatnonzero(np.diff(inside, prepend=False)).astype(np.int32)
        starts, ends = edges[::2], edges[1::2]
        long_enough = ends - starts > 1
        return self.spans(starts[long_enough], ends[long_enough], lowercase)

    def characters(self, lowercase: bool) -> Stream:
        """A symbol for each character. As in scikit-learn, a run of white space is one blank."""
        symbols = np.empty(len(self.points), np.uint64)
        starts = np.empty(len(self.points), np.int32)
        tables = char.character_classes(), char.case_table(lowercase)
        count = _fold_characters(self.points, self.offsets, *tables, symbols, starts)
        return self.stream(symbols[:count], starts[:count], starts[:count] + np.int32(1))


def symbols_of(words: Iterable[str], lowercase: bool) -> NDArray[np.uint64]:
    """The symbols that these words, such as stop words or tags, have in a stream."""
    block = Block(list(words))
    offsets = block.offsets.astype(np.int32)
    return block.spans(offsets[:-1], offsets[1:] - np.int32(1), lowercase).symbols


@kernel
def _hash_spans(
    text: Points, case: Points, starts: NDArray, ends: NDArray, symbols: NDArray[np.uint64]
) -> None:
    for span in range(len(starts)):
        symbol = MIX
        for place in range(np.uint32(starts[span]), np.uint32(ends[span])):
            symbol = (symbol + case[text[place]]) * MIX
            symbol ^= symbol >> HALF
        symbols[span] = symbol


@kernel
def _fold_characters(
    text: Points,
    offsets: Integers,
    classes: NDArray[np.uint8],
    case: Points,
    symbols: NDArray[np.uint64],
    starts: NDArray[np.int32],
) -> int:
    count, one = np.uint64(0), np.uint64(1)
    for row in range(len(offsets) - 1):
        after_space = False
        for place in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1] - 1)):
            point = text[place]
            space = classes[point] == char.SPACE
            repeated, after_space = np.uint8(space) + np.uint8(after_space) == 2, space
            if repeated:
                symbols[count - one] = _BLANK
                continue
            symbols[count] = BREAK_SYMBOL if point == _BREAK else np.uint64(case[point])
            starts[count] = place
            count += one
    return int(count)
