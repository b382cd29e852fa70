"""Many ridge regressions on one sparse matrix at once, each with its own rows and feature weights.

The lanes of `_base.lanes` are the problems: an output of a target, trained without one fold. One
pass over the matrix serves them all, so time and memory are linear in the number of authors.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats32, Mask
from sociolect._base.kernels import kernel, prefetch
from sociolect._base.lanes import LANES, lane_rows, load, multiply_add, splat, store
from sociolect._base.sparse import SparseRows

Lanes = Floats32

_LOOK_AHEAD = np.uint64(16)
_ONE = np.uint64(1)
_HALF = LANES // 2


class Fit(NamedTuple):
    """A row's score is `scale * (row @ weights) + biases`; `sums` lacks only the biases."""

    weights: Lanes
    biases: Floats32
    scales: Lanes
    sums: Lanes


def products(rows: csr_array, lanes: Lanes, power: int = 1) -> Lanes:
    """`rows ** power @ lanes`, for a power of 0 (presence), 1 or 2."""
    result = lane_rows(rows.shape[0])
    _products(SparseRows.of(rows), power, lanes, result)
    return result


def unit_scales(rows: csr_array, importance: Lanes) -> Lanes:
    """What brings each row to unit length, once column c is scaled by `sqrt(importance[c])`."""
    return _inverse_root(products(rows, importance, power=2))


def gram_product(columns: csr_array, importance: Lanes, inputs: NDArray) -> Lanes:
    """`X @ (importance * (X.T @ inputs))`, where `columns` is X.T, in one pass over it."""
    result = lane_rows(len(inputs))
    _gram_product(SparseRows.of(columns), importance, lane_rows(len(inputs), inputs), result)
    return result


def pack(weights: NDArray, importance: NDArray) -> list[Lanes]:
    """Blocks with eight columns of each table, so that scoring reads one cache line a feature."""
    blocks = []
    for start in range(0, weights.shape[1], _HALF):
        block, width = lane_rows(len(weights)), min(_HALF, weights.shape[1] - start)
        block[:, :width] = weights[:, start : start + width]
        block[:, _HALF : _HALF + width] = importance[:, start : start + width]
        blocks.append(block)
    return blocks


def unpack(blocks: list[Lanes], width: int) -> tuple[NDArray, NDArray]:
    weights = np.hstack([block[:, :_HALF] for block in blocks])
    return weights[:, :width], np.hstack([block[:, _HALF:] for block in blocks])[:, :width]


def apply(rows: csr_array, blocks: list[Lanes]) -> tuple[NDArray, NDArray]:
    """`rows @ weights` and the `unit_scales`, for the tables in blocks from `pack`."""
    sums, squares = np.zeros((2, len(blocks), rows.shape[0], LANES), np.float32)
    for block, own_sums, own_squares in zip(blocks, sums, squares, strict=True):
        _two_products(SparseRows.of(rows), block, own_sums, own_squares)
    return np.hstack(sums[..., :_HALF]), _inverse_root(np.hstack(squares[..., _HALF:]))


def solve(
    columns: csr_array,
    importance: Lanes,
    labels: Lanes,
    included: Lanes,
    penalty: Lanes,
    steps: int,
) -> Fit:
    """Ridge regressions on rows of unit length, by conjugate gradients on the dual problem.

    `columns` has a row per feature. `included` is 1 for the authors that a lane learns from, and
    the others have no effect on it. `penalty` is an author's inverse weight.
    """
    squares = lane_rows(len(labels))
    _column_squares(SparseRows.of(columns), importance, squares)
    scales = _inverse_root(squares)
    share = included / np.maximum(included.sum(axis=0), 1)

    def centred(values: Lanes) -> Lanes:
        return (values - (values * share).sum(axis=0)) * included

    residual = centred(labels)
    direction, size = residual.copy(), np.square(residual).sum(axis=0)
    duals, fitted, solved = np.zeros_like(labels), np.zeros_like(labels), 1e-8 * size
    for _ in range(steps):
        active = size > solved
        if not active.any():
            break
        change = scales * gram_product(columns, importance, direction * scales)
        pull = centred(change + penalty * direction)
        step = _ratio(size, (direction * pull).sum(axis=0), active)
        duals += step * direction
        fitted += step * change
        residual -= step * pull
        size, earlier = np.square(residual).sum(axis=0), size
        direction = residual + _ratio(size, earlier, active) * direction
    weights = products(columns, lane_rows(len(duals), duals * scales))
    weights *= importance
    return Fit(weights, ((labels - fitted - penalty * duals) * share).sum(axis=0), scales, fitted)


def _inverse_root(squares: NDArray) -> Floats32:
    return np.divide(1, np.sqrt(squares), out=squares, where=squares > 0)


def _ratio(above: NDArray, below: NDArray, wanted: Mask) -> Floats32:
    return np.divide(above, below, out=np.zeros_like(above), where=wanted & (below > 0))


@kernel
def _products(rows: SparseRows, power: int, lanes: Lanes, result: Lanes) -> None:
    starts, ends, columns, values, _ = rows
    last = np.uint64(len(columns) - 1)
    for row in range(len(starts)):
        total = splat(0)
        for entry in range(starts[row], ends[row]):
            prefetch(lanes, columns[min(entry + _LOOK_AHEAD, last)] * LANES)
            value = values[entry] if power else np.float32(1)
            value = value * value if power == 2 else value
            total = multiply_add(splat(value), load(lanes, columns[entry]), total)
        store(result, row, total)


@kernel
def _two_products(rows: SparseRows, lanes: Lanes, sums: Lanes, squares: Lanes) -> None:
    starts, ends, columns, values, _ = rows
    last = np.uint64(len(columns) - 1)
    for row in range(len(starts)):
        first, second = splat(0), splat(0)
        for entry in range(starts[row], ends[row]):
            prefetch(lanes, columns[min(entry + _LOOK_AHEAD, last)] * LANES)
            value, own = values[entry], load(lanes, columns[entry])
            first = multiply_add(splat(value), own, first)
            second = multiply_add(splat(value * value), own, second)
        store(sums, row, first)
        store(squares, row, second)


@kernel
def _column_squares(columns: SparseRows, importance: Lanes, result: Lanes) -> None:
    starts, ends, authors, values, _ = columns
    for feature in range(len(starts)):
        own = load(importance, feature)
        for entry in range(starts[feature], ends[feature]):
            author, square = authors[entry], values[entry] * values[entry]
            store(result, author, multiply_add(splat(square), own, load(result, author)))


@kernel
def _gram_product(columns: SparseRows, importance: Lanes, inputs: Lanes, result: Lanes) -> None:
    starts, ends, authors, values, _ = columns
    for feature in range(len(starts)):
        start, end = starts[feature], ends[feature]
        # Two sums, so that an addition need not wait for the one before it.
        total, other, entry = splat(0), splat(0), start
        while entry + _ONE < end:
            total = multiply_add(splat(values[entry]), load(inputs, authors[entry]), total)
            entry += _ONE
            other = multiply_add(splat(values[entry]), load(inputs, authors[entry]), other)
            entry += _ONE
        if entry < end:
            total = multiply_add(splat(values[entry]), load(inputs, authors[entry]), total)
        own = load(importance, feature)
        total = multiply_add(total, own, multiply_add(other, own, splat(0)))
        for place in range(start, end):
            author = authors[place]
            store(result, author, multiply_add(splat(values[place]), total, load(result, author)))
