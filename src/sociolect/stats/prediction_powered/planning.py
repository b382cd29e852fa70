"""Whom to label, and how many."""

import numpy as np

from sociolect._base.arrays import Floats, Integers
from sociolect.stats.intervals import NORMAL
from sociolect.stats.prediction_powered.means import Means

# A stratum with fewer labels would have no variance.
FEWEST_IN_A_STRATUM = 2
# A model's explained over its unexplained variance grows as this power of its labels, until they
# are so many times the pilot's. Both follow learning curves from 100 to 500 labels, and
# benchmarks/label_budget.py checks the first.
LEARNING, LEARNING_WITH_SOURCES, _FARTHEST = 0.6, 0.25, 10


def allocate(sizes: Integers, count: int, least: Integers) -> Integers:
    """Labels for each stratum: as the root of its size, but no fewer than `least`.

    That lies between the best for the overall share and the best for comparing the strata.
    """
    counts = np.minimum(np.maximum(least, FEWEST_IN_A_STRATUM), sizes)
    roots = np.sqrt(sizes)
    for _ in range(count - counts.sum()):  # Sainte-Laguë's method
        counts[np.argmax(np.where(counts < sizes, roots / (counts + 0.5), 0))] += 1
    return counts


def draw(strata: Integers, counts: Integers, earlier: Integers, seed: int) -> Integers:
    """The `earlier` authors and others at random, so many of each stratum, in a random order."""
    # With the seed alone, the new authors of a second round would follow the order of the first.
    generator = np.random.default_rng([seed, len(earlier)])
    keys = generator.random(len(strata))
    keys[earlier] = -1
    order = np.lexsort((keys, strata))
    ranks = np.arange(len(order)) - np.searchsorted(strata[order], strata[order])
    chosen = order[(ranks < counts[strata[order]]) & (keys[order] >= 0)]
    return np.append(earlier, generator.permutation(chosen))


def labels_needed(
    pilot: Means, authors: int, margin: float, learning: float, design: float = 1
) -> Floats:
    """For each class, how many labels give intervals of ± `margin`, and a likely range for that.

    `design` is the design effect of the sample to come over that of the pilot.
    """
    powered, alone, labelled = pilot.estimates, pilot.labels_only_estimates, pilot.labels
    squares = np.square(powered.influences)
    doubt = np.sqrt(np.square(squares - squares.mean(axis=0)).sum(axis=0))
    plain = np.maximum(alone.variances, 1e-300)
    unexplained = np.clip(squares.sum(axis=0) / plain, 1e-6, 1)
    # That of the model's gain is apart from that of the labels' own variance.
    gains = squares - unexplained * np.square(alone.influences)
    gain_doubt = np.sqrt(np.square(gains).sum(axis=0)) / plain
    plain_doubt = np.sqrt(np.maximum(np.square(doubt / plain) - np.square(gain_doubt), 0))
    counts = np.unique(np.geomspace(10, max(authors, 10), 2000).round())[:, None]
    growth = np.minimum(counts / labelled, _FARTHEST) ** learning
    per_label = plain / max(1 / labelled - 1 / authors, 1e-300)
    columns = []
    for reach in 0, -NORMAL, NORMAL:
        left = np.clip(unexplained + reach * gain_doubt, unexplained / 3, 1)
        scale = np.exp(reach * plain_doubt / unexplained)
        variances = scale * per_label * left / (left + (1 - left) * growth)
        is_enough = variances * (design / counts - 1 / authors) <= np.square(margin / NORMAL)
        is_enough[-1] = True
        columns.append(counts[is_enough.argmax(axis=0), 0])
    return np.minimum(np.column_stack(columns), authors)
