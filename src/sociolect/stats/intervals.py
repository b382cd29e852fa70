"""95% intervals that treat a group of authors as one observation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats
from sociolect._base.blas import one_blas_thread

NORMAL = 1.959964
_DRAWS = 2000
# More groups than this are resampled in random bundles, which is as valid and much quicker.
_MOST_UNITS = 400
# With fewer groups, resampling them shows nothing, and there is no interval.
_FEWEST_UNITS = 4

# Maps means of per-author quantities (draws × quantities) to a value for each draw.
Statistic = Callable[[Floats], Floats]


class Interval(NamedTuple):
    value: float
    low: float
    high: float


class Bootstrap:
    """One set of resamples of the groups, so that differences between methods are paired."""

    def __init__(self, groups: NDArray[np.integer], seed: int = 0, coarse: bool = False) -> None:
        """A `coarse` bootstrap is a tenth of the work, for tables of many intervals."""
        draws, most_units = (500, 150) if coarse else (_DRAWS, _MOST_UNITS)
        generator = np.random.default_rng(seed)
        distinct, self.group_of = np.unique(groups, return_inverse=True)
        self.units = min(len(distinct), most_units)
        self.unit_of = generator.permutation(len(distinct))[self.group_of] % self.units
        picks = generator.integers(self.units, size=(draws, self.units))
        picks += self.units * np.arange(draws)[:, None]
        counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        # The first row is the sample itself.
        self.counts = np.vstack([np.ones(self.units), counts])

    def draws(self, quantities: NDArray, statistic: Statistic | None = None) -> Floats:
        """A statistic, by default the mean, of the sample and then of each resample.

        `quantities` has a row per author; rows with NaN are left out.
        """
        table = quantities.reshape(len(quantities), -1)
        known = ~np.isnan(table).any(axis=1)
        columns = [np.ones(known.sum()), *table[known].T]
        sums = [np.bincount(self.unit_of[known], column, self.units) for column in columns]
        with one_blas_thread():
            totals = self.counts @ np.column_stack(sums)
        with np.errstate(invalid="ignore", divide="ignore"):
            means: NDArray = totals[:, 1:] / totals[:, :1]
            draws = statistic(means) if statistic else means[:, 0]
        # Resamples of few groups vary too little; this gives them the spread of Student's t.
        units = np.count_nonzero(sums[0])
        widen = (
            student(units) / NORMAL * np.sqrt(units / (units - 1))
            if units >= _FEWEST_UNITS
            else np.nan
        )
        draws[1:] = draws[0] + widen * (draws[1:] - draws[0])
        return draws

    def proportion(self, hits: NDArray) -> Interval:
        """Wilson's interval for the mean of 0s and 1s, widened for groups that err together."""
        known = ~np.isnan(hits)
        group_of, hits = self.group_of[known], hits[known]
        share, sizes = float(hits.mean()), np.bincount(group_of)
        # At worst each group is one observation; at best each author is.
        independent = fewest = len(hits) ** 2 / np.square(sizes).sum()
        variance = np.square(np.bincount(group_of, hits - share)).sum() / len(hits) ** 2
        if variance > 0:
            independent = np.clip(share * (1 - share) / variance, fewest, len(hits))
        groups = np.count_nonzero(sizes)
        reach = NORMAL if groups == len(hits) else student(groups)
        return Interval(share, *map(float, wilson(share, 1 / independent, reach)))

    def like_a_proportion(self, draws: Floats, most_observations: float) -> Interval:
        """Wilson's interval from the spread of `draws`. Unlike theirs, it has a width at 0 or 1."""
        value, defined = float(np.clip(draws[0], 0, 1)), draws[1:][np.isfinite(draws[1:])]
        if not len(defined):
            return Interval(value, np.nan, np.nan)
        groups, spread = self.group_of.max() + 1, value * (1 - value)
        per_observation = defined.var() / spread if spread > 1e-9 else 1 / groups
        ends = wilson(value, max(per_observation, 1 / most_observations), NORMAL)
        return Interval(value, *map(float, ends))


def wilson(share: Any, per_observation: Any, reach: Any) -> tuple[Any, Any]:
    """The ends of Wilson's interval. `per_observation` is 1 over the effective sample size."""
    pull = reach**2 * per_observation
    middle, margin = share + pull / 2, np.sqrt(pull * (share * (1 - share) + pull / 4))
    low, high = (middle - margin) / (1 + pull), (middle + margin) / (1 + pull)
    return np.clip(low, 0, share), np.clip(high, share, 1)


def percentile_interval(draws: Floats, comparisons: int = 1) -> Interval:
    """The interval of `Bootstrap.draws`. Several comparisons all hold at once (Bonferroni)."""
    defined = draws[1:][np.isfinite(draws[1:])]
    if not (np.isfinite(draws[0]) and len(defined)):
        return Interval(float(draws[0]) if np.isfinite(draws[0]) else np.nan, np.nan, np.nan)
    tail = 0.025 / comparisons
    low, high = np.quantile(defined, [tail, 1 - tail])
    return Interval(float(draws[0]), float(min(low, draws[0])), float(max(high, draws[0])))


def design_effect(values: Floats, groups: NDArray[np.integer]) -> float:
    """How many authors count as one, given how alike the rows of values are within groups."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    authors, count = len(groups), len(sizes)
    if count in (1, authors):
        return 1.0
    centred = values - values.mean(axis=0)
    among = sum(np.square(np.bincount(group_of, column)) @ (1 / sizes) for column in centred.T)
    between, within = among / (count - 1), (np.square(centred).sum() - among) / (authors - count)
    usual_size = np.square(sizes).sum() / authors
    total = between + ((authors - usual_size) / (count - 1) - 1) * within
    correlation = np.clip((between - within) / total, 0, 1) if total > 0 else 1
    return float(1 + (usual_size - 1) * correlation)


def student(observations: int | np.integer) -> float:
    """The two-sided 95% point of Student's t."""
    if observations > 300:  # Within half a percent, and spares most runs the import.
        return NORMAL
    from scipy.special import stdtrit

    return float(stdtrit(max(observations - 1, 1), 0.975))
