"""Shares and means from the labels of a random part of the authors, sharpened by a model."""

from collections.abc import Iterable

import numpy as np

from sociolect._base.arrays import Floats
from sociolect.analysis.population.census import Census
from sociolect.analysis.population.labels import KnownLabels
from sociolect.stats.prevalence import corrected_mean, corrected_shares

# In standard errors. A false alarm, once in a hundred times, only widens the intervals.
_REUSE_SIGNIFICANCE = 2.33


def labelled_rows(census: Census, labels: KnownLabels) -> list[int]:
    return [row for row, author in enumerate(census.labelled) if author in labels.of]


def were_trained_on(parts: Iterable[Census], labels: KnownLabels) -> bool:
    """Whether the model is surer of the labelled authors than of a random part of the corpus.

    A model fits its training authors too well, which makes their errors look small. The same
    overfitting gives them wider margins, so it shows without any record of who they were.
    """
    excess = variance = 0.0
    for part in parts:
        margins = np.take(part.labelled_margins, labelled_rows(part, labels))
        mean, count = part.margin_sum / part.count, len(margins)
        excess += margins.sum() - count * mean
        spread = max(part.margin_squares / part.count - mean**2, 0)
        variance += spread * count * (part.count - count) / max(part.count - 1, 1)
    return variance > 1e-12 and excess > _REUSE_SIGNIFICANCE * np.sqrt(variance)


def shares_by_labels(census: Census, name: str, labels: KnownLabels, use_model: bool) -> Floats:
    """Rows of the share or mean, low and high."""
    rows = labelled_rows(census, labels)
    values = np.array([labels.of[census.labelled[row]] for row in rows])
    estimates = np.array(census.labelled_estimates[name])[rows] * use_model
    overall = census.totals[name] / census.count * use_model
    if not labels.classes:
        return corrected_mean(values, estimates[:, 0], overall[0], census.count)[None]
    widen = np.eye(len(overall), len(labels.classes))
    return corrected_shares(values, estimates @ widen, overall @ widen, census.count)
