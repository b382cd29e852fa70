"""How strongly a label goes with a column, and how surely.

One statistic serves classes, numbers and an author's mixture of classes: Pillai's trace, the sum
of the squared canonical correlations. Scaled to lie between 0 and 1, its root is Cramér's V for two
sets of classes, the correlation ratio for classes and ranks, and Spearman's for two sets of ranks.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array
from scipy.special import fdtr

from sociolect._base.arrays import Floats, Integers
from sociolect.corpus import Covariate
from sociolect.solvers.spectrum import whitening
from sociolect.stats.intervals import Interval

# Rarer values, and the authors who have no other, are left out: two of them could make V large.
FEWEST_WITH_A_VALUE = 5
# These bound the time. With this many authors, an interval is about 0.03 wide.
_MOST_AUTHORS, _MOST_VALUES = 20_000, 1_000
# A permutation test stops once this many permutations have done as well (Besag and Clifford).
_ENOUGH_TO_DOUBT = 30
_MEASURES = ("Cramér's V", "correlation ratio", "rank correlation")


@dataclass(frozen=True)
class Dependence:
    """`narrow` has orthonormal, centred columns, and `wide @ whitening` has orthonormal ones."""

    measure: str
    narrow: Floats
    wide: csr_array
    whitening: Floats
    wide_rank: int

    @classmethod
    def of(cls, one: Covariate, other: Covariate, groups: Integers) -> "Dependence | None":
        """None if either has too few authors or values. One author stands for each group."""
        rows = one.owners[np.isin(one.owners, other.owners)]
        rows = rows[np.unique(groups[rows], return_index=True)[1]]
        rows = np.random.default_rng(0).permutation(rows)[:_MOST_AUTHORS]
        rows = _with_common_values((one, other), rows)
        if len(rows) < 2 * FEWEST_WITH_A_VALUE:
            return None
        sides = [(_columns(side, rows), side.entries.is_numeric) for side in (one, other)]
        (narrow, _), (wide, is_numeric) = sorted(sides, key=lambda side: side[0].shape[1])
        centred = narrow.toarray() - narrow.mean(axis=0)
        basis = centred @ whitening(centred.T @ centred)
        of_wide = whitening((wide.T @ wide).toarray())
        rank = of_wide.shape[1] - (not is_numeric)  # Shares add up to a constant.
        if min(basis.shape[1], rank) < 1 or basis.shape[1] + rank >= len(rows) - 1:
            return None
        measure = _MEASURES[sum(is_numeric for _, is_numeric in sides)]
        return cls(measure, basis, wide, of_wide, rank)

    @property
    def authors(self) -> int:
        return len(self.narrow)

    def strength(self) -> Interval:
        """From 0 to 1, less what chance alone would give, with a 95% interval."""
        terms = self.narrow.shape[1] * self.wide_rank
        total = min(self.narrow.shape[1], self.wide_rank) * (self.authors - 1)
        explained = min(self._trace(self.narrow) * (self.authors - 1) / total, 1 - 1e-12)
        value = max(0, (explained * total - terms) / (total - terms)) ** 0.5
        # The strengths under which this much is not extreme, by Gurland's approximation for R².
        strengths = np.linspace(0, 1, 10_001)[:-1]
        odds = strengths**2 / (1 - strengths**2)
        mean = total * odds + terms
        free = mean**2 / (total * odds * (odds + 2) + terms)
        below = fdtr(free, total - terms, explained / (1 - explained) * (total - terms) / mean)
        low, high = (np.count_nonzero(below > tail) / len(strengths) for tail in (0.975, 0.025))
        # Less than chance would rule out every strength. It tells no more than chance itself does.
        at_chance = np.count_nonzero(fdtr(free, total - terms, terms / mean) > 0.025)
        high = max(high, at_chance / len(strengths), value)
        return Interval(value, float(min(low, value)), float(high))

    def p_value(self, permutations: int) -> float:
        """By dealing the labels out anew, which holds however rare some values are."""
        generator, observed, as_high = np.random.default_rng(0), self._trace(self.narrow), 0
        for done in range(1, permutations + 1):
            dealt = self.narrow[generator.permutation(self.authors)]
            as_high += self._trace(dealt) >= observed * (1 - 1e-9)
            if as_high == _ENOUGH_TO_DOUBT:
                return as_high / done
        return (as_high + 1) / (permutations + 1)

    def _trace(self, narrow: Floats) -> float:
        return float(np.square(self.whitening.T @ (self.wide.T @ narrow)).sum())


def _common_shares(covariate: Covariate, rows: Integers) -> csr_array:
    shares = covariate.matrix()[rows]
    authors = np.bincount(shares.indices, minlength=shares.shape[1])
    common = np.argsort(-authors, kind="stable")[:_MOST_VALUES]
    return shares[:, common[authors[common] >= FEWEST_WITH_A_VALUE]]


def _with_common_values(sides: Sequence[Covariate], rows: Integers) -> Integers:
    """Leaving out the authors of one side's rare values may make one of the other side's rare."""
    before = None
    while len(rows) != before:
        before = len(rows)
        for side in sides:
            if not side.entries.is_numeric:
                rows = rows[_common_shares(side, rows).sum(axis=1) > 0]
    return rows


def _columns(covariate: Covariate, rows: Integers) -> csr_array:
    """Centred ranks of a number, or shares of classes that add up to 1."""
    if covariate.entries.is_numeric:
        # Means of one number that differ only by rounding must tie.
        means = pl.Series(covariate.columns()[rows, 0]).round_sig_figs(12)
        return csr_array(means.rank().to_numpy()[:, None] - (len(rows) + 1) / 2)
    shares = _common_shares(covariate, rows)
    return csr_array(diags_array(1 / shares.sum(axis=1)) @ shares)
