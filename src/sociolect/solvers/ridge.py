"""Many ridge regressions on one sparse matrix at once, each with its own rows and feature weights.

The lanes of `_base.lanes` are the problems: an output of a target, trained without one fold. One
pass over the matrix serves them all, so time and memory are linear in the number of authors.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from sociolect._base.arrays import Floats32, Mask
from sociolect._base.kernels import kernel, prefetch
from sociolect._base.lanes import LANES, lane_rows, load, multiply_add, splat, store
from sociolect._base.sparse import SparseRows

Lanes = Floats32
Sparse: TypeAlias = csr_array | csc_array

_LOOK_AHEAD = np.uint64(16)
_ONE = np.uint64(1)
_HALF = LANES // 2
_LEAST_PENALTY = 1e-5  # Below it, the steps could overflow single precision.
# The lanes of more authors than this are far from fitting in the processor's cache.
_MOST_CACHED_AUTHORS = 30_000


class Fit(NamedTuple):
    """A row's score is `scale * (row @ weights) + biases`; `sums` lacks only the biases."""

    weights: Lanes
    biases: Floats32
    scales: Lanes
    sums: Lanes


def columns_of(rows: csr_array) -> Sparse:
    """Features × authors, laid out so that the lanes that are read out of order are in the cache.

    Those are the authors' or, if there are very many, the features', of which few are frequent.
    """
    return rows.T if rows.shape[0] > _MOST_CACHED_AUTHORS else rows.T.tocsr()


def products(rows: Sparse, lanes: Lanes, power: int = 1) -> Lanes:
    """`rows ** power @ lanes`, for a power of 0 (presence), 1 or 2."""
    result = lane_rows(rows.shape[0])
    if isinstance(rows, csr_array):
        _products(SparseRows.of(rows), power, lanes, result)
    else:
        _transposed_products(SparseRows.of(rows.T), power, lanes, result)
    return result


def unit_scales(rows: Sparse, importance: Lanes) -> Lanes:
    """What brings each row to unit length, once column c is scaled by `sqrt(importance[c])`."""
    return _inverse_root(products(rows, importance, power=2))


def gram_product(columns: Sparse, importance: Lanes, inputs: Lanes) -> Lanes:
    """`X @ (importance * (X.T @ inputs))`, where `columns` is X.T."""
    if isinstance(columns, csc_array):
        weights = products(columns, inputs)
        weights *= importance
        return products(columns.T, weights)
    result = lane_rows(len(inputs))
    _gram_product(SparseRows.of(columns), importance, inputs, result)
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
    columns: Sparse,
    importance: Lanes,
    labels: Lanes,
    included: Lanes,
    penalty: Lanes,
    steps: int,
) -> Fit:
    """Ridge regressions on rows of unit length, by conjugate gradients.

    `columns` has a row per feature. `included` is 1 for the authors that a lane learns from, and
    the others have no effect on it. `penalty` is an author's inverse weight.

    The steps are those of the primal problem, so each one improves the fit however many authors
    there are; those of the dual can make it worse. Every vector of weights is a sum of rows, and is
    kept as that sum's coefficients.
    """
    scales = unit_scales(columns.T, importance)
    precision = included / np.maximum(penalty, _LEAST_PENALTY)
    share = precision / np.maximum(precision.sum(axis=0, dtype=float), 1e-30).astype(np.float32)

    def weighted(errors: Lanes) -> Lanes:
        centred = errors - _dots(errors, share)
        return np.multiply(centred, precision, out=centred)

    gradient, inputs = weighted(labels), lane_rows(len(labels))
    duals, fitted, direction, change = np.zeros((4, *labels.shape), np.float32)
    size = solved = np.zeros(LANES, np.float32)
    for done in range(steps):
        scores = gram_product(columns, importance, np.multiply(gradient, scales, out=inputs))
        scores *= scales
        size, earlier = _dots(gradient, scores), size
        solved = solved if done else 1e-8 * size
        active = size > solved
        if not active.any():
            break
        kept = _ratio(size, earlier, active)
        _add_multiple(gradient, kept, direction, direction)
        _add_multiple(scores, kept, change, change)
        pull = weighted(change)
        pull += direction
        step = _ratio(size, _dots(change, pull), active)
        _add_multiple(duals, step, direction, duals)
        _add_multiple(fitted, step, change, fitted)
        _add_multiple(gradient, -step, pull, gradient)
    weights = products(columns, np.multiply(duals, scales, out=inputs))
    weights *= importance
    return Fit(weights, _dots(labels - fitted, share), scales, fitted)


def _dots(left: Lanes, right: Lanes) -> Floats32:
    return np.einsum("al,al->l", left, right)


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
def _transposed_products(rows: SparseRows, power: int, lanes: Lanes, result: Lanes) -> None:
    starts, ends, columns, values, _ = rows
    last = np.uint64(len(columns) - 1)
    for row in range(len(starts)):
        own = load(lanes, row)
        for entry in range(starts[row], ends[row]):
            prefetch(result, columns[min(entry + _LOOK_AHEAD, last)] * LANES)
            value, column = values[entry] if power else np.float32(1), columns[entry]
            value = value * value if power == 2 else value
            store(result, column, multiply_add(splat(value), own, load(result, column)))


@kernel
def _add_multiple(base: Lanes, factors: Floats32, added: Lanes, result: Lanes) -> None:
    own = load(factors, 0)
    for row in range(len(base)):
        store(result, row, multiply_add(own, load(added, row), load(base, row)))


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
