"""From held-out scores to probabilities for classes and 90% intervals for numbers."""

from dataclasses import dataclass, replace
from math import ceil, floor
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect.stats.calibration.blending import (
    Blend,
    Columns,
    blend_classes,
    blend_numbers,
    choose_knots,
    knot_shares,
)
from sociolect.stats.calibration.tempering import (
    INVERSE_TEMPERATURES,
    PLAIN,
    fit_mixture,
    mixed_probabilities,
)

COVERAGE = 0.9

# Text unlike the training data moves no odds by more than this factor from those of the prior.
_UNFAMILIAR_ODDS = 1.5
# With fewer independent authors, even the extreme errors span less than the coverage.
_AUTHORS_FOR_COVERAGE = 19
_MOST_POINTS_OF_A_SCALE = 101


class HeldOutScores(NamedTuple):
    """Held-out scores (texts × outputs × columns) with each text's length, label and author."""

    scores: NDArray[np.floating]
    sizes: Integers
    values: Floats
    authors: Integers
    columns: Columns = Columns()

    def take(self, rows: NDArray) -> "HeldOutScores":
        return HeldOutScores(
            self.scores[rows], self.sizes[rows], self.values[rows], self.authors[rows], self.columns
        )


def _neutral_blend(examples: HeldOutScores, usual_size: float) -> Blend:
    _, outputs, columns = examples.scores.shape
    return Blend(
        np.log([usual_size]), np.zeros((1, columns)), np.zeros((1, outputs)), np.zeros(outputs)
    )


@dataclass(frozen=True)
class ClassCalibration:
    blend: Blend
    mixture: Floats  # knots × temperatures
    inverse_temperatures: Floats
    prior: Floats
    support: Floats  # independent held-out authors of each class

    @classmethod
    def fit(
        cls, examples: HeldOutScores, labels: Floats, design_effect: float, usual_size: float
    ) -> Self:
        """`labels` are those of all training authors, of whom each `design_effect` count as one."""
        count = examples.scores.shape[1]
        classes = examples.values.astype(int)
        firsts = np.unique(examples.authors, return_index=True)[1]
        support = np.bincount(classes[firsts], minlength=count) / design_effect
        prior = _shrunk_shares(
            np.bincount(labels.astype(int), minlength=count), len(labels) / design_effect
        )
        blend, mixture = _neutral_blend(examples, usual_size), PLAIN[None]
        if np.count_nonzero(support) > 1:
            (scores, sizes, *_), log_prior = examples, np.log(prior)
            knots = choose_knots(sizes, usual_size)
            blend = blend_classes(
                scores, sizes, knots, classes, log_prior, support.sum(), examples.columns
            )
            mixture = fit_mixture(
                blend.apply(scores, sizes), log_prior, knot_shares(knots, sizes), classes
            )
        return cls(blend, mixture, INVERSE_TEMPERATURES, prior, support)

    def estimate(self, scores: NDArray, sizes: NDArray, unfamiliar: NDArray) -> Floats:
        """Probabilities, a column per class."""
        chances = self._probabilities(self.blend.apply(scores, sizes), sizes)
        if unfamiliar.any():
            log_likelihoods = np.log(chances[unfamiliar] / self.prior)
            span = np.ptp(log_likelihoods, axis=1, keepdims=True) / np.log(_UNFAMILIAR_ODDS)
            weakened = np.exp(log_likelihoods / np.hypot(2, span)) * self.prior
            chances[unfamiliar] = weakened / weakened.sum(axis=1, keepdims=True)
        return chances

    def _probabilities(self, blended: Floats, sizes: NDArray) -> Floats:
        weights = knot_shares(self.blend.knots, sizes) @ self.mixture
        chances = mixed_probabilities(
            blended, np.log(self.prior), weights, self.inverse_temperatures
        )
        # n held-out authors cannot show that an answer fails less than once in n + 1.
        doubt = 1 / (self.support.sum() + 1)
        return (1 - doubt) * chances + doubt * self.prior

    def guess(self) -> Floats:
        """The estimate for an author of whom nothing is known."""
        return self.prior

    def adapted(self, scores: NDArray, sizes: NDArray) -> Self:
        """The calibration whose mean probabilities for these authors are the prior."""
        blended, shift = self.blend.apply(scores, sizes), 0 * self.prior
        for _ in range(100):
            shares = self._probabilities(blended + shift, sizes).mean(axis=0)
            shift += np.log(self.prior / shares) / 2
        return replace(self, blend=replace(self.blend, shift=self.blend.shift + shift))

    def likelihoods(self, probabilities: Floats) -> Floats:
        """Of the text under each class, up to a common factor."""
        return np.maximum(probabilities, 1e-12) / self.prior

    def evidence(self, probabilities: Floats) -> Floats:
        """Log10 likelihood ratios of each class against the others, taken as equally likely.

        Among n authors, no error rate below 1 / (n + 1) can be shown, so that caps the ratio.
        """
        likelihoods, count = self.likelihoods(probabilities), len(self.prior)
        others = likelihoods @ (1 - np.eye(count)) / (count - 1)
        lowest = -np.log10(self.support + 1)
        highest = np.log10(self.support.sum() - self.support + 1)
        return np.clip(np.log10(likelihoods / others), lowest, highest)


