"""Linear SVMs by dual coordinate descent (Hsieh et al. 2008), sixteen in each pass over the rows.

They minimise what scikit-learn's `LinearSVC` and `LinearSVR` do with their default settings.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Floats32, Integers, Mask
from sociolect._base.kernels import kernel, prefetch
from sociolect._base.lanes import LANES, lane_rows, load, multiply_add, splat, store
from sociolect.solvers.ridge import Lanes, arrays_of

# Stop when no row's margin is off by more than this share of the labels' deviation.
_TOLERANCE = 0.01
_MOST_PASSES = 1000
_LOOK_AHEAD = 24


def fit_svms(
    rows: csr_array, labels: NDArray, is_number: Mask, c: float, seed: int
) -> tuple[Lanes, Floats32]:
    """Weights and biases for up to LANES columns of labels: +1 or -1, numbers, or NaN to skip."""
    count = len(labels)
    known, wanted = lane_rows(count, ~np.isnan(labels)), lane_rows(count, np.nan_to_num(labels))
    numeric = np.resize(is_number, LANES)
    # A class has the squared hinge loss and a number the absolute one; the duals' bounds say which.
    low = np.where(known > 0, np.where(numeric, -c, np.where(wanted < 0, -np.inf, 0)), 0)
    high = np.where(known > 0, np.where(numeric, c, np.where(wanted > 0, np.inf, 0)), 0)
    softness = np.where(numeric, 0, 1 / (2 * c))
    authors = np.maximum(known.sum(axis=0), 1)
    deviations = np.sqrt(
        (known * (wanted - wanted.sum(axis=0) / authors) ** 2).sum(axis=0) / authors
    )
    tolerance = _TOLERANCE * np.where(numeric & (deviations > 0), deviations, 1)
    weights, duals, biases = lane_rows(rows.shape[1]), np.zeros((count, LANES)), np.zeros(LANES)
    matrix = arrays_of(rows)
    generator = np.random.default_rng(seed)
    for _ in range(_MOST_PASSES):
        worst, order = np.zeros(LANES), generator.permutation(count)
        _descend(
            *matrix, order, wanted, low, high, softness, duals, weights, biases, lane_rows(1), worst
        )
        if (worst <= tolerance).all():
            break
    return weights, biases.astype(np.float32)


@kernel
def _descend(
    bounds: Integers,
    columns: NDArray,
    values: Floats32,
    order: Integers,
    wanted: Lanes,
    low: Floats,
    high: Floats,
    softness: Floats,
    duals: Floats,
    weights: Lanes,
    biases: Floats,
    scratch: Lanes,
    worst: Floats,
) -> None:
    for row in order:
        start, end = bounds[row], bounds[row + 1]
        margins, squares = splat(0), 1.0  # The bias is the weight of a constant feature of 1.
        for entry in range(start, end):
            prefetch(weights, columns[min(entry + _LOOK_AHEAD, end - 1)] * LANES)
            margins = multiply_add(splat(values[entry]), load(weights, columns[entry]), margins)
            squares += values[entry] * values[entry]
        store(scratch, 0, margins)
        for lane in range(LANES):
            dual, curvature = duals[row, lane], squares + softness[lane]
            slope = scratch[0, lane] + biases[lane] + softness[lane] * dual - wanted[row, lane]
            step = min(max(dual - slope / curvature, low[row, lane]), high[row, lane]) - dual
            duals[row, lane] += step
            biases[lane] += step
            scratch[0, lane] = step
            worst[lane] = max(worst[lane], abs(step) * curvature)
        steps = load(scratch, 0)
        for entry in range(start, end):
            column = columns[entry]
            store(weights, column, multiply_add(splat(values[entry]), steps, load(weights, column)))
