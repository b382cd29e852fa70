"""Soft voting in two levels: over the views of a genre, then over the genres."""

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect.corpus import Target


def voting_genres(target: Target, genres: Integers, count: int) -> Mask:
    """The genres whose labels vary; failing any, those with labels; failing any, all."""
    labels = [target.values[target.known & (genres == genre)] for genre in range(count)]
    variety = np.array([min(2, len(np.unique(values))) for values in labels])
    return variety == variety.max()


def uniform_weights(voting: Mask, views: int) -> Floats:
    return np.outer(voting / voting.sum(), np.full(views, 1 / views))


def validated_weights(opinions: NDArray, target: Target, genres: Integers, voting: Mask) -> Floats:
    """Weights from held-out opinions.

    A view counts by its skill in its own genre, and a genre by its mean skill in all genres.
    """
    members = {g: target.known & (genres == g) for g in np.flatnonzero(voting).tolist()}
    weights, genre_skills = np.zeros(opinions.shape[2:]), []
    for genre, own in members.items():
        views = np.moveaxis(opinions[own, :, genre], -1, 0)
        weights[genre] = _shares([_skill(view, target.take(own)) for view in views])
        votes = opinions[:, :, genre] @ weights[genre]
        genre_skills.append(np.mean([_skill(votes[m], target.take(m)) for m in members.values()]))
    weights[voting] *= _shares(genre_skills)[:, None]
    return weights


def _skill(opinions: NDArray, target: Target) -> float:
    """The share of the errors of the majority class, or of the mean, that these opinions avoid."""
    truth = target.values
    if len(np.unique(truth)) < 2:
        return 0.0
    if target.is_numeric:
        error, baseline = np.mean((opinions[:, 0] - truth) ** 2), truth.var()
    else:
        error = np.mean(opinions.argmax(axis=1) != truth)
        baseline = 1 - np.bincount(truth.astype(int)).max() / len(truth)
    return max(0.0, float(1 - error / baseline))


def _shares(skills: list) -> Floats:
    """In proportion to skill, and equal where nobody has any."""
    amounts = np.array(skills) if any(skills) else np.ones(len(skills))
    return amounts / amounts.sum()
