"""Class shares among a given set of authors from a model alone, with 95% intervals."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, one_hot
from sociolect.stats.intervals import NORMAL
from sociolect.stats.measures import TargetPredictions

# Jeffreys' prior. It keeps a class that seems absent from getting an interval of no width.
_PRIOR_COUNT = 0.5
_NEWTON_STEPS = 100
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


def _chances(likelihoods: NDArray, shares: Floats) -> Floats:
    joint = np.maximum(likelihoods, 1e-9) * shares
    return joint / joint.sum(axis=1, keepdims=True)


def _valid(shares: Floats) -> Floats:
    return np.maximum(shares, 0) / np.maximum(shares, 0).sum()
