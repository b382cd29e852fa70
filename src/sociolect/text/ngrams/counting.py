"""Raw n-gram counts. An n-gram is known by a 64-bit key."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.kernels import helper, kernel
from sociolect._base.parallel import slices_by_size, thread_count, thread_map
from sociolect.text.ngrams.streams import BREAK_SYMBOL, HALF, LINK_SYMBOL, MIX, Block, Stream
from sociolect.text.texts import Texts

Keys = NDArray[np.uint64]

# Characters handled at once: small enough for the processor's cache.
BLOCK_SIZE = 1 << 18
# Longer texts are counted in pieces, to bound memory. N-grams across a cut are not counted.
PIECE_SIZE = 1 << 21
# Of a text with more distinct n-grams than this, the rarest are dropped as it is counted.
MOST_DISTINCT = 1 << 22
LONGEST_NGRAM = 10

_ONE = np.uint64(1)


@dataclass(frozen=True)
class Analyzer:
    """A way to see a text as n-grams. For other units, such as tags, override `stream`."""

    unit: Literal["word", "regex-word", "char"]
    low: int = 1
    high: int = 1
    lowercase: bool = True
    once_per_document: bool = False
    # Pairs of a folded sign and the one to read for it, in a model that learned unfolded text.
    respelling: tuple[str, ...] = ()

    def stream(self, block: Block) -> Stream:
        block = block.respelled(self.respelling)
        read = {"word": block.words, "regex-word": block.regex_words, "char": block.characters}
        if (self.unit, self.lowercase) not in block.streams:
            block.streams[self.unit, self.lowercase] = read[self.unit](self.lowercase)
        return block.streams[self.unit, self.lowercase]

    def spell(self, block: Block, stream: Stream, place: int) -> str:
        """One symbol of the stream as text."""
        symbol = stream.symbols[place]
        if self.unit == "char" or symbol == BREAK_SYMBOL:
            return chr(symbol)
        if symbol == LINK_SYMBOL:
            return "<link>"
        word = block.text[stream.starts[place] : stream.ends[place]]
        return word.lower() if self.lowercase else word

    def state(self) -> dict[str, Any]:
        return {
            "unit": self.unit,
            "ngram_range": [self.low, self.high],
            "lowercase": self.lowercase,
            "once_per_document": self.once_per_document,
            "respelling": list(self.respelling),
        }

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> Self:
        low, high = state["ngram_range"]
        if not 1 <= low <= high <= LONGEST_NGRAM:
            raise ValueError("no range of n-gram lengths")
        if any(len(pair) != 2 for pair in state["respelling"]):
            raise ValueError("a respelling would move the text")
        rest = state["lowercase"], state["once_per_document"], tuple(state["respelling"])
        return cls(state["unit"], low, high, *rest)


@dataclass(frozen=True)
class Bags:
    """Text t has the n-grams `keys[starts[t]:ends[t]]`, each with its count."""

    keys: Keys
    counts: Floats32
    starts: Integers
    ends: Integers

    def __len__(self) -> int:
        return len(self.starts)

    def totals(self) -> NDArray[np.float64]:
        """How many n-grams each text has."""
        running = np.append(0, np.cumsum(self.counts, dtype=np.float64))
        return running[self.ends] - running[self.starts]

    def __getitem__(self, rows: NDArray | slice) -> "Bags":
        """Some of the texts, sharing this memory."""
        return Bags(self.keys, self.counts, self.starts[rows], self.ends[rows])


def count_ngrams(texts: Sequence[str], analyzers: Mapping[str, Analyzer]) -> dict[str, Bags]:
    """Count each text with each analyzer, on all cores."""
    collectors = [Collector(np.uint64) for _ in analyzers]
    for counted in counted_runs(texts, list(analyzers.values())):
        for collector, bags in zip(collectors, counted, strict=True):
            collector.add(bags.keys, bags)
    return {name: collector.bags() for name, collector in zip(analyzers, collectors, strict=True)}


def counted_runs(texts: Sequence[str], analyzers: Sequence[Analyzer]) -> Iterator[list[Bags]]:
    """Each analyzer's counts of one of the `runs` after another."""

    def count_run(run: Sequence[str]) -> list[Bags]:
        if len(run[0]) > PIECE_SIZE:
            return _count_long_text(run[0], analyzers)
        block = Block(run)
        return [_count_block(block, analyzer) for analyzer in analyzers]

    return thread_map(count_run, list(runs(texts)))


