"""Many ridge regressions on one sparse matrix at once, each with its own rows and feature weights.

The lanes of `text.lanes` are the problems: an output of a target, trained without one fold. One
pass over the matrix serves them all, so time and memory are linear in the number of authors.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect.text.kernel import kernel, prefetch
from sociolect.text.lanes import LANES, lane_rows, load, multiply_add, splat, store

Lanes = NDArray[np.float32]

_LOOK_AHEAD = 16


def products(rows: csr_array, lanes: Lanes, power: int = 1) -> Lanes:
    """`rows ** power @ lanes`, for a power of 0 (presence), 1 or 2."""
    if lanes.shape != (rows.shape[1], LANES):
        raise ValueError(f"lanes of shape {lanes.shape} do not fit rows of shape {rows.shape}")
    result = lane_rows(rows.shape[0])
    _products(rows.indptr.astype(np.int64), rows.indices, rows.data, power, lanes, result)
    return result


def unit_scales(rows: csr_array, importance: Lanes) -> Lanes:
    """What brings each row to unit length, once column c is scaled by `sqrt(importance[c])`."""
    squares = products(rows, importance, power=2)
    return np.divide(1, np.sqrt(squares), out=squares, where=squares > 0)


def solve(
    columns: csr_array,
    importance: Lanes,
    scales: Lanes,
    labels: Lanes,
    included: Lanes,
    penalty: float,
    steps: int,
) -> tuple[Lanes, NDArray[np.float32]]:
    """Weights and biases such that `scales * (columns.T @ weights) + biases` fits the labels.

    `columns` has a row per feature. `included` is 1 for the authors that a lane learns from, and
    the others have no effect on it. The dual problem is solved by conjugate gradients.
    """
    bounds = columns.indptr.astype(np.int64)
    share = included / np.maximum(included.sum(axis=0), 1)

    def centred(values: Lanes) -> Lanes:
        return (values - (values * share).sum(axis=0)) * included

    def similarities(duals: Lanes) -> Lanes:
        inputs, result = lane_rows(len(duals), duals * scales), lane_rows(len(duals))
        _gram_product(bounds, columns.indices, columns.data, importance, inputs, result)
        return result * scales

    residual = centred(labels)
    direction, size = residual.copy(), np.square(residual).sum(axis=0)
    duals, fitted, solved = np.zeros_like(labels), np.zeros_like(labels), 1e-8 * size
    for _ in range(steps):
        active = size > solved
        if not active.any():
            break
        change = similarities(direction)
        pull = centred(change + penalty * direction)
        step = _ratio(size, (direction * pull).sum(axis=0), active)
        duals += step * direction
        fitted += step * change
        residual -= step * pull
        size, earlier = np.square(residual).sum(axis=0), size
        direction = residual + _ratio(size, earlier, active) * direction
    weights = products(columns, lane_rows(len(duals), duals * scales))
    weights *= importance
    return weights, ((labels - fitted) * share).sum(axis=0)


def _ratio(above: NDArray, below: NDArray, wanted: NDArray[np.bool_]) -> NDArray[np.float32]:
    return np.divide(above, below, out=np.zeros_like(above), where=wanted & (below > 0))


@kernel
def _products(
    bounds: NDArray[np.int64],
    indices: NDArray,
    values: Lanes,
    power: int,
    lanes: Lanes,
    result: Lanes,
) -> None:
    last = np.uint64(len(indices) - 1)
    for row in range(len(bounds) - 1):
        total = splat(0)
        for entry in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            prefetch(lanes, indices[min(entry + np.uint64(_LOOK_AHEAD), last)] * LANES)
            value = values[entry] if power else np.float32(1)
            value = value * value if power == 2 else value
            total = multiply_add(splat(value), load(lanes, indices[entry]), total)
        store(result, row, total)


@kernel
def _gram_product(
    bounds: NDArray[np.int64],
    authors: NDArray,
    values: Lanes,
    importance: Lanes,
    inputs: Lanes,
    result: Lanes,
) -> None:
    """Add `X @ (importance * (X.T @ inputs))` to the result, a feature at a time."""
    for feature in range(len(bounds) - 1):
        start, end = np.uint64(bounds[feature]), np.uint64(bounds[feature + 1])
        total = splat(0)
        for entry in range(start, end):
            total = multiply_add(splat(values[entry]), load(inputs, authors[entry]), total)
        total = multiply_add(total, load(importance, feature), splat(0))
        for entry in range(start, end):
            author = authors[entry]
            store(result, author, multiply_add(splat(values[entry]), total, load(result, author)))
