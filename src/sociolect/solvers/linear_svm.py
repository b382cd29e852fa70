"""Linear SVMs on few features, which minimise what `LinearSVC` does with its default settings."""

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats

_MOST_NEWTON_STEPS = 50


def fit_dense_svms(rows: NDArray, signs: Floats, c: float, start: Floats | None = None) -> Floats:
    """For each column of signs, one of weights that ends in the bias.

    Newton's method finds them exactly, and from a good `start` in a step or two.
    """
    rows = np.column_stack([rows, np.ones(len(rows))])
    weights = np.zeros((rows.shape[1], signs.shape[1])) if start is None else start.copy()
    for problem, own in enumerate(signs.T):
        weights[:, problem] = _newton(rows, own, weights[:, problem], c)
    return weights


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
