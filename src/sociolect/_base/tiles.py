"""A sparse matrix stored by column within tiles of rows, so that a tile's lanes stay in the cache.

An entry takes four bytes: it is a float32 whose last bits are its row within the tile. That
changes a value by at most a part in 4,000.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats32, Integers, Mask
from sociolect._base.kernels import kernel, prefetch
from sociolect._base.parallel import thread_map
from sociolect._base.sparse import SparseRows

Indices = NDArray[np.uint32]

TILE_ROWS = 1 << 12
ROW_BITS = np.uint32(TILE_ROWS - 1)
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
        cursors = np.zeros(max(part.width for part in parts), np.uint32)
        for part in parts:
            count_columns(part, cursors)
        columns = np.flatnonzero(cursors).astype(np.uint32)
        # The processor foresees the end of a loop that is as long as the one before it.
        columns = columns[np.argsort(-cursors[columns].astype(np.int16), kind="stable")]
        ends = np.cumsum(cursors[columns], dtype=np.uint32)
        cursors[columns] = starts = ends - cursors[columns]
        entries, done = np.empty(ends[-1] if len(ends) else 0, np.uint32), 0
        for part in parts:
            _transpose(part, part.values.view(np.uint32), done, cursors, entries)
            done += len(part.starts)
        return cls(first_row + np.arange(done), columns, starts, ends, entries)

    @property
    def values(self) -> Floats32:
        return self.entries.view(np.float32)

    def with_rows(self, rows: Integers) -> "Tile":
        """Its rows in other places. The entries are copied only if some must be left out."""
        if np.array_equal(rows < 0, self.rows < 0):
            return self._replace(rows=rows)
        entries = np.empty(len(self.entries) + 1, np.uint32)  # Only what is written takes memory.
        bounds = np.zeros(len(self.columns) + 1, np.uint32)
        _keep_rows(self, rows >= 0, bounds, entries)
        tile = Tile(rows, self.columns, bounds[:-1], bounds[1:], entries[: bounds[-1]])
        return tile.where(tile.ends > tile.starts)

    def where(self, listed: Mask) -> "Tile":
        return self._replace(
            columns=self.columns[listed], starts=self.starts[listed], ends=self.ends[listed]
        )


@dataclass(frozen=True)
class TiledMatrix:
    tiles: list[Tile]
    shape: tuple[int, int]

    @classmethod
    def of(cls, matrix: csr_array) -> Self:
        rows = SparseRows.of(matrix.astype(np.float32, copy=False))

        def tile(first: int) -> Tile:
            return Tile.of([rows.take(slice(first, first + TILE_ROWS))], first)

        return cls(list(thread_map(tile, range(0, matrix.shape[0], TILE_ROWS))), matrix.shape)

    def column_sizes(self) -> NDArray[np.int32]:
        sizes = np.zeros(self.shape[1], np.int32)
        for tile in self.tiles:
            sizes[tile.columns] += (tile.ends - tile.starts).view(np.int32)
        return sizes

    def take_rows(self, rows: NDArray[np.integer]) -> "TiledMatrix":
        """Some rows, each once."""
        places = _places(rows, self.shape[0] + 1)  # The last is for the rows left out before.
        wanted = [tile for tile in self.tiles if (places[tile.rows] >= 0).any()]
        tiles = [tile.with_rows(places[tile.rows]) for tile in wanted]
        return TiledMatrix(tiles, (len(rows), self.shape[1]))

    def take_columns(self, columns: NDArray[np.integer]) -> "TiledMatrix":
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
            # The nearest float that ends in the row's number.
            entries[cursors[column]] = max(bits[entry] + TILE_ROWS // 2 - own, 0) & -TILE_ROWS | own
            cursors[column] += 1


@kernel
def _keep_rows(tile: Tile, wanted: Mask, bounds: Indices, kept: Indices) -> None:
    used = np.uint64(0)
    for column in range(len(tile.columns)):
        for place in range(np.uint64(tile.starts[column]), np.uint64(tile.ends[column])):
            kept[used] = entry = tile.entries[place]
            used += np.uint64(wanted[entry & ROW_BITS])
        bounds[column + 1] = used
