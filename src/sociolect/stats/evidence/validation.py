"""How well likelihood ratios did on held-out texts, by the measures of forensic science."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Mask
from sociolect.stats.evidence.hypotheses import HeldOutRatios, Ratios
from sociolect.stats.intervals import NORMAL, student, wilson

_STEP = 0.01  # of log10 ratios, in a Tippett plot and in the search for bounds


@dataclass(frozen=True)
class Rate:
    """`count` of `texts`. `value` and its 95% interval weigh a hypothesis's classes equally."""

    count: int
    texts: int
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, side: Ratios, marked: Mask) -> Self:
        share = min(float(side.weights[marked].sum()), 1)
        low, high = map(float, wilson(share, 1 / side.independent, NORMAL))
        return cls(int(side.counts[marked].sum()), int(side.counts.sum()), share, low, high)


@dataclass(frozen=True)
class Cost:
    """A cost of likelihood ratios, with its 95% interval. Ratios that are all 1 cost 1."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, first: Ratios, second: Ratios) -> Self:
        """Cllr (Brümmer and du Preez 2006)."""
        value = variance = 0.0
        for side in first, second.mirrored():
            costs = np.logaddexp2(0, -side.ratios * np.log2(10)) / 2
            mean = side.weights @ costs
            value += mean
            variance += (side.weights @ np.square(costs - mean)) / side.independent
            # A sample with no misleading text does not show that there are none.
            variance += 1 / side.independent**2
        reach = student(int(first.independent + second.independent)) * np.sqrt(variance)
        return cls(float(value), float(max(value - reach, 0)), float(value + reach))


@dataclass(frozen=True)
class Validation:
    """Two hypotheses on held-out texts of `shortest` to `longest` characters.

    Attributes:
        cllr_min: Cllr after the best order-keeping recalibration on these very texts.
        misleading: For each hypothesis, its texts whose ratio favours the other.
        bounds: The lowest and highest log10 ratio that these texts can support.
        tippett: Rows of a log10 ratio and, for each hypothesis, the share of its texts with that
            ratio or more.
    """

    shortest: int
    longest: int
    cllr: Cost
    cllr_min: float
    misleading: tuple[Rate, Rate]
    bounds: tuple[float, float]
    tippett: list[list[float]]

    @classmethod
    def of(cls, held_out: HeldOutRatios) -> Self:
        first, second, shortest, longest = held_out
        both = np.append(first.ratios, second.ratios)
        points = np.unique(np.append(np.floor(both / _STEP) * _STEP, both.max() + _STEP))
        return cls(
            shortest,
            longest,
            Cost.of(first, second),
            _minimum_cllr(first, second),
            (Rate.of(first, first.ratios < 0), Rate.of(second, second.ratios > 0)),
            (-_bound(second.mirrored(), first.mirrored()), _bound(first, second)),
            np.column_stack([points, _from(first, points), _from(second, points)])
            .round(4)
            .tolist(),
        )


def _from(side: Ratios, points: NDArray) -> Floats:
    """The share of the texts whose ratio is at least each point."""
    order = np.argsort(side.ratios)
    below = np.append(0, np.cumsum(side.weights[order]))
    return np.maximum(1 - below[np.searchsorted(side.ratios[order], points)], 0)


def _minimum_cllr(first: Ratios, second: Ratios) -> float:
    """Pool adjacent violators gives the best ratios, whose cost is an entropy."""
    from scipy.optimize import isotonic_regression
    from scipy.special import entr

    _, place = np.unique(np.append(first.ratios, second.ratios), return_inverse=True)
    totals = np.bincount(place, np.append(first.weights, second.weights))
    shares = np.bincount(place[: len(first.ratios)], first.weights, len(totals)) / totals
    best = np.clip(isotonic_regression(shares, weights=totals).x, 0, 1)
    return float(totals @ (entr(best) + entr(1 - best)) / (2 * np.log(2)))


def _bound(favoured: Ratios, other: Ratios) -> float:
    """The empirical bound of Vergeer and others (2016): up to this log10 ratio, acting on the
    ratios beats ignoring them, even with one more misleading text under each hypothesis."""
    points = np.arange(0, np.log10(other.independent + 1) + 2 * _STEP, _STEP)
    found = _from(favoured, points) * favoured.independent / (favoured.independent + 1)
    misled = (_from(other, points) * other.independent + 1) / (other.independent + 1)
    return float(points[max(int(np.argmax(found < 10**points * misled)) - 1, 0)])
