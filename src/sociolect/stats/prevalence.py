"""Class shares and means among a given set of authors, with 95% intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, one_hot
from sociolect.stats.intervals import NORMAL, student, wilson
from sociolect.stats.measures import TargetPredictions

# Jeffreys' prior. It keeps a class that seems absent from getting an interval of no width.
_PRIOR_COUNT = 0.5
_NEWTON_STEPS = 100
# A sample understates its population's skewness. From benchmarks/shares.py.
_SKEWNESS_FACTOR = 1.5
_FEWEST_OF_A_CLASS = 10
_LEAST_SEPARATION = 0.1
_FEWEST_IN_A_BIN, _MOST_BINS = 5, 100


class Prevalence(NamedTuple):
    shares: Floats
    variances: Floats

    def intervals(self) -> Floats:
        """A row per class: the share, and the low and high end."""
        margins = NORMAL * np.sqrt(self.variances)
        return np.clip(self.shares[:, None] + np.outer(margins, [0, -1, 1]), 0, 1)


class Reference(NamedTuple):
    """Held-out authors in bins of five or more, of one class and with like probabilities.

    Attributes:
        probabilities: Each bin's mean.
        shortest: They stand for the part of a population whose texts are at least this long.
    """

    probabilities: Floats
    labels: Integers
    counts: Integers
    shortest: float

    @classmethod
    def of(cls, held_out: TargetPredictions, sizes: NDArray) -> "Reference | None":
        if held_out.truth.is_numeric or not held_out.scored.any():
            return None
        own = held_out.take(held_out.scored)
        order = np.lexsort((own.estimates.max(axis=1), own.estimates.argmax(axis=1)))
        labels, bins = own.truth.values.astype(np.int64), []
        for label in np.unique(labels):
            members = order[labels[order] == label]
            if count := min(len(members) // _FEWEST_IN_A_BIN, _MOST_BINS):
                bins += np.array_split(members, count)
        means = [own.estimates[rows].mean(axis=0) for rows in bins]
        return cls(
            np.reshape(means, (len(bins), len(own.truth.classes))),
            labels[[rows[0] for rows in bins]],
            np.array([len(rows) for rows in bins], np.int64),
            float(f"{np.quantile(sizes[held_out.scored], 0.02):.2g}"),
        )

    def separations(self) -> Floats:
        """For each class, d′: by how many deviations its probabilities lie above the rest's."""
        members = one_hot(self.labels, self.probabilities.shape[1])
        means, variances = [], []
        for weights in members * self.counts[:, None], (1 - members) * self.counts[:, None]:
            weights = weights / np.maximum(weights.sum(axis=0), 1)
            means.append((weights * self.probabilities).sum(axis=0))
            variances.append((weights * np.square(self.probabilities - means[-1])).sum(axis=0))
        gaps = (means[0] - means[1]) / np.sqrt(np.mean(variances, axis=0) + 1e-12)
        return np.maximum(gaps, _LEAST_SEPARATION)

    def bias(self, shares: Floats, prior: Floats) -> Floats:
        """How far their mean probabilities are from the shares, if they are mixed in those."""
        sizes = np.bincount(self.labels, self.counts, len(shares))
        if sizes.min() < _FEWEST_OF_A_CLASS:
            return np.zeros(len(shares))
        weights = (shares / sizes)[self.labels] * self.counts
        return weights @ _chances(self.probabilities / prior, shares) - shares


def adjusted_shares(
    likelihoods: NDArray,
    support: Floats,
    population: int,
    bias: Callable[[Floats], Floats] | None = None,
) -> Prevalence:
    """The shares that best explain the authors' scores (Saerens et al. 2002).

    Args:
        likelihoods: Authors × classes: calibrated probabilities, divided by the training shares.
        support: For each class, the number of independent authors behind that calibration.
        population: The number of authors of whom the rows are a random part, or all.
        bias: What the calibration still gets wrong at some shares, to be taken out of them.
    """
    count, classes = likelihoods.shape
    shares = np.full(classes, 1 / classes)
    for _ in range(_NEWTON_STEPS):
        # An error of the calibration is shared by all authors, so more of them add ever less.
        effective = 1 / (1 / count + np.square(shares) @ (1 / (support + 1)))
        chances = _chances(likelihoods, shares)
        found, together = chances.mean(axis=0), chances.T @ chances / count
        curvature = effective * together + _PRIOR_COUNT * np.eye(classes)
        slope = effective * (found - shares) + _PRIOR_COUNT * (1 - classes * shares)
        step = np.linalg.solve(curvature, slope)
        if np.abs(step).max() < 1e-8:
            break
        shares *= 1 + step / max(1, -1.25 * step.min())
        shares /= shares.sum()
    # Doubt about each author's class, with what doubt about the shares adds to it.
    doubt = np.diag(found) - together
    gain = np.eye(classes) + effective * doubt @ np.linalg.inv(curvature)
    noise = gain @ doubt
    if bias is not None:
        found = _valid(found - gain @ bias(shares))
    # The same matrix says how far the shares move if a class's log odds are off for everyone,
    # as they are by the chance mix of classes among held-out texts of any one length.
    of_offsets = np.square(noise) @ (1 / (support + 1))
    of_sampling = found * (1 - found) * (1 / count - 1 / population)
    return Prevalence(found, np.diag(noise) / effective + of_offsets + of_sampling)


