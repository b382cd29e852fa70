"""What each author's label may be, given a model's prediction and the other columns.

The labelled authors recalibrate the predictions. No interval's truth rests on this, only its width.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from sociolect._base.arrays import Floats, Integers, one_hot, softmax
from sociolect.corpus import Target
from sociolect.stats.calibration.newton import minimise
from sociolect.stats.prediction_powered.estimator import Sampling

# Prior standard deviations, in log odds or in deviations of a number: of all the covariates' joint
# effect, of the standardised prediction's, and of an intercept.
_COVARIATES, _PREDICTION, _INTERCEPT = 0.7, 3.0, 3.0
_LEAST_PROBABILITY = 1e-4
# In deviations of a covariate. Further out, too few labelled authors can check an imputation.
_FARTHEST = 2.5


@dataclass(frozen=True)
class ImputedClass:
    probabilities: Floats  # authors × classes


@dataclass(frozen=True)
class ImputedNumber:
    means: Floats
    deviation: float
    limits: tuple[float, float]


Imputation = ImputedClass | ImputedNumber


def impute(
    target: Target, predictions: NDArray, sampling: Sampling, covariates: Floats | None = None
) -> Imputation:
    """`predictions` has a column per class, or one for a number, and NaN where there is none."""
    if target.classes:
        predictions = np.log(np.maximum(predictions, _LEAST_PROBABILITY))
    scores = _centred(predictions)
    if target.classes:
        scores -= scores.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.square(scores).sum(axis=1).mean())
    scores *= 1 / spread if spread > 1e-9 else 0
    columns, penalties = _inputs(scores[:, :0] if covariates is None else covariates)
    fit = _fit_class if target.classes else _fit_number
    return fit(target.values[sampling.labelled], scores, columns, penalties, sampling)


def covariate_leverages(covariates: Floats, sampling: Sampling) -> Floats:
    """Those of the labelled authors in the imputation of a number, which bound those of a class."""
    columns, penalties = _inputs(covariates)
    own, weights = columns[sampling.labelled, 1:], sampling.weights / sampling.weights.mean()
    information = (own.T * weights) @ own + np.diag(penalties[1:])
    return weights * (own * np.linalg.solve(information, own.T).T).sum(axis=1)


def _inputs(covariates: Floats) -> tuple[Floats, Floats]:
    """A constant and the standardised covariates, with the precision of each one's prior."""
    centred, count = _centred(covariates), covariates.shape[1]
    standardised = np.clip(centred / (centred.std(axis=0) + 1e-300), -_FARTHEST, _FARTHEST)
    columns = np.hstack([np.ones((len(centred), 1)), standardised])
    return columns, np.array([_INTERCEPT**-2, *[count / _COVARIATES**2] * count])


def _centred(table: NDArray) -> Floats:
    known = ~np.isnan(table)
    filled = np.where(known, table, 0).astype(np.float64)
    return (filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known


def _fit_class(
    labels: Floats, scores: Floats, columns: Floats, penalties: Floats, sampling: Sampling
) -> ImputedClass:
    """A multinomial logit with one slope for the scores, which cannot be negative."""
    classes, weights = scores.shape[1], sampling.weights / sampling.weights.mean()
    own_scores, own = scores[sampling.labelled], columns[sampling.labelled]
    members = one_hot(labels, classes)

    def logits(at: Floats, scores: Floats, columns: Floats) -> Floats:
        return at[0] * scores + columns @ at[1:].reshape(classes, -1).T

    def loss(at: Floats) -> float:
        return -weights @ (log_softmax(logits(at, own_scores, own), axis=1) * members).sum(axis=1)

    def derivatives(at: Floats) -> tuple[Floats, Floats]:
        chances = softmax(logits(at, own_scores, own))
        errors, weighted = (chances - members) * weights[:, None], chances * weights[:, None]
        centred = own_scores - (chances * own_scores).sum(axis=1, keepdims=True)
        expected = (chances[:, :, None] * own[:, None]).reshape(len(own), -1)
        curvature = np.empty((len(at), len(at)))
        curvature[0, 0] = (weighted * np.square(centred)).sum()
        curvature[0, 1:] = curvature[1:, 0] = ((weighted * centred).T @ own).ravel()
        curvature[1:, 1:] = -(expected.T * weights) @ expected
        for label, part in enumerate(np.arange(1, len(at)).reshape(classes, -1)):
            curvature[np.ix_(part, part)] += (own.T * weighted[:, label]) @ own
        return np.append((errors * own_scores).sum(), errors.T @ own), curvature

    # Log odds are the difference of two classes' parameters, each with half of the variance.
    penalty = np.diag(np.append(_PREDICTION**-2, np.tile(2 * penalties, classes)))
    best = minimise(loss, derivatives, penalty, 0.5 * np.eye(len(penalty))[0])
    return ImputedClass(softmax(logits(best, scores, columns)))


def _fit_number(
    labels: Floats, scores: Floats, columns: Floats, penalties: Floats, sampling: Sampling
) -> ImputedNumber:
    """A ridge regression whose slope for the scores cannot be negative."""
    weights = sampling.weights / sampling.weights.mean()
    mean, deviation = weights @ labels / len(labels), labels.std() or 1.0
    values, inputs = (labels - mean) / deviation, np.hstack([scores, columns])
    own = inputs[sampling.labelled]
    curvature, pull = (own.T * weights) @ own, (weights * values) @ own
    penalty = np.diag(np.append(_PREDICTION**-2, penalties))
    best = minimise(
        lambda at: weights @ np.square(own @ at - values) / 2,
        lambda at: (curvature @ at - pull, curvature),
        penalty,
        0.5 * np.eye(len(penalty))[0],
    )
    return ImputedNumber(
        mean + deviation * (inputs @ best),
        deviation * np.sqrt(weights @ np.square(own @ best - values) / len(values)),
        (labels.min(), labels.max()),
    )


def scenario_count(targets: Sequence[Target]) -> int:
    numbers = sum(one.is_numeric for one in targets)
    return prod(len(one.classes) or 1 for one in targets) * (2 * numbers + 1)


def scenarios(
    imputations: Sequence[Imputation], authors: Integers | slice
) -> Iterator[tuple[list[Floats], Floats]]:
    """For some authors, values of every label, and the probability of each such set.

    Classes take every combination. Numbers take the sigma points of the unscented transform, which
    have the right means and variances, within the labels' range, where any formula is defined.
    """
    numbers = [n for n, one in enumerate(imputations) if isinstance(one, ImputedNumber)]
    squared_reach = max(3, len(numbers)) if numbers else 1
    points = [(-1, 0.0, 1 - len(numbers) / squared_reach)]
    for place, sign in product(numbers, (-1, 1)):
        points.append((place, sign * np.sqrt(squared_reach), 0.5 / squared_reach))
    choices = [
        range(one.probabilities.shape[1] if isinstance(one, ImputedClass) else 1)
        for one in imputations
    ]
    for (moved, step, chance), chosen in product(points, product(*choices)):
        values, chances = [], np.full(1, chance)
        for place, (one, label) in enumerate(zip(imputations, chosen, strict=True)):
            if isinstance(one, ImputedClass):
                chances = chances * one.probabilities[authors, label]
                values.append(np.full(len(chances), float(label)))
            else:
                shifted = one.means[authors] + (place == moved) * step * one.deviation
                values.append(np.clip(shifted, *one.limits))
        yield values, np.broadcast_to(chances, values[0].shape)
