"""Many ridge regressions on one sparse matrix at once, each with its own rows and feature weights.

The lanes of `_base.lanes` are the problems: an output of a target, trained without one fold. One
pass over the matrix serves them all, so time and memory are linear in the number of authors.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Mask
from sociolect._base.kernels import kernel
from sociolect._base.lanes import LANES, lane_rows, load, multiply_add, store
from sociolect._base.tiles import TiledMatrix
from sociolect.solvers.products import Lanes, column_sums, gram_product, row_sums

_LEAST_PENALTY = 1e-5  # Below it, the steps could overflow single precision.
_STEPS, _STEPS_PER_TENFOLD, _MANY_AUTHORS = 8, 8, 20_000


class Fit(NamedTuple):
    """A row's score is `scale * (row @ weights) + biases`; `sums` lacks only the biases."""

    weights: Lanes
    biases: Floats32
    scales: Lanes
    sums: Lanes


def unit_scales(rows: TiledMatrix, importance: Lanes) -> Lanes:
    """What brings each row to unit length, once column c is scaled by `sqrt(importance[c])`."""
    return inverse_root(row_sums(rows, importance, squared=True))


def inverse_root(squares: NDArray) -> Floats32:
    """In place, and 0 for 0."""
    return np.divide(1, np.sqrt(squares), out=squares, where=squares > 0)


def enough_steps(authors: int) -> int:
    """Very many authors gain from more, and others do not; see benchmarks/steps.py."""
    return round(_STEPS + _STEPS_PER_TENFOLD * max(0, math.log10(authors / _MANY_AUTHORS)))


def solve(
    rows: TiledMatrix,
    importance: Lanes,
    labels: Lanes,
    included: Lanes,
    penalty: Lanes,
    steps: int,
) -> Fit:
    """Ridge regressions on rows of unit length, by conjugate gradients.

    `included` is 1 for the authors that a lane learns from, and the others have no effect on it.
    `penalty` is an author's inverse weight.

    The steps are those of the primal problem, so each one improves the fit however many authors
    there are; those of the dual can make it worse. Every vector of weights is a sum of rows, and is
    kept as that sum's coefficients.
    """
    scales = unit_scales(rows, importance)
    precision = included / np.maximum(penalty, _LEAST_PENALTY)
    share = precision / np.maximum(precision.sum(axis=0, dtype=float), 1e-30).astype(np.float32)

    def weighted(errors: Lanes) -> Lanes:
        centred = errors - _dots(errors, share)
        return np.multiply(centred, precision, out=centred)

    gradient, weights = weighted(labels), lane_rows(len(importance))
    duals, fitted, direction, change = np.zeros((4, *labels.shape), np.float32)
    size = solved = np.zeros(LANES, np.float32)
    for done in range(steps):
        scores = gram_product(rows, gradient * scales, importance, room=weights)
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
    column_sums(rows, duals * scales, out=weights)
    weights *= importance
    return Fit(weights, _dots(labels - fitted, share), scales, fitted)


def _dots(left: Lanes, right: Lanes) -> Floats32:
    return np.einsum("al,al->l", left, right)


def _ratio(above: NDArray, below: NDArray, wanted: Mask) -> Floats32:
    return np.divide(above, below, out=np.zeros_like(above), where=wanted & (below > 0))


@kernel
def _add_multiple(base: Lanes, factors: Floats32, added: Lanes, result: Lanes) -> None:
    own = load(factors, 0)
    for row in range(len(base)):
        store(result, row, multiply_add(own, load(added, row), load(base, row)))
