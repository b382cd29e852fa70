"""Measures as functions of the means of per-author quantities, so that they can be resampled.

`true` and `said` have a row per author and a column per class.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect.stats.intervals import Bootstrap, Interval, Statistic, percentile_interval

CONFIDENCE_BINS = 10


class MeasureFormula(NamedTuple):
    """A row of NaN in `quantities` is an author who does not count.

    Attributes:
        information: For a mean over classes from 0 to 1, the most observations that it is worth.
        unseen_variance: What resampling misses, as a class of few authors shows too little spread.
    """

    quantities: Floats
    statistic: Statistic | None = None
    baseline: float = np.nan
    is_proportion: bool = False
    bounds: tuple[float, float] = (0, np.inf)
    information: float | None = None
    unseen_variance: float = 0.0

    @property
    def authors(self) -> int:
        first = self.quantities.reshape(len(self.quantities), -1)[:, 0]
        return int(np.count_nonzero(~np.isnan(first)))

    def interval(self, bootstrap: Bootstrap) -> Interval:
        if self.is_proportion:
            return bootstrap.proportion(self.quantities)
        if self.information is not None:
            return bootstrap.like_a_proportion(self.draws(bootstrap), self.information)
        return percentile_interval(np.clip(self.draws(bootstrap), *self.bounds))

    def draws(self, bootstrap: Bootstrap) -> Floats:
        return bootstrap.draws(self.quantities, self.statistic)

    def minus(self, other: "MeasureFormula", bootstrap: Bootstrap) -> Floats:
        """The draws of the difference from the same measure of other answers for these authors."""
        draws = self.draws(bootstrap) - other.draws(bootstrap)
        unseen, defined = self.unseen_variance + other.unseen_variance, draws[np.isfinite(draws)]
        if unseen and len(defined) and defined.var():
            draws[1:] = draws[0] + (draws[1:] - draws[0]) * np.sqrt(1 + unseen / defined.var())
        return draws


def proportion(hits: Mask, among: Mask | bool = True, baseline: float = np.nan) -> MeasureFormula:
    return MeasureFormula(np.where(among, hits, np.nan), None, baseline, is_proportion=True)


def joint_accuracy(hits: Sequence[Floats], baseline: float = np.nan) -> MeasureFormula:
    return MeasureFormula(np.prod(hits, axis=0), None, baseline, is_proportion=True)


def macro_f1(true: Mask, said: Mask) -> MeasureFormula:
    shares = true.mean(axis=0)
    of_majority = 2 * shares.max() / (1 + shares.max()) / np.count_nonzero(shares)
    quantities = np.hstack([2.0 * (true & said), 1.0 * true + said])
    return MeasureFormula(quantities, _mean_ratio, of_majority, information=_balanced_size(true))


def auc(true: Mask, probabilities: Floats, folds: Integers) -> MeasureFormula:
    """The mean over classes of the area under the ROC curve of each against the rest.

    Only authors of one fold are compared. A fold's model leans away from the classes that it
    tests most, so pooled folds score well below 0.5 on labels that are noise.
    """
    counts = [
        ranked_pairs(*columns, folds) for columns in zip(true.T, probabilities.T, strict=True)
    ]
    right, pairs = np.transpose(counts, (1, 2, 0))
    if not pairs.any():
        return MeasureFormula(np.full(len(true), np.nan))
    areas = right.sum(axis=0) / np.maximum(pairs.sum(axis=0), 1)
    # A pair has two authors, so each moves the area twice as far as an own observation would.
    quantities = np.hstack([2 * right - areas * pairs, pairs])
    # With more classes, each area has more authors on its other side.
    gain = (2 - 2 / np.count_nonzero(pairs.any(axis=0))) ** 2
    information = gain * _balanced_size(true & (pairs > 0))
    # That of one more author in each class, ranked at random. Two classes have the same area.
    sizes = (true & (pairs > 0)).sum(axis=0)[pairs.any(axis=0)]
    unseen = (1 / 12 / sizes**2).sum() / (len(sizes) ** 2 if len(sizes) > 2 else 1)
    return MeasureFormula(
        quantities, _mean_ratio, 0.5, information=information, unseen_variance=unseen
    )


def calibration_error(hits: Floats, confidence: Floats) -> MeasureFormula:
    """Its baseline is the error that true probabilities show by chance on this many authors."""
    in_bin = confidence_bins(confidence)[:, None] == np.arange(CONFIDENCE_BINS)
    by_chance = np.sqrt(2 / np.pi * (confidence * (1 - confidence)) @ in_bin).sum() / len(hits)

    def statistic(gaps: Floats) -> Floats:
        # Noise only adds to absolute gaps, so resampled errors would never reach the true one.
        # A draw is moved by as much as its noise could have added or hidden.
        noise = gaps - gaps[0]
        return np.abs(gaps[0]).sum() + np.sign(noise.sum(axis=1)) * np.abs(noise).sum(axis=1)

    return MeasureFormula(
        in_bin * (hits - confidence)[:, None], statistic, by_chance, bounds=(0, 1)
    )


def confidence_bins(confidence: Floats) -> Integers:
    """The tenth in which each author's confidence lies."""
    confidence = np.nan_to_num(confidence)
    return np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)


