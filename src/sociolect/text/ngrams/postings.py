"""For each n-gram, the texts that have it: the form in which regressions on them are fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.sparse import SparseRows
from sociolect._base.tiles import TILE_ROWS, Tile, TiledMatrix
from sociolect.text.ngrams.counting import (
    PIECE_SIZE,
    Analyzer,
    Bags,
    Keys,
    count_ngrams,
    counted_runs,
)
from sociolect.text.ngrams.streams import Block
from sociolect.text.ngrams.tallying import count_known
from sociolect.text.ngrams.vocabulary import Numbering, Vocabulary
from sociolect.text.texts import Texts

# A tile of long texts ends at about so many entries, as it takes thrice their memory to make.
_MOST_ENTRIES = 10_000_000


class Postings(NamedTuple):
    """The n-grams of two or more texts, in the order of their keys, and the roots of the counts."""

    keys: Keys
    roots: TiledMatrix
    counted: Integers  # the texts that have a row


@dataclass
class Ngrams:
    """Some texts' n-grams by several analyzers, which are counted only when they are asked for.

    It is indexed like an array of the texts. All the parts so taken share one count.
    """

    texts: Texts
    analyzers: Mapping[str, Analyzer]
    rows: Integers | None = None
    _postings: dict[str, Postings] = field(default_factory=dict)
    _scanned: Block | dict[str, Bags] | None = None

    def __getitem__(self, rows: Integers) -> "Ngrams":
        return replace(self, rows=rows if self.rows is None else self.rows[rows], _scanned=None)

    @property
    def own_texts(self) -> Texts:
        return self.texts if self.rows is None else self.texts[self.rows]

    def counts(self, name: str, vocabulary: Vocabulary) -> SparseRows:
        """To score one of the `runs` of the texts. All analyzers share one scan."""
        if self._scanned is None:
            texts = self.own_texts
            is_long = len(texts) == 1 and texts.lengths[0] > PIECE_SIZE
            self._scanned = count_ngrams(texts, self.analyzers) if is_long else Block(texts)
        if isinstance(self._scanned, Block):
            return count_known(self._scanned, self.analyzers[name], vocabulary)
        return vocabulary.rows(self._scanned[name])

    def postings(self, name: str, parts: Sequence[Integers]) -> tuple[Keys, list[TiledMatrix]]:
        """To learn from them: their `Postings`, with a matrix for each set of distinct rows.

        The whole is learned from just once, so it counts only those rows, and keeps nothing.
        """
        is_whole, everything = self.rows is None, np.arange(len(self.texts))
        parts = [rows if self.rows is None else self.rows[rows] for rows in parts]
        needed = np.unique(np.concatenate(parts)) if is_whole else everything
        if name not in self._postings or not np.isin(needed, self._postings[name].counted).all():
            self._count(_scan_of(self.analyzers[name]), needed)
        keys, roots, counted = self._postings.pop(name) if is_whole else self._postings[name]
        roots = roots if is_whole else replace(roots, tiles=[*roots.tiles])
        return keys, roots.split([np.searchsorted(counted, rows) for rows in parts])

    def _count(self, scan: tuple[str, bool], rows: Integers) -> None:
        analyzers = {name: one for name, one in self.analyzers.items() if _scan_of(one) == scan}
        tilers = {name: _Tiler() for name in analyzers}
        for counted in counted_runs(self.texts[rows], list(analyzers.values())):
            for tiler, bags in zip(tilers.values(), counted, strict=True):
                tiler.add(bags)
        self._postings |= {name: Postings(*tiler.finish(), rows) for name, tiler in tilers.items()}


def _scan_of(analyzer: Analyzer) -> tuple[str, bool]:
    return analyzer.unit, analyzer.lowercase


class _Tiler:
    """Turns texts' counts into tiles as they come. The cuts do not depend on how they come."""

    def __init__(self) -> None:
        self.numbering = Numbering()
        self.tiles: list[Tile] = []
        self.waiting: list[SparseRows] = []
        self.rows = self.waiting_rows = self.waiting_entries = 0

    def add(self, bags: Bags) -> None:
        numbers = self.numbering.numbers(bags.keys)
        bounds = bags.starts.astype(np.uint64), bags.ends.astype(np.uint64)
        rows = SparseRows(*bounds, numbers, np.sqrt(bags.counts), len(self.numbering.keys))
        while len(rows.starts):
            entries = self.waiting_entries + np.cumsum(rows.ends - rows.starts)
            count = int(np.searchsorted(entries, _MOST_ENTRIES)) + 1
            count = min(count, len(entries), TILE_ROWS - self.waiting_rows)
            self.waiting.append(rows.take(slice(count)))
            self.waiting_rows += count
            self.waiting_entries, rows = int(entries[count - 1]), rows.take(slice(count, None))
            if self.waiting_rows == TILE_ROWS or self.waiting_entries >= _MOST_ENTRIES:
                self._end_tile()

    def _end_tile(self) -> None:
        self.tiles.append(Tile.of(self.waiting, self.rows))
        self.rows += self.waiting_rows
        self.waiting, self.waiting_rows, self.waiting_entries = [], 0, 0

    def finish(self) -> tuple[Keys, TiledMatrix]:
        if self.waiting:
            self._end_tile()
        keys = self.numbering.keys
        roots = TiledMatrix(self.tiles, (self.rows, len(keys)))
        shared = np.flatnonzero(roots.column_sizes() > 1)
        # The order in which they were met would spell out the first texts.
        shared = shared[np.argsort(keys[shared])]
        return keys[shared], roots.take_columns(shared)
