"""Newton's method with bounds, for the few dozen parameters of a blend."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats

Loss = Callable[[Floats], float]
Derivatives = Callable[[Floats], tuple[Floats, Floats]]  # the gradient and the Hessian


def minimise(
    loss: Loss,
    derivatives: Derivatives,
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
