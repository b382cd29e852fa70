"""Linear SVMs that minimise what `LinearSVC` and `LinearSVR` do with their default settings.

Each SVM has a column of labels, and gets a column of weights that ends in its bias.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers, Mask
from sociolect._base.kernels import helper, kernel, prefetch
from sociolect._base.lanes import LANES, lane_rows, load, multiply_add, splat, store
from sociolect._base.parallel import thread_map
from sociolect._base.sparse import ScaledRows

_MOST_PASSES, _MOST_CATCHING_UP, _MOST_NEWTON_STEPS = 1000, 6, 50
_LOOK_AHEAD = np.uint64(24)


def fit_dense_svms(rows: NDArray, signs: Floats, c: float, start: Floats | None = None) -> Floats:
    """Exactly, by Newton's method, for few features. From a good `start` it takes a step or two."""
    rows = np.column_stack([rows, np.ones(len(rows))])
    starts = np.zeros((signs.shape[1], rows.shape[1])) if start is None else start.T
    return np.transpose([_newton(rows, *own, c) for own in zip(signs.T, starts, strict=True)])


def _newton(rows: Floats, signs: Floats, weights: Floats, c: float) -> Floats:
    def loss(weights: Floats, slack: Floats) -> float:
        return weights @ weights / 2 + c * (slack[slack > 0] ** 2).sum()

    slack = 1 - signs * (rows @ weights)
    for _ in range(_MOST_NEWTON_STEPS):
        inside = slack > 0
        support = rows[inside]
        curvature = support.T @ support
        curvature.flat[:: len(weights) + 1] += 1 / (2 * c)
        aim: NDArray = np.linalg.solve(curvature, signs[inside] @ support)
        aim_slack = 1 - signs * (rows @ aim)
        if np.array_equal(aim_slack > 0, inside):
            return aim
        before = loss(weights, slack)
        for _ in range(_MOST_NEWTON_STEPS):
            if loss(aim, aim_slack) < before:
                break
            aim, aim_slack = (aim + weights) / 2, (aim_slack + slack) / 2
        weights, slack = aim, aim_slack
    return weights


def fit_sparse_svms(
    blocks: Sequence[ScaledRows],
    labels: Floats,
    c: float,
    seed: int,
    tolerance: float,
    is_number: Mask | None = None,
) -> Floats32:
    """By dual coordinate descent (Hsieh et al. 2008), with sixteen SVMs in each pass over the rows.

    The blocks of columns stand side by side. A label is +1 or -1, a number, or NaN to skip the row.
    It stops when no margin is off by more than the `tolerance`.
    """
    count, width = labels.shape
    numbers = np.zeros(width, np.bool_) if is_number is None else is_number

    longest = sum(int((rows.ends - rows.starts).max()) for rows, *_ in blocks)
    features = sum(rows.width for rows, *_ in blocks)

    def fit_lanes(first: int) -> Floats32:
        own = labels[:, first : first + LANES]
        known, wanted = lane_rows(count, ~np.isnan(own)), lane_rows(count, np.nan_to_num(own))
        numeric = np.resize(numbers[first : first + LANES], LANES)
        # The duals' bounds give a class the squared hinge loss, and a number the absolute one.
        low = np.where(known > 0, np.where(numeric, -c, np.where(wanted < 0, -np.inf, 0)), 0)
        high = np.where(known > 0, np.where(numeric, c, np.where(wanted > 0, np.inf, 0)), 0)
        problem = tuple(blocks), longest, wanted, low, high, np.where(numeric, 0, 1 / (2 * c))
        weights, duals, biases = lane_rows(features + 1), np.zeros_like(low), np.zeros(LANES)
        generator, errors = np.random.default_rng(seed), np.zeros(count)
        for _ in range(_MOST_PASSES):
            _descend(*problem, generator.permutation(count), duals, weights, biases, errors)
            if errors.max() <= tolerance:
                break
            # A few rows, such as near copies, lag far behind, and catch up in passes of their own.
            usual = max(tolerance / 2, 2 * float(np.median(errors)))
            for _ in range(_MOST_CATCHING_UP):
                lagging = generator.permutation(np.flatnonzero(errors > usual))
                _descend(*problem, lagging, duals, weights, biases, errors)
        weights[-1] = biases
        return weights[:, : own.shape[1]]

    return np.hstack(list(thread_map(fit_lanes, range(0, width, LANES))))


@helper
def _write_row(
    blocks: tuple[ScaledRows, ...], row: int, columns: NDArray[np.uint32], values: Floats32
) -> np.uint64:
    size, first = np.uint64(0), 0
    for (starts, ends, own, counts, width), factors, scales in blocks:
        for entry in range(starts[row], ends[row]):
            columns[size] = first + own[entry]
            values[size] = scales[row] * counts[entry] * factors[own[entry]]
            size += np.uint64(1)
        first += width
    return size


@kernel
def _descend(
    blocks: tuple[ScaledRows, ...],
    longest: int,
    wanted: Floats32,
    low: Floats,
    high: Floats,
    softness: Floats,
    order: Integers,
    duals: Floats,
    weights: Floats32,
    biases: Floats,
    errors: Floats,
) -> None:
    columns = np.zeros(longest + np.int64(_LOOK_AHEAD), np.uint32)
    values, scratch = np.empty(longest, np.float32), np.empty((1, LANES), np.float32)
    for row in order:
        size = _write_row(blocks, row, columns, values)
        margins, squares = splat(0), 1.0  # The bias is the weight of a constant feature of 1.
        for entry in range(size):
            prefetch(weights, columns[entry + _LOOK_AHEAD] * LANES)
            margins = multiply_add(splat(values[entry]), load(weights, columns[entry]), margins)
            squares += values[entry] * values[entry]
        store(scratch, 0, margins)
        errors[row] = 0
        for lane in range(LANES):
            dual, curvature = duals[row, lane], squares + softness[lane]
            slope = scratch[0, lane] + biases[lane] + softness[lane] * dual - wanted[row, lane]
            step = min(max(dual - slope / curvature, low[row, lane]), high[row, lane]) - dual
            duals[row, lane] += step
            biases[lane] += step
            scratch[0, lane] = step
            errors[row] = max(errors[row], abs(step) * curvature)
        steps = load(scratch, 0)
        for entry in range(size):
            column = columns[entry]
            store(weights, column, multiply_add(splat(values[entry]), steps, load(weights, column)))
