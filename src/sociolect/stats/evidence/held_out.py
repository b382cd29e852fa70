"""What a model keeps of its held-out texts, so that any two hypotheses can be validated later."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, positions, shaped
from sociolect.stats.intervals import design_effect
from sociolect.stats.measures import TargetPredictions

_BANDS_TO_A_DOUBLING = 3
# So that an unusual length does not single out an author.
_FEWEST_IN_A_BAND = 20
# Likelihoods span this many powers of ten, in steps that are finest near the highest. A ratio of
# 10 is rounded by at most 6%.
_SPAN, _STEPS = 6.0, 100


@dataclass(frozen=True)
class HeldOutLikelihoods:
    """A frequency table of held-out authors and excerpts, by class, band of length and rounded
    likelihoods. Neither the method nor the calibration that judged a text had seen its author.

    Attributes:
        shortfalls: Cells × classes: how far each likelihood lies below the highest, in steps.
        edges: Band b has texts of `edges[b]` characters or more, and fewer than `edges[b + 1]`.
        pairs: Bands × bands: how many pairs of texts, each with itself too, have one author; times
            the number of authors of a group who count as one.
    """

    labels: NDArray[np.unsignedinteger]
    bands: NDArray[np.unsignedinteger]
    shortfalls: NDArray[np.uint8]
    counts: NDArray[np.unsignedinteger]
    edges: Integers
    pairs: Floats

    def __post_init__(self) -> None:
        positions(self.labels, self.shortfalls.shape[1])
        positions(self.bands, len(self.pairs))
        shaped(self.edges, len(self.pairs) + 1)

    @classmethod
    def of(
        cls, held_out: TargetPredictions, sizes: NDArray, owners: NDArray, groups: NDArray
    ) -> Self | None:
        """Text t was written by author `owners[t]`, who is in the group `groups[owners[t]]`."""
        if held_out.truth.is_numeric or not held_out.scored.any():
            return None
        scored = held_out.scored
        own, sizes, owners = held_out.take(scored), sizes[scored], owners[scored]
        logs = np.log10(np.maximum(own.estimates, 1e-12) / own.guesses)
        below = np.minimum(logs.max(axis=1, keepdims=True) - logs, _SPAN)
        edges = _edges(sizes)
        bands = np.searchsorted(edges, sizes, "right") - 1
        table = np.column_stack([own.truth.values, bands, np.rint(_STEPS * np.sqrt(below / _SPAN))])
        cells, counts = np.unique(table.astype(np.int64), axis=0, return_counts=True)
        by_author = scipy.sparse.csr_array(
            (np.ones(len(bands)), (owners, bands)), (len(groups), len(edges) - 1)
        )
        authors, firsts = np.unique(owners, return_index=True)
        of_groups = design_effect(own.truth.columns()[firsts], groups[authors])
        labels, bands, shortfalls = cells[:, 0], cells[:, 1], cells[:, 2:]
        pairs = of_groups * (by_author.T @ by_author).toarray()
        return cls(_small(labels), _small(bands), _small(shortfalls), _small(counts), edges, pairs)

    def likelihoods(self) -> Floats:
        """Cells × classes, relative to each cell's highest."""
        return 10 ** (-_SPAN * np.square(self.shortfalls / _STEPS))

    def design_effect(self, bands: slice) -> float:
        """At most how many texts of these bands count as one."""
        inside = (bands.start <= self.bands) & (self.bands < bands.stop)
        return float(self.pairs[bands, bands].sum() / self.counts[inside].sum())


def _edges(sizes: NDArray) -> Integers:
    """Bands with few texts join the next longer one, or at the end the last."""
    steps = np.floor(_BANDS_TO_A_DOUBLING * np.log2(np.sort(np.maximum(sizes, 1))))
    starts, first = [steps[0]], 0
    while first + 2 * _FEWEST_IN_A_BAND <= len(steps):
        first = int(np.searchsorted(steps, steps[first + _FEWEST_IN_A_BAND - 1], "right"))
        if first + _FEWEST_IN_A_BAND <= len(steps):
            starts.append(steps[first])
    return np.ceil(2 ** (np.append(starts, steps[-1] + 1) / _BANDS_TO_A_DOUBLING)).astype(np.int64)


def _small(numbers: NDArray) -> NDArray:
    return numbers.astype(np.min_scalar_type(numbers.max()))