def blocks(texts: Sequence[str]) -> Iterator[Block]:
    """The texts in blocks of bounded size, for work that need not tell them apart."""
    for run in runs(texts):
        yield from map(Block, [run] if len(run) > 1 else ([piece] for piece in pieces(run[0])))


def pieces(text: str) -> Iterator[str]:
    """A text in parts of at most PIECE_SIZE characters, cut at a blank where there is one."""
    start = 0
    while len(text) - start > PIECE_SIZE:
        end = text.rfind(" ", start + PIECE_SIZE // 2, start + PIECE_SIZE) + 1 or start + PIECE_SIZE
        yield text[start:end]
        start = end
    yield text[start:]


def runs(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[rows] for rows in run_slices(texts))


def run_slices(texts: Sequence[str]) -> Iterator[slice]:
    """Runs of texts that fill a block. A very long text is a run of its own."""
    sizes = Texts.of(texts).lengths + 1
    limit = min(BLOCK_SIZE, max(BLOCK_SIZE // 4, sizes.sum() / thread_count()))
    for rows in slices_by_size(sizes, limit):
        last = rows.stop - 1
        if last > rows.start and sizes[last] - 1 > PIECE_SIZE:
            yield from (slice(rows.start, last), slice(last, rows.stop))
        else:
            yield rows


def _count_block(block: Block, analyzer: Analyzer) -> Bags:
    stream = analyzer.stream(block)
    room = len(stream.symbols) * (analyzer.high - analyzer.low + 1) + 2
    keys, counts = np.empty(room, np.uint64), np.zeros(room, np.float32)
    bounds = np.zeros(len(stream.bounds), np.int64)
    longest = int(np.diff(stream.bounds).max())
    table = np.zeros(4 << longest.bit_length(), np.uint32)
    last_document = np.zeros(room * analyzer.once_per_document, np.int32)
    scratch = table, np.empty(longest, np.uint64), last_document
    orders = analyzer.low, analyzer.high, analyzer.once_per_document
    _count(stream.symbols, stream.bounds, *orders, *scratch, keys, counts, bounds)
    used = slice(1, bounds[-1] + 1)
    return Bags(keys[used], counts[used], bounds[:-1], bounds[1:])


def _count_long_text(text: str, analyzers: Sequence[Analyzer]) -> list[Bags]:
    parts: list[list[Bags]] = [[] for _ in analyzers]
    for piece in pieces(text):
        block = Block([piece])
        for analyzer, counted in zip(analyzers, parts, strict=True):
            counted.append(_count_block(block, analyzer))
            if sum(len(bags.keys) for bags in counted[1:]) > len(counted[0].keys) // 2:
                counted[:] = [_add_up(counted)]
    return [_add_up(counted) for counted in parts]


def _add_up(parts: Sequence[Bags]) -> Bags:
    keys = np.concatenate([part.keys for part in parts])
    counts = np.concatenate([part.counts for part in parts])[keys.argsort()]
    keys.sort()
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    keys, counts = keys[firsts], np.add.reduceat(counts, firsts)
    if len(keys) > MOST_DISTINCT:
        kept = np.argpartition(counts, -MOST_DISTINCT)[-MOST_DISTINCT:]
        keys, counts = keys[kept], counts[kept]
    return Bags(keys, counts, np.array([0]), np.array([len(keys)]))


class Collector:
    """Appends blocks' counts to arrays that grow in place, so memory never holds them twice."""

    def __init__(self, kind_of_key: type) -> None:
        self.keys: NDArray = np.empty(0, kind_of_key)
        self.counts = np.empty(0, np.float32)
        self.bounds = [np.zeros(1, np.int64)]

    def add(self, keys: NDArray, bags: Bags) -> None:
        used = len(self.keys)
        for kept, new in (self.keys, keys), (self.counts, bags.counts):
            # NumPy fills a writeable array's new part with zeros, and holds up all threads for it.
            kept.flags.writeable = False
            kept.resize(used + len(new), refcheck=False)
            kept.flags.writeable = True
            kept[used:] = new
        self.bounds.append(bags.ends + used)

    def bags(self) -> Bags:
        bounds = np.concatenate(self.bounds)
        return Bags(self.keys, self.counts, bounds[:-1], bounds[1:])


def keys_by_length(stream: Stream, analyzer: Analyzer) -> Iterator[Keys]:
    """The key of the n-gram that starts at each place, for one length after another, in one array.

    Where an n-gram would run past the end of its text, the key means nothing.
    """
    keys = np.empty(len(stream.symbols), np.uint64)
    for length in range(1, analyzer.high + 1):
        _extend_keys(keys, stream.symbols, length)
        if length >= analyzer.low:
            yield keys


@kernel
def _extend_keys(keys: Keys, symbols: Keys, length: int) -> None:
    """Bring each n-gram to this length, from one less."""
    lasts = symbols[length - 1 :]
    for place in range(len(lasts)):
        key = ((keys[place] if length > 1 else MIX) + lasts[place]) * MIX
        keys[place] = (key ^ (key >> HALF)) * MIX


@helper
def _entry(
    key: np.uint64,
    table: NDArray[np.uint32],
    mask: np.uint64,
    keys: Keys,
    first: np.uint64,
    used: np.uint64,
) -> np.uint64:
    """Where the key stands in `keys`; at `used` if it is new.

    Slots that point below `first` are left from earlier texts, and count as empty. An empty slot
    leads to a copy of the key, so new and known keys take one path and no branch is guessed wrong.
    """
    keys[used] = key
    slot = (key >> HALF) & mask
    while True:
        entry = np.uint64(table[slot])
        entry = entry if entry > first else used
        if keys[entry] == key:
            table[slot] = entry
            return entry
        slot = (slot + _ONE) & mask


@kernel
def _count(
    symbols: Keys,
    symbol_bounds: Integers,
    low: int,
    high: int,
    once_per_document: bool,
    table: NDArray[np.uint32],
    rolling: Keys,
    last_document: NDArray[np.int32],
    keys: Keys,
    counts: Floats32,
    bounds: Integers,
) -> None:
    used = _ONE  # Entry 0 stays unused, so that a table of zeros is empty.
    for row in range(len(bounds) - 1):
        text = symbols[symbol_bounds[row] : symbol_bounds[row + 1]]
        slots = 4
        while slots < 4 * len(text):
            slots *= 2
        mask = np.uint64(slots - 1)
        for length in range(1, min(high, len(text)) + 1):
            _extend_keys(rolling, text, length)
            first, document = used - _ONE, 1
            if length >= low and once_per_document:
                for place in range(len(text) - length + 1):
                    entry = _entry(rolling[place], table, mask, keys, first, used)
                    used += np.uint64(entry == used)
                    counts[entry] += np.float32(last_document[entry] != document)
                    last_document[entry] = document
                    document += text[place] == BREAK_SYMBOL
            elif length >= low:
                for place in range(len(text) - length + 1):
                    entry = _entry(rolling[place], table, mask, keys, first, used)
                    used += np.uint64(entry == used)
                    counts[entry] += np.float32(1)
        bounds[row + 1] = used - _ONE
