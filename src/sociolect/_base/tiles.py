"""A sparse matrix stored by column within tiles of rows, so that a tile's lanes stay in the cache.

An entry takes four bytes: a float32 whose last bits give way to its row within the tile. That
rounds a value by at most a part in 4,000.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Integers, Mask
from sociolect._base.kernels import kernel, prefetch
from sociolect._base.parallel import thread_count, thread_map
from sociolect._base.sparse import SparseRows

Indices = NDArray[np.uint32]

TILE_ROWS = 1 << 12
ROW_BITS = np.uint32(TILE_ROWS - 1)
_MOST_THREADS = 4
_LOOK_AHEAD = np.uint64(16)


class Tile(NamedTuple):
    """Column `columns[c]` has `entries[starts[c]:ends[c]]`. Those with none are not listed."""

    rows: Integers  # where each of the tile's own stands in the matrix; -1 if it was left out
    columns: Indices
    starts: Indices
    ends: Indices
    entries: Indices

    @classmethod
    def of(cls, parts: Sequence[SparseRows], first_row: int) -> Self:
        """From up to TILE_ROWS rows of float32 values, given in parts."""
        width = max(part.width for part in parts)
        firsts = np.cumsum([0, *(len(part.starts) for part in parts)]).tolist()
        # Each thread takes a run of the parts, and has its own cursor in each column.
        runs = np.array_split(range(len(parts)), min(len(parts), thread_count(), _MOST_THREADS))
        cursors = np.zeros((len(runs), width), np.uint32)

        def count(run: int) -> None:
            for at in runs[run]:
                count_columns(parts[at], cursors[run])

        def fill(run: int) -> None:
            for at in runs[run]:
                bits = parts[at].values.view(np.uint32)
                _transpose(parts[at], bits, firsts[at], cursors[run], entries)

        list(thread_map(count, range(len(runs))))
        columns = np.flatnonzero(cursors.any(axis=0)).astype(np.uint32)
        bounds = np.zeros(len(columns) + 1, np.uint32)
        _lay_out(cursors, columns, bounds)
        entries = np.empty(bounds[-1], np.uint32)
        list(thread_map(fill, range(len(runs))))
        return cls(first_row + np.arange(firsts[-1]), columns, bounds[:-1], bounds[1:], entries)

    @property
    def values(self) -> Floats32:
        return self.entries.view(np.float32)

    def with_rows(self, rows: Integers) -> Tile:
        """A copy with its rows in these places, or left out, and the fullest columns first.

        The processor foresees the end of a loop that is as long as the one before it. And sums
        come out the same to the last bit, whichever other rows the tile once had.
        """
        wanted, sizes = rows >= 0, np.zeros(len(self.columns), np.int64)
        _count_rows(self, wanted, sizes)
        listed = np.flatnonzero(sizes)
        listed = listed[np.argsort(self.columns[listed] - (sizes[listed] << 32))]
        ends = np.cumsum(sizes[listed], dtype=np.uint32)
        entries = np.empty(sizes.sum() + 1, np.uint32)
        _copy_rows(self.where(listed), wanted, entries)
        return Tile(
            rows, self.columns[listed], ends - sizes[listed].astype(np.uint32), ends, entries
        )

    def where(self, listed: Mask | Integers) -> Tile:
        return self._replace(
            columns=self.columns[listed], starts=self.starts[listed], ends=self.ends[listed]
        )


@dataclass(frozen=True)
class TiledMatrix:
    tiles: list[Tile]
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: scipy.sparse.csr_array) -> Self:
        rows = SparseRows.of(matrix.astype(np.float32, copy=False))

        def tile(first: int) -> Tile:
            return Tile.of([rows.take(slice(first, first + TILE_ROWS))], first)

        return cls(list(thread_map(tile, range(0, matrix.shape[0], TILE_ROWS))), matrix.shape)

    def column_sizes(self) -> NDArray[np.int32]:
        sizes = np.zeros(self.shape[1], np.int32)
        for tile in self.tiles:
            sizes[tile.columns] += (tile.ends - tile.starts).view(np.int32)
        return sizes

    def split(self, parts: Sequence[Integers]) -> list[TiledMatrix]:
        """A matrix for each part of the rows. This one is used up, so memory never holds both."""
        # The last place is for the rows that were left out before.
        places = [_places(rows, self.shape[0] + 1) for rows in parts]
        matrices = [TiledMatrix([], (len(rows), self.shape[1])) for rows in parts]

        def tasks() -> Iterator[tuple[TiledMatrix, Tile, Integers]]:
            while self.tiles:
                tile = self.tiles.pop(0)
                for matrix, own in zip(matrices, places, strict=True):
                    if (own[tile.rows] >= 0).any():
                        yield matrix, tile, own[tile.rows]

        for matrix, tile in thread_map(lambda task: (task[0], task[1].with_rows(task[2])), tasks()):
            matrix.tiles.append(tile)
        return matrices

    def take_columns(self, columns: NDArray[np.integer]) -> TiledMatrix:
        """Some columns, each once, sharing this memory."""
        places = _places(columns, self.shape[1])
        kept = (tile.where(places[tile.columns] >= 0) for tile in self.tiles)
        tiles = [tile._replace(columns=places[tile.columns].astype(np.uint32)) for tile in kept]
        return TiledMatrix(tiles, (self.shape[0], len(columns)))


def _places(chosen: NDArray[np.integer], count: int) -> Integers:
    places = np.full(count, -1)
    places[chosen] = np.arange(len(chosen))
    return places


@kernel
def count_columns(rows: SparseRows, counts: Indices) -> None:
    for row in range(len(rows.starts)):
        for entry in range(rows.starts[row], rows.ends[row]):
            counts[rows.columns[entry]] += 1


@kernel
def _lay_out(cursors: Indices, columns: Indices, bounds: Indices) -> None:
    """Turn each thread's counts into the places where its entries start."""
    used = 0
    for at, column in enumerate(columns):
        for run in range(len(cursors)):
            cursors[run, column], used = used, used + cursors[run, column]
        bounds[at + 1] = used


@kernel
def _transpose(
    rows: SparseRows, bits: Indices, first_row: int, cursors: Indices, entries: Indices
) -> None:
    starts, ends, columns, _, _ = rows
    last = np.uint64(len(columns) - 1)
    for row in range(len(starts)):
        own = first_row + row
        for entry in range(starts[row], ends[row]):
            prefetch(entries, np.uint64(cursors[columns[min(entry + _LOOK_AHEAD, last)]]))
            column = columns[entry]
            entries[cursors[column]] = (bits[entry] + TILE_ROWS // 2) & -TILE_ROWS | own
            cursors[column] += 1


@kernel
def _count_rows(tile: Tile, wanted: Mask, sizes: Integers) -> None:
    _, _, starts, ends, entries = tile
    for column in range(len(starts)):
        size = 0
        for place in range(np.uint64(starts[column]), np.uint64(ends[column])):
            size += wanted[entries[place] & ROW_BITS]
        sizes[column] = size


@kernel
def _copy_rows(tile: Tile, wanted: Mask, kept: Indices) -> None:
    _, _, starts, ends, entries = tile
    used, last = np.uint64(0), np.uint64(len(starts) - 1)
    for column in range(np.uint64(len(starts))):
        prefetch(entries, np.uint64(starts[min(column + _LOOK_AHEAD, last)]))
        for place in range(np.uint64(starts[column]), np.uint64(ends[column])):
            kept[used] = entry = entries[place]
            used += np.uint64(wanted[entry & ROW_BITS])
