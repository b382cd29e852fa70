"""What a blend expects of its weights, which matters with few authors.

The model's own columns stay near their usual shares, alike at all lengths, and modest. A source may
deserve most of the weight or none: it gets a weight of its own, with a spike at zero.
benchmarks/accuracy.py and benchmarks/sources.py measure the effect.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from sociolect._base.arrays import Floats, Mask
from sociolect.stats.calibration.newton import Derivatives, Loss

# Standard deviations, for log odds and scores of unit spread. A step is from one knot to the next.
_TOTAL_WEIGHT, _COLUMN_DEVIATION, _TOTAL_STEP, _COLUMN_STEP = 2.0, 0.25, 0.6, 0.2
_SOURCE_WEIGHT, _SOURCE_STEP = 0.6, 0.3
# The prior belief that a source adds nothing.
_LOG_ODDS_OF_NO_USE = 1.5


def own_precision(knots: int, usual: Floats, width: float) -> Floats:
    """Of the own columns' weights. `width` scales how far they may stray from the `usual` ones."""
    total = np.ones((len(usual), len(usual)))
    surplus = (np.eye(len(usual)) - usual[:, None] / usual.sum()) / width
    deviation = surplus.T @ surplus
    level = total / _TOTAL_WEIGHT**2 + deviation / _COLUMN_DEVIATION**2
    change = total / _TOTAL_STEP**2 + deviation / _COLUMN_STEP**2
    return np.kron(np.eye(knots) / knots, level) + np.kron(_steps(knots), change)


def source_precision(knots: int) -> Floats:
    """Of the weights of one of a source's columns."""
    return np.eye(knots) / knots / _SOURCE_WEIGHT**2 + _steps(knots) / _SOURCE_STEP**2


def offset_precision(knots: int, width: float) -> Floats:
    """Of one output's offsets. Were their steps wide, a text's length would drown weak evidence."""
    return np.ones((knots, knots)) / knots**2 + _steps(knots) / width**2


def _steps(knots: int) -> Floats:
    steps = np.diff(np.eye(knots), axis=0)
    return steps.T @ steps


def kept_above_zero(
    loss: Loss, derivatives: Derivatives, totals: Mask, power: float
) -> tuple[Loss, Derivatives]:
    """With a gamma prior on the sums of the parameters that each row of `totals` picks.

    The likeliest total weight can be zero where its posterior mean is not. This power of it, shared
    among the rows, keeps it near that mean, so that the text still ranks the authors.
    """
    share = power / len(totals)

    def whole_loss(at: Floats) -> float:
        sums = totals @ at
        return loss(at) - share * np.log(sums).sum() if sums.min() > 0 else np.inf

    def whole_derivatives(at: Floats) -> tuple[Floats, Floats]:
        (slope, curvature), lifts = derivatives(at), totals / (totals @ at)[:, None]
        return slope - share * lifts.sum(axis=0), curvature + share * lifts.T @ lifts

    return whole_loss, whole_derivatives


def source_shrinkage(point: Floats, curvature: Floats, sources: Sequence[Mask]) -> Floats:
    """A further precision, which shrinks each source by the probability that it is of use.

    `point` and `curvature` are those of a fit without it, and the masks pick each one's weights.
    """
    covariance, precision = np.linalg.inv(curvature), np.zeros_like(curvature)
    for source in filter(np.any, sources):
        variance = source @ covariance @ source
        is_useful = scipy.special.expit(
            point[source].sum() ** 2 / variance / 2 - _LOG_ODDS_OF_NO_USE
        )
        precision += np.outer(source, source) * (1 / is_useful - 1) / variance
    return precision