def cllr(true: Mask, evidence: Floats) -> MeasureFormula:
    missed = (np.log2(1 + 10**-evidence) * true).sum(axis=1)
    misled = (np.log2(1 + 10**evidence) * ~true).sum(axis=1) / (true.shape[1] - 1)
    return MeasureFormula(
        np.hstack([true * ((missed + misled) / 2)[:, None], true]), _mean_ratio, 1.0
    )


def rmse(errors: Floats, baseline: float = np.nan) -> MeasureFormula:
    return MeasureFormula(errors**2, lambda means: np.sqrt(means[:, 0]), baseline)


def mae(truth: Floats, estimate: Floats) -> MeasureFormula:
    return MeasureFormula(np.abs(estimate - truth), None, np.abs(truth - np.median(truth)).mean())


def r_squared(truth: Floats, estimate: Floats, guess: Floats) -> MeasureFormula:
    if not np.ptp(truth):
        return MeasureFormula(np.full(len(truth), np.nan))
    centred = truth - truth.mean()
    return MeasureFormula(
        np.column_stack([(estimate - truth) ** 2, centred, centred**2]),
        lambda means: 1 - means[:, 0] / (means[:, 2] - means[:, 1] ** 2),
        1 - np.mean((guess - truth) ** 2) / truth.var(),
        bounds=(-np.inf, 1),
    )


def correlation(truth: Floats, estimate: Floats, guess: Floats) -> MeasureFormula:
    x, y = estimate - estimate.mean(), truth - truth.mean()
    # Each fold's training mean runs against its test authors, so chance is below zero.
    chance = np.corrcoef(guess, truth)[0, 1] if np.ptp(guess) and np.ptp(truth) else 0.0

    def statistic(means: Floats) -> Floats:
        x, y, xx, yy, xy = means.T
        return np.clip((xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y)), -1, 1)

    return MeasureFormula(
        np.column_stack([x, y, x * x, y * y, x * y]), statistic, chance, bounds=(-1, 1)
    )


def ranked_pairs(inside: Mask, scores: Floats, folds: Integers) -> Floats:
    """Of each author's pairs with the other side of the fold: those in the right order, and all."""
    ranks = np.unique(scores, return_inverse=True)[1]
    ranks = np.unique(folds * len(scores) + ranks, return_inverse=True)[1]
    counts = np.zeros((2, len(scores)))
    for side, is_higher in (inside, True), (~inside, False):
        at_rank, in_fold = (np.bincount(one, ~side) for one in (ranks, folds))
        in_earlier_folds, pairs = (in_fold.cumsum() - in_fold)[folds[side]], in_fold[folds[side]]
        lower = (at_rank.cumsum() - at_rank / 2)[ranks[side]] - in_earlier_folds  # Ties count half.
        counts[:, side] = lower if is_higher else pairs - lower, pairs
    return counts


def _balanced_size(true: Mask) -> float:
    """How many authors in equal classes would tell as much about a mean over the classes."""
    sizes = true.sum(axis=0)[true.any(axis=0)]
    return len(sizes) ** 2 / (1 / sizes).sum()


def _mean_ratio(means: Floats) -> Floats:
    """The first half of the columns over the second, averaged over the classes that occur."""
    above, below = np.hsplit(means, 2)
    return np.where(below > 0, above / below, 0).sum(axis=1) / (below > 0).sum(axis=1)
