"""A blend of score columns whose weights change with the length of the text.

Weights are fitted at a few lengths, the knots, and interpolated between them. They cannot be
negative: held-out scores run against shuffled labels, and a free blend would learn from that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Mask
from sociolect.stats.calibration import priors
from sociolect.stats.calibration.newton import Derivatives, Loss, minimise

_KNOT_SPACING = np.log(5)
_MOST_KNOTS = 5
# Evidence is expected to fall as this power of the length, also below the shortest texts seen.
_FADING = 0.3

# The prior standard deviation of an offset.
_OFFSET = 0.15
# Where the evidence is weak, wide priors let chance pick one column. Among few texts, they are
# therefore narrowed in proportion to the total weight of a first, narrow fit, below this total.
_FEW_TEXTS, _STRONG_TOTAL, _NARROWEST = 3000, 3.0, 0.1
# See `kept_above_zero`. The second keeps a source from displacing the own columns by chance.
_OWN_POWER, _OWN_POWER_BESIDE_SOURCES = 1.0, 2.0
# The likeliest blend is overconfident where authors are few: it counts for n / (n + this).
_SHRINKAGE_AUTHORS = 5
# For a standardised number the best total weight is a correlation, which is below 1.
_NUMBER_SCALE, _NUMBER_SCALE_OF_A_SOURCE = 0.2, 0.4


class Columns(NamedTuple):
    """What is known of the score columns before any are seen.

    Attributes:
        usual: How their weights usually compare. With None, they are equal.
        sources: A mask of those that come from each source, for which `usual` is ignored.
    """

    usual: Floats | None = None
    sources: Sequence[Mask] = ()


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

    def part_of(self, columns: Mask, scores: NDArray, size: float) -> float:
        """The part of the blend's variance that these columns account for, at one length."""
        weighted = (scores - scores.mean(axis=0)) * self.at(np.array([size]))[0]
        whole = weighted.sum(axis=2)
        part = (weighted[..., columns].sum(axis=2) * whole).sum() / (np.square(whole).sum() or 1)
        return float(np.clip(part, 0, 1))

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
    columns: Columns,
) -> Blend:
    """The blend that, added to the log prior, best gives the log odds of the classes."""
    design = _Design(scores - scores.mean(axis=1, keepdims=True), sizes, knots, columns)
    rows, (count, outputs, width) = np.arange(len(classes)), design.columns.shape
    shares = design.shares

    def log_probabilities(parameters: Floats) -> Floats:
        return scipy.special.log_softmax(design.apply(parameters) + log_prior, axis=1)

    def loss(parameters: Floats) -> float:
        return -log_probabilities(parameters)[rows, classes].sum()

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
        return design.gradient(errors), np.block([[weights, mixed.T], [mixed, offsets]])

    # Unequal classes need offsets, since the scores are centred on all authors together.
    blend = design.fit(loss, derivatives, 1.0, _OFFSET + log_prior.std())
    trust = authors / (authors + _SHRINKAGE_AUTHORS)
    return replace(blend, weights=trust * blend.weights, offsets=trust * blend.offsets)


def blend_numbers(
    scores: NDArray, sizes: NDArray, knots: Floats, values: Floats, columns: Columns
) -> Blend:
    """The blend that best gives the values, which should have mean 0 and deviation 1."""
    design = _Design(scores, sizes, knots, columns)
    inputs = np.hstack([design.columns[:, 0], design.shares])
    curvature = inputs.T @ inputs
    return design.fit(
        lambda at: np.square(inputs @ at - values).sum() / 2,
        lambda at: (curvature @ at - values @ inputs, curvature),
        _NUMBER_SCALE,
        _OFFSET,
        _NUMBER_SCALE_OF_A_SOURCE,
    )


def _faded_shares(knots: Floats, sizes: NDArray, fading: float = _FADING) -> Floats:
    shortfall = np.minimum(np.log(np.maximum(sizes, 1)) - knots[-1], 0)
    return knot_shares(knots, sizes) * np.exp(fading * shortfall)[:, None]


class _Design:
    """Scores standardised at each knot. Parameters are the weights and then the offsets, flat."""

    def __init__(self, scores: NDArray, sizes: NDArray, knots: Floats, known: Columns) -> None:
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
        self.is_own = ~np.any([np.zeros(scores.shape[2]), *known.sources], axis=0)
        self.usual = (np.ones(scores.shape[2]) if known.usual is None else known.usual)[self.is_own]
        # Masks of the parameters. A source's column that never varies says nothing of its use.
        offsets = np.zeros(len(knots) * scores.shape[1], np.bool_)
        self.own_at_knots = np.array(
            [np.append(np.outer(at, self.is_own), offsets) for at in np.eye(len(knots), dtype=bool)]
        )
        self.source_weights = [np.append(varies & source, offsets) for source in known.sources]

    def apply(self, parameters: Floats) -> Floats:
        count, _, width = self.columns.shape
        blended = (self.columns.reshape(-1, width) @ parameters[:width]).reshape(count, -1)
        return blended + self.shares @ parameters[width:].reshape(len(self.knots), -1)

    def gradient(self, errors: Floats) -> Floats:
        return np.append(np.tensordot(errors, self.columns, 2), self.shares.T @ errors)

    def fit(
        self,
        loss: Loss,
        derivatives: Derivatives,
        weight_scale: float,
        offset_scale: float,
        source_scale: float = 1.0,
    ) -> Blend:
        knots, outputs, columns = self.centres.shape
        own, count = self.own_at_knots.sum(axis=0) > 0, knots * columns
        power = _OWN_POWER_BESIDE_SOURCES if self.source_weights else _OWN_POWER
        loss, derivatives = priors.kept_above_zero(loss, derivatives, self.own_at_knots, power)
        start = np.where(np.arange(len(own)) < count, weight_scale / columns, 0)

        def precision(width: float) -> Floats:
            table = np.zeros((len(own), len(own)))
            of_source = priors.source_precision(knots) / source_scale**2
            table[:count, :count] = np.kron(of_source, np.diag(~self.is_own))
            of_offsets = priors.offset_precision(knots, width) / offset_scale**2
            table[count:, count:] = np.kron(of_offsets, np.eye(outputs))
            of_own = priors.own_precision(knots, self.usual, width)
            table[np.ix_(own, own)] = of_own / weight_scale**2
            return table

        width = 1.0
        if len(self.columns) < _FEW_TEXTS:
            first = minimise(loss, derivatives, precision(_NARROWEST), start)
            total = self.own_at_knots[-1] @ first / weight_scale
            width = np.clip(total / _STRONG_TOTAL, _NARROWEST, 1)
        penalty = precision(width)
        best = minimise(loss, derivatives, penalty, start)
        if sources := self.source_weights:
            penalty += priors.source_shrinkage(best, derivatives(best)[1] + penalty, sources)
            best = minimise(loss, derivatives, penalty, start)
        weights = best[:count].reshape(knots, columns) * self.scales
        offsets = best[count:].reshape(knots, outputs)
        offsets = offsets - np.einsum("jkv,jv->jk", self.centres, weights)
        return Blend(self.knots, weights, offsets, np.zeros(outputs))
