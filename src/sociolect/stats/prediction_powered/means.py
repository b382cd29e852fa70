"""Class shares and means among a given set of authors: regressions on a constant."""

from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect.corpus import Target
from sociolect.stats.intervals import wilson
from sociolect.stats.prediction_powered.estimator import Estimates, Imputed, Sampling, infer
from sociolect.stats.prediction_powered.glm import Chunk
from sociolect.stats.prediction_powered.imputation import Imputation, ImputedClass

# A sample understates its population's skewness. From benchmarks/shares.py.
_SKEWNESS_FACTOR = 1.5


class Means(NamedTuple):
    """Rows are the classes, or the one number. An interval is the value, low and high."""

    intervals: Floats
    labels_only: Floats
    labels: int
    effective_labels: Floats
    estimates: Estimates
    labels_only_estimates: Estimates


def means(target: Target, imputation: Imputation, sampling: Sampling, authors: Integers) -> Means:
    """Among the authors at some ascending positions, of whom at least two groups are labelled."""
    sampling = sampling.take(authors)
    truth = target.take(authors[sampling.labelled]).columns()
    if isinstance(imputation, ImputedClass):
        expected = imputation.probabilities[authors]
    else:
        expected = imputation.means[authors, None]
    found = []
    for labels, stand_ins in zip(truth.T, expected.T, strict=True):
        everyone = _on_a_constant(stand_ins)
        imputed = Imputed([everyone], everyone.take(sampling.labelled), 0 * sampling.weights)
        inference = infer(_on_a_constant(labels), imputed, sampling, False, is_finite=True)
        assert inference is not None
        found.append(inference)
    powered = _joined([one.powered for one in found])
    alone = _joined([one.labels_only for one in found])
    # The intervals below allow for the labels' own tails, so only those that the model adds count.
    freedom = np.concatenate([one.design_freedom for one in found])
    added = np.maximum(1 / powered.degrees_of_freedom - 1 / alone.degrees_of_freedom, 0)
    powered = powered._replace(degrees_of_freedom=1 / (1 / freedom + added))
    alone = alone._replace(degrees_of_freedom=freedom)
    if target.is_numeric:
        intervals, plain = _of_a_number(powered), _of_a_number(alone)
    else:
        seen = (truth.min(axis=0) == 0) & (truth.max(axis=0) == 1)
        intervals, plain = (_of_classes(one, seen, sampling) for one in (powered, alone))
    effective = np.concatenate([one.effective_labels for one in found])
    return Means(intervals, plain, len(truth), effective, powered, alone)


def _on_a_constant(values: Floats) -> Chunk:
    return Chunk.certain(np.ones((len(values), 1)), values)


def _joined(parts: list[Estimates]) -> Estimates:
    *tables, groups = zip(*parts, strict=True)
    values, variances, freedom, influences = map(np.hstack, tables)
    return Estimates(values, variances, freedom, influences, groups[0])


def _of_classes(estimates: Estimates, seen: Mask, sampling: Sampling) -> Floats:
    """Wilson's interval, for the number of plain labels that would be as precise."""
    shares = np.maximum(estimates.values, 0) / np.maximum(estimates.values, 0).sum()
    spread = shares * (1 - shares)
    seen = seen & (spread > 0)
    weights = sampling.weights / sampling.weights.sum()
    by_design = max(np.square(weights).sum() - 1 / len(sampling.groups), 0)
    per_label = np.where(seen, estimates.variances / np.where(seen, spread, 1), by_design)
    return np.column_stack([shares, *wilson(shares, per_label, estimates.critical_values)])


def _of_a_number(estimates: Estimates) -> Floats:
    """Student's interval, stretched towards a long tail by Hall's (1992) cubic transformation.

    A sample that misses the long tail has both a low mean and a low variance.
    """
    errors, reach = estimates.influences[:, 0], estimates.critical_values * [1, -1]
    squares = np.square(errors).sum()
    skewness = _SKEWNESS_FACTOR * (errors**3).sum() / squares**1.5 if squares else 0
    low, high = reach
    if abs(skewness) > 1e-6:
        low, high = (np.cbrt(1 + skewness * (reach - skewness / 6)) - 1) * 3 / skewness
    steps = np.array([[0, max(low, reach[0]), min(high, reach[1])]])
    return estimates.values - np.sqrt(estimates.variances) * steps


def difference(first: Means, second: Means) -> Floats:
    """The intervals of the first less the second, from their own (Zou and Donner 2008).

    The two may have authors or groups in common.
    """
    ours, theirs = first.estimates, second.estimates
    _, here, there = np.intersect1d(ours.groups, theirs.groups, return_indices=True)
    covariances = (ours.influences[here] * theirs.influences[there]).sum(axis=0)
    correlations = covariances / (np.sqrt(ours.variances * theirs.variances) + 1e-300)
    # Each end of the one goes with the opposite end of the other.
    one, other = (np.abs(own.intervals[:, 1:] - own.intervals[:, :1]) for own in (first, second))
    other = other[:, ::-1]
    squares = np.square(one) + np.square(other) - 2 * correlations[:, None] * one * other
    values = first.intervals[:, :1] - second.intervals[:, :1]
    return np.hstack([values, values + np.sqrt(np.maximum(squares, 0)) * [-1, 1]])
