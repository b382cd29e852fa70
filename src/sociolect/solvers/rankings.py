"""Features in order of their use for telling classes apart. Classes are numbered from 0."""

import numpy as np
from scipy.special import entr

from sociolect._base.arrays import Floats, Integers, one_hot
from sociolect.solvers.linear_svm import fit_dense_svms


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
    signs = 2 * _members(labels) - 1
    signs = signs if signs.shape[1] > 2 else signs[:, :1]
    kept, dropped, weights = list(range(rows.shape[1])), [], None
    while len(kept) > 1:
        weights = fit_dense_svms(rows[:, kept], signs, c, weights)
        weakest = int((weights[:-1] ** 2).sum(axis=1).argmin())
        dropped.append(kept.pop(weakest))
        weights = np.delete(weights, weakest, axis=0)
    return np.array([*kept, *reversed(dropped)])


def _split_at_median(rows: Floats, labels: Integers) -> tuple[Floats, Floats]:
    """Classes × features: how many authors are above the median, and how many are not."""
    members = _members(labels).T
    above = members @ (rows > np.median(rows, axis=0))
    return above, members.sum(axis=1, keepdims=True) - above


def _members(labels: Integers) -> Floats:
    """A column for each class that has authors."""
    return one_hot(labels, labels.max() + 1)[:, np.unique(labels)]
