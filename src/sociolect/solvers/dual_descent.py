"""LIBLINEAR's models of sparse rows by dual coordinate descent, sixteen in each pass over the rows.

The blocks of columns stand side by side. Each model has a column of labels, in which NaN skips the
row, and gets a column of weights that ends in its bias. It is done when no margin is off by more
than the `tolerance`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers, Mask
from sociolect._base.kernels import helper, kernel, prefetch
from sociolect._base.lanes import LANES, lane_rows, load, multiply_add, splat, store
from sociolect._base.parallel import thread_map
from sociolect._base.sparse import ScaledRows

_MOST_PASSES, _MOST_CATCHING_UP = 1000, 6
_MOST_NEWTON_STEPS, _LAST_NEWTON_STEP = 50, 1e-4
_LOOK_AHEAD = np.uint64(24)


def fit_sparse_svms(
    blocks: Sequence[ScaledRows],
    labels: Floats,
    c: float,
    seed: int,
    tolerance: float,
    is_number: Mask | None = None,
) -> Floats32:
    """As `LinearSVC` for labels of +1 and -1, and `LinearSVR` for numbers (Hsieh et al. 2008)."""
    numbers = np.zeros(labels.shape[1], np.bool_) if is_number is None else is_number
    return _fit(blocks, labels, c, seed, tolerance, numbers, logistic=False)


def fit_sparse_logistic(
    blocks: Sequence[ScaledRows], signs: Floats, c: float, seed: int, tolerance: float
) -> Floats32:
    """As `LogisticRegression(solver="liblinear")` for labels of +1 and -1 (Yu et al. 2011)."""
    return _fit(
        blocks, signs, c, seed, tolerance, np.zeros(signs.shape[1], np.bool_), logistic=True
    )


def _fit(
    blocks: Sequence[ScaledRows],
    labels: Floats,
    c: float,
    seed: int,
    tolerance: float,
    is_number: Mask,
    logistic: bool,
) -> Floats32:
    count, width = labels.shape
    longest = sum(int((rows.ends - rows.starts).max(initial=0)) for rows, *_ in blocks)
    features = sum(rows.width for rows, *_ in blocks)
    table = np.empty((features + 1, width), np.float32)

    def fit_lanes(first: int) -> None:
        own = labels[:, first : first + LANES]
        known, wanted = lane_rows(count, ~np.isnan(own)), lane_rows(count, np.nan_to_num(own))
        numeric = np.resize(is_number[first : first + LANES], LANES)
        # The duals' bounds give an SVM's class the squared hinge loss, and a number the absolute.
        bound = np.where(known > 0, np.where(numeric | logistic, c, np.inf), 0)
        low, high = (
            -np.where(numeric | (wanted < 0), bound, 0),
            np.where(numeric | (wanted > 0), bound, 0),
        )
        softness = np.where(numeric, 0, 4 / c if logistic else 1 / (2 * c))
        problem = tuple(blocks), longest, logistic, wanted, low, high, softness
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
        table[:, first : first + LANES] = weights[:, : own.shape[1]]

    list(thread_map(fit_lanes, range(0, width, LANES)))
    return table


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


@helper
def _logistic_dual(margin: float, squares: float, limit: float) -> float:
    """A row's best dual, between 0 and its `limit`, given its margin from all the other rows.

    It is the limit times the chance of the wrong class. From even odds, Newton's method never
    overshoots the log odds of that.
    """
    if not limit:
        return 0.0
    odds, chance, pull, reach = 0.0, 0.5, np.sign(limit) * margin, squares * abs(limit)
    for _ in range(_MOST_NEWTON_STEPS):
        step = (odds + pull + reach * chance) / (1 + reach * chance * (1 - chance))
        odds -= step
        chance = 1 / (1 + np.exp(-odds))
        if abs(step) < _LAST_NEWTON_STEP:
            break
    return limit * chance


@kernel
def _descend(
    blocks: tuple[ScaledRows, ...],
    longest: int,
    logistic: bool,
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
            margin, limits = scratch[0, lane] + biases[lane], (low[row, lane], high[row, lane])
            if logistic:
                step = _logistic_dual(margin - squares * dual, squares, sum(limits)) - dual
            else:
                slope = margin + softness[lane] * dual - wanted[row, lane]
                step = min(max(dual - slope / curvature, limits[0]), limits[1]) - dual
            duals[row, lane] += step
            biases[lane] += step
            scratch[0, lane] = step
            errors[row] = max(errors[row], abs(step) * curvature)
        steps = load(scratch, 0)
        for entry in range(size):
            column = columns[entry]
            store(weights, column, multiply_add(splat(values[entry]), steps, load(weights, column)))
