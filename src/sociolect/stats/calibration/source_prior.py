"""The prior on the weights of sources in a blend. benchmarks/sources.py measures its effect.

The model's own columns are alike, so their weights are too. A source may deserve most of the weight
or none: it gets a weight of its own, with a spike at zero.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from sociolect._base.arrays import Floats, Mask
from sociolect.stats.calibration.newton import Derivatives, Loss, minimise

# Deviations of a weight and of its step from one knot to the next, for log odds.
_WEIGHT, _STEP = 0.6, 0.3
# The log odds against a source being of any use.
_DOUBT = 1.5
# This power of their total keeps a source from displacing the own columns by chance.
_OWN_POWER = 1.5


def source_precision(knots: int) -> Floats:
    """Of one column's weights."""
    steps = np.diff(np.eye(knots), axis=0)
    return np.eye(knots) / knots / _WEIGHT**2 + steps.T @ steps / _STEP**2


def minimise_with_sources(
    loss: Loss,
    derivatives: Derivatives,
    penalty: Floats,
    start: Floats,
    own: Mask,
    sources: Sequence[Mask],
) -> Floats:
    """Fit, shrink each source by the probability that it is of use, and fit again.

    The masks pick the parameters that are the weights of the own columns and of each source.
    """

    def whole_loss(at: Floats) -> float:
        total = at[own].sum()
        return loss(at) - _OWN_POWER * np.log(total) if total > 0 else np.inf

    def whole_derivatives(at: Floats) -> tuple[Floats, Floats]:
        (slope, curvature), lift = derivatives(at), own / at[own].sum()
        return slope - _OWN_POWER * lift, curvature + _OWN_POWER * np.outer(lift, lift)

    first = minimise(whole_loss, whole_derivatives, penalty, start)
    covariance = np.linalg.inv(whole_derivatives(first)[1] + penalty)
    for source in filter(np.any, sources):
        variance = source @ covariance @ source
        is_useful = expit(first[source].sum() ** 2 / variance / 2 - _DOUBT)
        penalty = penalty + np.outer(source, source) * (1 / is_useful - 1) / variance
    return minimise(whole_loss, whole_derivatives, penalty, start)
