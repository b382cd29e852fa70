"""How well a model did on held-out texts of each length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect.stats.intervals import Bootstrap
from sociolect.stats.measures import Measure, TargetPredictions, beats_baseline, measure

_FEWEST_TEXTS = 40
_MEASURES = ("accuracy", "Cllr", "RMSE", "interval coverage")


class LengthBand(NamedTuple):
    """The measures for texts of `shortest` to `longest` characters. `authors` counts the texts."""

    shortest: int
    longest: int
    measures: list[Measure]
    beats_baseline: bool


def by_length(
    predictions: TargetPredictions, sizes: NDArray, groups: NDArray, seed: int
) -> list[LengthBand]:
    """A band for each doubling of the length. Those with few texts join their neighbours."""
    scored = np.flatnonzero(predictions.scored)
    octaves = np.log2(sizes[scored]).astype(np.int64)
    runs: list[list[int]] = []
    gathered = _FEWEST_TEXTS
    for octave, count in zip(*np.unique_counts(octaves), strict=True):
        if gathered >= _FEWEST_TEXTS:
            runs.append([])
            gathered = 0
        runs[-1].append(int(octave))
        gathered += count
    if gathered < _FEWEST_TEXTS and len(runs) > 1:
        runs[-2:] = [runs[-2] + runs[-1]]
    bands = []
    for run in runs:
        rows = scored[np.isin(octaves, run)]
        own, bootstrap = predictions.take(rows), Bootstrap(groups[rows], seed, coarse=True)
        found = measure([own], bootstrap, _MEASURES), bool(beats_baseline(own, bootstrap))
        bands.append(LengthBand(2 ** run[0], 2 ** (run[-1] + 1) - 1, *found))
    return bands


def band_of(bands: list[LengthBand], size: int) -> LengthBand | None:
    """The band that holds a length, or else the next shorter one, which does not flatter it."""
    return next((band for band in reversed(bands) if band.shortest <= size), None)