def pooled(parts: list[Prevalence], authors: list[int]) -> Prevalence:
    """The shares among all the authors of parts that were estimated independently."""
    weights = np.divide(authors, sum(authors))
    shares, variances = np.array(parts).transpose(1, 0, 2)
    return Prevalence(weights @ shares, np.square(weights) @ variances)


def corrected_mean(values: Floats, estimates: Floats, overall: float, population: int) -> Floats:
    """The mean of a number, and its interval, from its values for a random part of the authors.

    `estimates` are a model's for the same authors, and `overall` is their mean for everyone.
    """
    count, fit = len(values), _regress(values[:, None], estimates[:, None], overall, population, 0)
    errors = fit.residuals[:, 0]
    # Errors in a skewed number grow with it, which the robust variance (HC3) allows for.
    robust = np.square(fit.influences[:, 0] * errors) @ (1 / np.square(1 - fit.leverages[:, 0]))
    deviation = np.sqrt(max(fit.variances[0], robust * (1 - count / population)))
    skewness = np.mean(errors**3) / np.mean(errors**2) ** 1.5 if errors.any() else 0
    reach = student(count - 1) * np.array([1, -1])
    low, high = _hall(reach, _SKEWNESS_FACTOR * skewness / np.sqrt(count))
    return fit.means[0] - deviation * np.array([0, max(low, reach[0]), min(high, reach[1])])


def _hall(quantiles: Floats, skewness: float) -> Floats:
    """The quantiles of t where the mean is this skewed, by Hall's (1992) cubic transformation.

    A sample that misses the long tail has both a low mean and a low variance.
    """
    if abs(skewness) < 1e-6:
        return quantiles
    return (np.cbrt(1 + skewness * (quantiles - skewness / 6)) - 1) * 3 / skewness


def corrected_shares(labels: NDArray, chances: Floats, overall: Floats, population: int) -> Floats:
    """Like `corrected_mean`, for class numbers and probabilities. Gives a row per class."""
    count, classes = chances.shape
    # A model that made no error on a few authors may still make some.
    shares, variances, *_ = _regress(one_hot(labels, classes), chances, overall, population, 0.25)
    shares = _valid(shares)
    # Wilson's interval, for the number of labels that would be as precise without a model.
    spread, unlabelled = shares * (1 - shares), 1 - count / population
    seen = np.isin(np.arange(classes), labels) & (spread > 0)
    per_label = np.where(seen, variances / np.where(seen, spread, 1), unlabelled / count)
    return np.column_stack([shares, *wilson(shares, per_label, student(count - 1))])


def _chances(likelihoods: NDArray, shares: Floats) -> Floats:
    joint = np.maximum(likelihoods, 1e-9) * shares
    return joint / joint.sum(axis=1, keepdims=True)


def _valid(shares: Floats) -> Floats:
    return np.maximum(shares, 0) / np.maximum(shares, 0).sum()


class _Fit(NamedTuple):
    means: Floats
    variances: Floats
    residuals: Floats
    influences: Floats  # of each value on its mean
    leverages: Floats


def _regress(
    values: Floats, estimates: Floats, overall: Floats | float, population: int, least_error: float
) -> _Fit:
    """The regression estimator of survey sampling, with one slope for all columns.

    The model only narrows the interval: where it is no help, this is the mean of the values.
    """
    count, means, expected = len(values), values.mean(axis=0), estimates.mean(axis=0)
    values, estimates, gaps = values - means, estimates - expected, overall - expected
    squares = np.square(estimates).sum()
    inverse = 1 / squares if squares > 1e-12 * count * np.square(expected).sum() else 0
    slope = max((values * estimates).sum() * inverse, 0)
    residuals, inverse = values - slope * estimates, inverse if slope else 0
    errors = (np.square(residuals).sum(axis=0) + least_error) / (count - 2)
    return _Fit(
        means + slope * gaps,
        errors * (1 / count - 1 / population + np.square(gaps) * inverse),
        residuals,
        1 / count + gaps * estimates * inverse,
        np.minimum(1 / count + np.square(estimates) * inverse, 0.99),
    )
