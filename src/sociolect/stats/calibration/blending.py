"""A blend of score columns whose weights change with the length of the text.

Weights are fitted at a few lengths, the knots, and interpolated between them. They cannot be
negative: held-out scores run against shuffled labels, and a free blend would learn from that.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from sociolect._base.arrays import Floats

_KNOT_SPACING = np.log(5)
_MOST_KNOTS = 5
# Evidence is expected to fall as this power of the length, also below the shortest texts seen.
_FADING = 0.3

# Prior standard deviations, for scores of unit spread. They matter with few authors: the blend
# then stays near equal weights, alike at all lengths, and modest.
_TOTAL_WEIGHT, _COLUMN_DEVIATION, _TOTAL_STEP, _COLUMN_STEP, _OFFSET = 2.0, 0.25, 0.6, 0.2, 0.15
# The likeliest total weight can be zero where its posterior mean is not. This power of the total
# in the prior keeps it near that mean, so that the text still breaks ties between classes.
_GAMMA_PRIOR_POWER = 0.5
# The likeliest blend is overconfident where authors are few: it counts for n / (n + this).
_SHRINKAGE_AUTHORS = 5
# For a standardised number the best total weight is a correlation, which is below 1.
_NUMBER_SCALE = 0.2


def choose_knots(sizes: NDArray, usual_size: float) -> Floats:
    """Log lengths from the shortest texts up to the usual one."""
    top = np.log(usual_size)
    bottom = min(top, np.log(np.quantile(sizes, 0.05)))
    count = min(_MOST_KNOTS, 1 + round((top - bottom) / _KNOT_SPACING))
    return np.linspace(top, bottom, count)[::-1]


def knot_shares(knots: Floats, sizes: NDArray) -> Floats:
    """How much each text (row) belongs to each knot (column)."""
    lengths = np.log(np.maximum(sizes, 1))
    return np.column_stack([np.interp(lengths, knots, peak) for peak in np.eye(len(knots))])


@dataclass(frozen=True)
class Blend:
    knots: Floats
    weights: Floats  # knots × columns
    offsets: Floats  # knots × outputs
    shift: Floats  # outputs; not zero only after adapting to another corpus
    fading: float = _FADING

    def at(self, sizes: NDArray) -> tuple[Floats, Floats]:
        """The columns' weights and the outputs' offsets for texts of these lengths."""
        shares = _faded_shares(self.knots, sizes, self.fading)
        return shares @ self.weights, shares @ self.offsets + self.shift

    def apply(self, scores: NDArray, sizes: NDArray) -> Floats:
        weights, offsets = self.at(sizes)
        return np.einsum("nkv,nv->nk", scores, weights) + offsets


def blend_classes(
    scores: NDArray,
    sizes: NDArray,
    knots: Floats,
    classes: NDArray,
    log_prior: Floats,
    authors: float,
) -> Blend:
    """The blend that, added to the log prior, best gives the log odds of the classes."""
    design = _Design(scores - scores.mean(axis=1, keepdims=True), sizes, knots)
    rows, (count, outputs, width) = np.arange(len(classes)), design.columns.shape
    shares = design.shares

    is_weight = np.arange(width + len(knots) * outputs) < width

    def log_probabilities(parameters: Floats) -> Floats:
        return log_softmax(design.apply(parameters) + log_prior, axis=1)

    def loss(parameters: Floats) -> float:
        if (total := parameters[:width].sum()) <= 0:
            return np.inf
        return -log_probabilities(parameters)[rows, classes].sum() - _GAMMA_PRIOR_POWER * np.log(
            total
        )

    def derivatives(parameters: Floats) -> tuple[Floats, Floats]:
        chances = np.exp(log_probabilities(parameters))
        errors = chances.copy()
        errors[rows, classes] -= 1
        centred = design.columns - chances[:, None, :] @ design.columns
        weighted = centred * chances[..., None]
        by_knot = (shares[:, :, None] * chances[:, None, :]).reshape(count, -1)
        same_output = np.kron(np.ones((len(knots), len(knots))), np.eye(outputs))
        offsets = np.repeat(shares.T @ by_knot, outputs, axis=0) * same_output - by_knot.T @ by_knot
        mixed = (shares.T @ weighted.reshape(count, -1)).reshape(-1, width)
        weights = weighted.reshape(-1, width).T @ centred.reshape(-1, width)
        lift = is_weight / parameters[:width].sum()
        curvature = np.block(
            [[weights, mixed.T], [mixed, offsets]]
        ) + _GAMMA_PRIOR_POWER * np.outer(lift, lift)
        return design.gradient(errors) - _GAMMA_PRIOR_POWER * lift, curvature

    # Unequal classes need offsets, since the scores are centred on all authors together.
    blend = design.fit(loss, derivatives, 1.0, _OFFSET + log_prior.std())
    trust = authors / (authors + _SHRINKAGE_AUTHORS)
    return replace(blend, weights=trust * blend.weights, offsets=trust * blend.offsets)


def blend_numbers(scores: NDArray, sizes: NDArray, knots: Floats, values: Floats) -> Blend:
    """The blend that best gives the values, which should have mean 0 and deviation 1."""
    design = _Design(scores, sizes, knots)
    inputs = np.hstack([design.columns[:, 0], design.shares])
    curvature = inputs.T @ inputs
    return design.fit(
        lambda at: np.square(inputs @ at - values).sum() / 2,
        lambda at: (curvature @ at - values @ inputs, curvature),
        _NUMBER_SCALE,
        _OFFSET,
    )


def _faded_shares(knots: Floats, sizes: NDArray, fading: float = _FADING) -> Floats:
    shortfall = np.minimum(np.log(np.maximum(sizes, 1)) - knots[-1], 0)
    return knot_shares(knots, sizes) * np.exp(fading * shortfall)[:, None]


class _Design:
    """Scores standardised at each knot. Parameters are the weights and then the offsets, flat."""

    def __init__(self, scores: NDArray, sizes: NDArray, knots: Floats) -> None:
        self.knots, self.shares = knots, _faded_shares(knots, sizes)
        # A trace of every text keeps a knot with no text near it defined.
        near = knot_shares(knots, sizes) + 1e-3 / len(sizes)
        near /= near.sum(axis=0)
        scores = scores.astype(np.float64)
        self.centres = np.tensordot(near, scores, (0, 0))
        squares = np.tensordot(near, scores**2, (0, 0)).mean(axis=1)
        variances = squares - (self.centres**2).mean(axis=1)
        varies = variances > 1e-12 * squares
        self.scales = varies / np.sqrt(np.where(varies, variances, 1))
        columns = scores[:, :, None, :] - self.centres.transpose(1, 0, 2)
        columns *= (self.shares[:, :, None] * self.scales)[:, None]
        self.columns = columns.reshape(*scores.shape[:2], -1)

    def apply(self, parameters: Floats) -> Floats:
        count, _, width = self.columns.shape
        blended = (self.columns.reshape(-1, width) @ parameters[:width]).reshape(count, -1)
        return blended + self.shares @ parameters[width:].reshape(len(self.knots), -1)

    def gradient(self, errors: Floats) -> Floats:
        return np.append(np.tensordot(errors, self.columns, 2), self.shares.T @ errors)

    def fit(
        self,
        loss: Callable[[Floats], float],
        derivatives: Callable[[Floats], tuple[Floats, Floats]],
        weight_scale: float,
        offset_scale: float,
    ) -> Blend:
        knots, outputs, columns = self.centres.shape
        penalty = np.eye(knots * (columns + outputs)) / offset_scale**2
        penalty[: knots * columns, : knots * columns] = (
            _weight_precision(knots, columns) / weight_scale**2
        )
        start = np.where(np.arange(len(penalty)) < knots * columns, weight_scale / columns, 0)
        best = _minimise(loss, derivatives, penalty, start)
        weights = best[: knots * columns].reshape(knots, columns) * self.scales
        offsets = best[knots * columns :].reshape(knots, outputs)
        offsets = offsets - np.einsum("jkv,jv->jk", self.centres, weights)
        return Blend(self.knots, weights, offsets, np.zeros(outputs))


def _weight_precision(knots: int, columns: int) -> Floats:
    total = np.ones((columns, columns))
    deviation = np.eye(columns) - total / columns
    steps = np.diff(np.eye(knots), axis=0)
    level = total / _TOTAL_WEIGHT**2 + deviation / _COLUMN_DEVIATION**2
    change = total / _TOTAL_STEP**2 + deviation / _COLUMN_STEP**2
    return np.kron(np.eye(knots) / knots, level) + np.kron(steps.T @ steps, change)


def _minimise(
    loss: Callable[[Floats], float],
    derivatives: Callable[[Floats], tuple[Floats, Floats]],
    penalty: Floats,
    start: Floats,
) -> Floats:
    """Newton's method on a penalised loss. Parameters that start above zero never go below it."""
    point, bounded = start, start > 0
    value = loss(point) + point @ penalty @ point / 2
    for _ in range(50):
        slope, curvature = derivatives(point)
        step = _bounded_step(slope + penalty @ point, curvature + penalty, point, bounded)
        for shrink in 0.5 ** np.arange(20):
            trial = point + shrink * step
            trial_value = loss(trial) + trial @ penalty @ trial / 2
            if trial_value <= value:
                break
        gain, point, value = value - trial_value, trial, trial_value
        if gain < 0.05:  # in log likelihood; the next step would gain about its square
            break
    return point


def _bounded_step(slope: Floats, curvature: Floats, point: Floats, bounded: NDArray) -> Floats:
    """The step to the bottom of the local parabola within the bounds, by swapping active sets."""
    pinned = bounded & (point <= 0) & (slope > 0)
    for _ in range(30):
        step, free = np.where(pinned, -point, 0.0), ~pinned
        pull = (slope + curvature @ step)[free]
        step[free] = -np.linalg.solve(curvature[np.ix_(free, free)], pull)
        wanted = bounded & np.where(pinned, slope + curvature @ step > 0, point + step < 0)
        if np.array_equal(wanted, pinned):
            break
        pinned = wanted
    return np.where(bounded, np.maximum(step, -point), step)
