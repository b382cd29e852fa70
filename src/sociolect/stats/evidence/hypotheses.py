"""Two hypotheses about an author's class, and the ratios that held-out texts got under each."""

from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Floats, Integers
from sociolect.stats.evidence.held_out import HeldOutLikelihoods

# The held-out texts like a given one have from half its length to a little more. While fewer than
# this many count under either hypothesis, shorter ones join them, which do not flatter it.
_SHORTER, _LONGER, _ENOUGH_TEXTS = 0.5, 1.3, 50


class Hypotheses(NamedTuple):
    """The author is of the class `first`, or of one of the `others`, each as likely as the next."""

    first: int
    others: Integers

    def log10_ratios(self, likelihoods: Floats, support: Floats) -> Floats:
        """For rows of likelihoods, within the caps of `ClassCalibration.evidence`."""
        ratios = likelihoods[:, self.first] / likelihoods[:, self.others].mean(axis=1)
        lowest, highest = 1 / (support[self.first] + 1), support[self.others].sum() + 1
        return np.log10(np.clip(ratios, lowest, highest))


class Ratios(NamedTuple):
    """The log10 ratios of the texts for which one hypothesis is true.

    Attributes:
        counts: How many texts have each ratio.
        weights: They add up to 1, and give each class of the hypothesis the same part.
        independent: How many independent texts of equal weight would tell as much.
    """

    ratios: Floats
    counts: Integers
    weights: Floats
    independent: float

    @classmethod
    def of(
        cls, ratios: Floats, counts: Integers, classes: Integers, count: int, design_effect: float
    ) -> "Ratios":
        """`classes` are numbered below `count`. One with no text adds as much doubt as with one."""
        sizes = np.bincount(classes, counts, count)
        weights = counts / sizes[classes] / np.maximum(np.count_nonzero(sizes), 1)
        independent = count**2 / (1 / np.maximum(sizes, 1)).sum() / design_effect
        return cls(ratios, counts.astype(np.int64), weights, float(independent))

    def mirrored(self) -> "Ratios":
        return self._replace(ratios=-self.ratios)


class HeldOutRatios(NamedTuple):
    """Held-out texts of `shortest` to `longest` characters, under each hypothesis."""

    first: Ratios
    second: Ratios
    shortest: int
    longest: int

    @property
    def independent(self) -> float:
        return min(self.first.independent, self.second.independent)


def ratios_at_length(
    held_out: HeldOutLikelihoods, hypotheses: Hypotheses, support: Floats, size: int
) -> HeldOutRatios | None:
    """For a text of this length. None if no held-out text was as short."""
    edges = held_out.edges
    if size < edges[0]:
        return None
    ratios = hypotheses.log10_ratios(held_out.likelihoods(), support)
    lowest, highest = np.searchsorted(edges[1:-1], [_SHORTER * size, _LONGER * size], "right")
    for start in range(lowest, -1, -1):
        inside = (start <= held_out.bands) & (held_out.bands <= highest)
        design_effect, sides = held_out.design_effect(slice(start, highest + 1)), []
        for classes in np.array([hypotheses.first]), np.sort(hypotheses.others):
            cells = inside & np.isin(held_out.labels, classes)
            own = np.searchsorted(classes, held_out.labels[cells])
            counts = held_out.counts[cells]
            sides.append(Ratios.of(ratios[cells], counts, own, len(classes), design_effect))
        found = HeldOutRatios(sides[0], sides[1], int(edges[start]), int(edges[highest + 1]) - 1)
        if found.independent >= _ENOUGH_TEXTS:
            break
    return found
