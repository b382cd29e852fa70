"""Products of a tiled sparse matrix X with lanes. Most of the default method's time goes here."""

from typing import Any

import numpy as np

from sociolect._base.arrays import Floats32
from sociolect._base.kernels import helper, kernel, prefetch
from sociolect._base.lanes import (
    LANES,
    add,
    lane_rows,
    load,
    multiply,
    multiply_add,
    splat,
    store,
    without_bits,
)
from sociolect._base.parallel import thread_map
from sociolect._base.tiles import ROW_BITS, Indices, Tile, TiledMatrix

Lanes = Floats32

_LOOK_AHEAD = 8
_1, _2, _3, _4 = np.arange(1, 5, dtype=np.uint64)


def column_sums(
    matrix: TiledMatrix, lanes: Lanes, presence: bool = False, out: Lanes | None = None
) -> Lanes:
    """`X.T @ lanes`, or with `presence` as if every entry were 1."""
    if out is None:
        out = lane_rows(matrix.shape[1])
    else:
        out.fill(0)
    for tile in matrix.tiles:
        values = None if presence else tile.values
        _column_sums(tile, values, lanes, lane_rows(len(tile.rows)), out)
    return out


def row_sums(matrix: TiledMatrix, lanes: Lanes, squared: bool = False) -> Lanes:
    """`X @ lanes`, or `X ** 2 @ lanes`."""
    result = lane_rows(matrix.shape[0])

    def fill(tile: Tile) -> None:
        _row_sums(tile, tile.values, squared, lanes, lane_rows(len(tile.rows)), result)

    list(thread_map(fill, matrix.tiles))
    return result


def gram_product(
    matrix: TiledMatrix, inputs: Lanes, importance: Lanes | None = None, room: Lanes | None = None
) -> Lanes:
    """`X @ (importance * (X.T @ inputs))`. `room` spares making a table with a row per column."""
    weights = column_sums(matrix, inputs, out=room)
    if importance is not None:
        weights *= importance
    return row_sums(matrix, weights)


@helper
def _plus(total: Any, entries: Indices, values: Floats32 | None, place: Any, lanes: Lanes) -> Any:
    value = splat(1) if values is None else without_bits(splat(values[place]), ROW_BITS)
    return multiply_add(value, load(lanes, entries[place] & ROW_BITS), total)


@kernel
def _column_sums(
    tile: Tile, values: Floats32 | None, lanes: Lanes, own: Lanes, result: Lanes
) -> None:
    rows, columns, starts, ends, entries = tile
    for row in range(len(rows)):
        store(own, row, load(lanes, max(rows[row], 0)))
    for at in range(len(columns)):
        prefetch(result, np.int64(columns[min(at + _LOOK_AHEAD, len(columns) - 1)]) * LANES)
        place, end = np.uint64(starts[at]), np.uint64(ends[at])
        # Four sums, so that an addition need not wait for the one before it.
        a, b, c, d = load(result, columns[at]), splat(0), splat(0), splat(0)
        while place + _3 < end:
            a = _plus(a, entries, values, place, own)
            b = _plus(b, entries, values, place + _1, own)
            c = _plus(c, entries, values, place + _2, own)
            d = _plus(d, entries, values, place + _3, own)
            place += _4
        for rest in range(place, end):
            a = _plus(a, entries, values, rest, own)
        store(result, columns[at], add(add(a, b), add(c, d)))


@kernel
def _row_sums(
    tile: Tile, values: Floats32, squared: bool, lanes: Lanes, own: Lanes, result: Lanes
) -> None:
    rows, columns, starts, ends, entries = tile
    for at in range(len(columns)):
        prefetch(lanes, np.int64(columns[min(at + _LOOK_AHEAD, len(columns) - 1)]) * LANES)
        factors = load(lanes, columns[at])
        for place in range(np.uint64(starts[at]), np.uint64(ends[at])):
            row, value = entries[place] & ROW_BITS, without_bits(splat(values[place]), ROW_BITS)
            value = multiply(value, value) if squared else value
            store(own, row, multiply_add(value, factors, load(own, row)))
    for row in range(len(rows)):
        if rows[row] >= 0:
            store(result, rows[row], load(own, row))
