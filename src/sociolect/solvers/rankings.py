"""Features in order of their use for telling classes apart. Classes are numbered from 0."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from sociolect._base.arrays import Floats, Integers

_NEWTON_STEPS = 50


def by_information_gain(rows: Floats, labels: Integers) -> Integers:
    """By the fall in the entropy of the class on learning whether a feature is above its median."""
    above, below = _split_at_median(rows, labels)
    entropy_left = sum(entr(side).sum(axis=0) - entr(side.sum(axis=0)) for side in (above, below))
    return np.argsort(entropy_left, kind="stable")


def by_odds_ratio(rows: Floats, labels: Integers) -> Integers:
    """By the largest, over the classes, of a class's odds of being above the median against the
    other classes' odds. Half an author is added to each cell."""
    above, below = _split_at_median(rows, labels)
    own = (above + 0.5) / (below + 0.5)
    others = (above.sum(axis=0) - above + 0.5) / (below.sum(axis=0) - below + 0.5)
    return np.argsort(-(own / others).max(axis=0), kind="stable")


def by_elimination(rows: Floats, labels: Integers, c: float = 1.0) -> Integers:
    """SVM-RFE (Guyon et al. 2002): drop the feature with the least squared weight in a linear SVM,
    refit, and repeat. With more than two classes, each is set against the rest."""
    classes = np.unique(labels)
    signs = np.where(labels == (classes if len(classes) > 2 else classes[:1])[:, None], 1.0, -1.0)
    kept, dropped = list(range(rows.shape[1])), []
    rows = np.column_stack([rows, np.ones(len(rows))])
    weights = np.zeros((len(signs), rows.shape[1]))
    while len(kept) > 1:
        for own, sign in zip(weights, signs, strict=True):
            _refit_linear_svm(rows, sign, c, own)
        weakest = int((weights[:, :-1] ** 2).sum(axis=0).argmin())
        dropped.append(kept.pop(weakest))
        rows, weights = np.delete(rows, weakest, axis=1), np.delete(weights, weakest, axis=1)
    return np.array([*kept, *reversed(dropped)])


def _split_at_median(rows: Floats, labels: Integers) -> tuple[Floats, Floats]:
    """Classes × features: how many authors are above the median, and how many are not."""
    members = (labels == np.unique(labels)[:, None]).astype(np.float64)
    above = members @ (rows > np.median(rows, axis=0))
    return above, members.sum(axis=1, keepdims=True) - above


def _refit_linear_svm(rows: Floats, signs: Floats, c: float, weights: Floats) -> None:
    """`LinearSVC`'s solution by Newton's method. Unlike `LinearSVC` it starts from the last
    weights, which after the loss of one feature are a step or two away."""

    def loss(weights: Floats, slack: Floats) -> float:
        return weights @ weights / 2 + c * (slack[slack > 0] ** 2).sum()

    slack = 1 - signs * (rows @ weights)
    for _ in range(_NEWTON_STEPS):
        inside = slack > 0
        support = rows[inside]
        curvature = support.T @ support
        curvature.flat[:: len(weights) + 1] += 1 / (2 * c)
        aim: NDArray = np.linalg.solve(curvature, signs[inside] @ support)
        aim_slack = 1 - signs * (rows @ aim)
        if np.array_equal(aim_slack > 0, inside):
            weights[:] = aim
            return
        before = loss(weights, slack)
        for _ in range(_NEWTON_STEPS):
            if loss(aim, aim_slack) < before:
                break
            aim, aim_slack = (aim + weights) / 2, (aim_slack + slack) / 2
        weights[:], slack = aim, aim_slack