@dataclass(frozen=True)
class NumberCalibration:
    blend: Blend
    mean: float
    deviation: float
    widening: float  # log spread of errors for each deviation that the estimate lies above the mean
    margins: Floats  # knots × (low, high), in deviations
    usual: Floats  # the interval for an author of whom nothing is known
    estimate_limits: Floats
    interval_limits: Floats

    @classmethod
    def fit(
        cls, examples: HeldOutScores, labels: Floats, design_effect: float, usual_size: float
    ) -> Self:
        """`labels` are those of all training authors, of whom each `design_effect` count as one."""
        mean, deviation = float(labels.mean()), float(labels.std()) or 1.0
        limits = _limits(labels)
        usual = _central_range(labels, np.ones(len(labels)), len(labels) / design_effect)
        usual = np.clip(_rounded_outwards(usual, np.ptp(labels) / 100), *limits)
        authors = len(np.unique(examples.authors))
        if authors < 3:
            blend, margins = _neutral_blend(examples, usual_size), (usual[None] - mean) / deviation
            return cls(blend, mean, deviation, 0.0, margins, usual, limits, limits)
        values = (examples.values - mean) / deviation
        knots = choose_knots(examples.sizes, usual_size)
        blend = blend_numbers(examples.scores, examples.sizes, knots, values, examples.columns)
        estimates = blend.apply(examples.scores, examples.sizes)[:, 0]
        estimates = np.clip(estimates, *(limits - mean) / deviation)
        widening = _widening(estimates, np.abs(values - estimates), authors / design_effect)
        errors = (values - estimates) / _spread(widening, estimates)
        near = knot_shares(knots, examples.sizes).T + 1 / len(errors)
        margins = np.array(
            [_central_range(errors, w, min(authors / design_effect, w.sum())) for w in near]
        )
        return cls(blend, mean, deviation, widening, margins, usual, limits, limits)

    def estimate(self, scores: NDArray, sizes: NDArray, unfamiliar: NDArray) -> Floats:
        """Three columns: the estimate, and the low and high end of its interval."""
        estimates = self.mean + self.deviation * self.blend.apply(scores, sizes)
        estimates = np.clip(estimates, *self.estimate_limits)
        spread = self.deviation * _spread(self.widening, (estimates - self.mean) / self.deviation)
        ends = estimates + spread * (knot_shares(self.blend.knots, sizes) @ self.margins)
        ends = np.clip(ends, *self.interval_limits)
        # For unfamiliar text, the interval also spans the usual range of all authors.
        covered = np.hstack([ends, estimates, np.where(unfamiliar[:, None], self.usual, estimates)])
        return np.column_stack([estimates[:, 0], covered.min(axis=1), covered.max(axis=1)])

    def guess(self) -> Floats:
        """The estimate for an author of whom nothing is known."""
        return np.array([self.mean, *self.usual])

    def adapted(self, scores: NDArray, sizes: NDArray) -> Self:
        """The calibration whose mean estimate for these authors is the training mean."""
        shift = self.blend.shift - self.blend.apply(scores, sizes).mean(axis=0)
        return replace(self, blend=replace(self.blend, shift=shift))


Calibration = ClassCalibration | NumberCalibration


def _shrunk_shares(counts: NDArray, independent: float) -> Floats:
    """Shares drawn towards equality as far as chance explains their differences (James-Stein)."""
    shares, even = (counts + 0.5) / (counts + 0.5).sum(), 1 / len(counts)
    chi_square = independent * np.square(shares - even).sum() / even
    return even + (shares - even) * max(1 - (len(counts) - 1) / max(chi_square, 1e-9), 0.01)


def _limits(labels: Floats) -> Floats:
    """The ends of the labels' scale, which no answer leaves.

    Where values repeat, as on a rating scale, those are the extremes. Otherwise a new author may
    lie a little further out, and an extreme is one person's own, so round numbers stand for them.
    """
    extremes = np.array([labels.min(), labels.max()])
    repeats = len(np.unique(labels)) <= min(len(labels) / 2, _MOST_POINTS_OF_A_SCALE)
    return extremes if repeats else _rounded_outwards(extremes, np.ptp(labels) / 3)


def _rounded_outwards(ends: Floats, most: float) -> Floats:
    """To multiples of the largest power of ten up to `most`. An end never passes zero."""
    if not most:
        return ends
    digits = -int(np.floor(np.log10(most)))
    low, high = np.round(ends * 10.0**digits, 6)
    return np.array([round(end * 10.0**-digits, digits) for end in (floor(low), ceil(high))])


def _spread(widening: float, estimates: Floats) -> Floats:
    return np.exp(widening * np.clip(estimates, -2, 2))


def _widening(estimates: Floats, misses: Floats, authors: float) -> float:
    """The slope of the relative size of errors on the estimate, shrunk where authors are few."""
    centred = estimates - estimates.mean()
    slope = (centred * misses).mean() / max(misses.mean(), 1e-9) / (centred.var() + 10 / authors)
    return float(np.clip(slope, -1, 1))


def _central_range(values: Floats, weights: Floats, independent: float) -> Floats:
    """The range that holds a new value with probability COVERAGE, as in conformal prediction."""
    order = np.argsort(values, kind="stable")
    places = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    reach = COVERAGE / 2 * (independent + 1) / independent
    middle, *ends = np.interp([0.5, 0.5 - reach, 0.5 + reach], places, values[order])
    stretch = max(1.0, np.sqrt(_AUTHORS_FOR_COVERAGE / independent))
    return middle + (np.array(ends) - middle) * stretch
