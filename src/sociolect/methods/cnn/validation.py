"""The authors who judge the epochs, and scores for them that this choice does not flatter."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers, Mask
from sociolect.corpus import Target
from sociolect.stats.folds import assign_folds

# A tenth of a small corpus is too few to calibrate on, so up to a third is taken to get this many.
_WANTED_AUTHORS = 30


def validation_authors(targets: Sequence[Target], groups: Integers, seed: int) -> list[Mask]:
    """For each target, its validation authors: the same ones, unless its labels are too sparse."""
    labelled = np.any([target.known for target in targets], axis=0)
    shared = _one_part(targets, groups, labelled, seed)
    chosen = []
    for target in targets:
        ideal = target.known.sum() / _parts(target.known)
        suits = 0.7 * ideal <= (shared & target.known).sum() <= 1.4 * ideal
        suits |= np.array_equal(target.known, labelled)
        own = shared if suits else _one_part([target], groups, target.known, seed)
        chosen.append(own & target.known)
    return chosen


def _parts(among: Mask) -> int:
    return int(np.clip(among.sum() // _WANTED_AUTHORS, 3, 10))


def _one_part(targets: Sequence[Target], groups: Integers, among: Mask, seed: int) -> Mask:
    """Whole groups, stratified. Nobody if there is only one group, which training needs."""
    chosen, parts = np.zeros_like(among), _parts(among)
    folds = assign_folds([target.take(among) for target in targets], groups[among], parts, seed)
    sizes = np.bincount(folds)
    if len(sizes) > 1:
        chosen[among] = folds == np.abs(sizes - len(folds) / parts).argmin()
    return chosen


def errors(scores: NDArray[np.floating], target: Target) -> tuple[float, float]:
    """The share of wrong classes and the log loss; for a number, the squared error twice."""
    if not len(scores):
        return 0, 0
    if target.is_numeric:
        squared = np.square(scores[:, 0] - target.values).mean()
        return squared, squared
    answers = target.values.astype(int)
    return (scores.argmax(axis=1) != answers).mean(), -scores[range(len(scores)), answers].mean()


def best_epoch(history: Sequence[NDArray] | NDArray, target: Target) -> int:
    """Of epochs × authors × outputs, the most accurate; then the lowest loss; then the latest."""
    return min(reversed(range(len(history))), key=lambda epoch: errors(history[epoch], target))


def unflattered_scores(
    history: NDArray[np.floating],
    owners: Integers,
    target: Target,
    groups: Integers,
    seed: int,
) -> NDArray[np.floating]:
    """Score each half of the validation authors at the epoch that is best for the other half.

    `history` is epochs × texts × outputs. The first texts are the authors, and text r was written
    by author `owners[r]`. Scores spread out as training goes on, so they are brought to the mean
    and spread of the epoch that is kept.
    """
    authors = history[:, : len(groups)]
    means, spreads = authors.mean(axis=1), np.sqrt(authors.var(axis=1).sum(axis=1))
    kept = best_epoch(authors, target)
    halves = assign_folds([target], groups, 2, seed)
    scores = np.empty_like(history[0])
    for half in range(2):
        epoch = best_epoch(authors[:, halves != half], target.take(halves != half))
        texts = halves[owners] == half
        stretch = spreads[kept] / spreads[epoch] if spreads[epoch] > 1e-6 * spreads[kept] else 1
        scores[texts] = means[kept] + stretch * (history[epoch, texts] - means[epoch])
    return scores
