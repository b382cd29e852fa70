"""Labels that go with genre, language or text length, which a model could learn in their place."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import chdtrc, fdtrc

from sociolect._base.arrays import Floats, Integers
from sociolect._base.wording import option
from sociolect.analysis.audit.description import Words, languages
from sociolect.analysis.audit.finding import Finding
from sociolect.corpus import Corpus, Target
from sociolect.links.pairs import group_sizes

# A finding needs both. A correlation of 0.3 is Cohen's medium effect.
LEAST_STRENGTH, SIGNIFICANCE = 0.3, 1e-3
# Rarer values would break the tests' approximations.
FEWEST_WITH_A_VALUE = 5


class _Association(NamedTuple):
    measure: str
    strength: float
    p_value: float


def confounds(corpus: Corpus, words: Words, groups: Integers) -> Iterator[Finding]:
    """Linked authors are not separate evidence, so one author stands for each group."""
    rows = np.unique(groups, return_index=True)[1]
    spoken = languages(corpus)
    # Languages differ in their words per message, so length is ranked within each.
    lengths = pl.DataFrame({"size": corpus.sizes if words is None else words, "lang": spoken})
    ranks = lengths.select(((pl.col("size").rank() - 0.5) / pl.len()).over("lang"))
    suspects = {
        "genre": _as_classes(np.array(corpus.genres)),
        "language": _as_classes(spoken),
        "length": Target("", (), ranks.to_series().to_numpy()),
    }
    for target in corpus.targets.values():
        for name, suspect in suspects.items():
            found = _associate(target.take(rows), suspect.take(rows))
            if found and found.strength >= LEAST_STRENGTH and found.p_value < SIGNIFICANCE:
                what = "text length" if name == "length" else name
                yield Finding(
                    f"{name}-confound",
                    f"{target.name} goes with {what} ({found.measure} {found.strength:.2f}, "
                    f"p < {SIGNIFICANCE}). A model can score well by recognising the {what}.",
                    _remedies()[name],
                    target=target.name,
                )


def _as_classes(values: NDArray[np.str_]) -> Target:
    classes, codes = np.unique(values, return_inverse=True)
    return Target("", tuple(classes), codes.astype(np.float64))


def _associate(one: Target, other: Target) -> _Association | None:
    """A correlation from 0 to 1, less what chance alone would give. Numbers count by rank."""
    usable = one.known & other.known
    for target in one, other:
        if not target.is_numeric:
            usable[usable] = group_sizes(target.values[usable]) >= FEWEST_WITH_A_VALUE
    first, second = sorted((one.take(usable), other.take(usable)), key=lambda t: t.is_numeric)
    if usable.sum() < 2 * FEWEST_WITH_A_VALUE or not (np.ptp(first.values) * np.ptp(second.values)):
        return None
    if not second.is_numeric:
        return _cramers_v(_codes(first), _codes(second))
    ranks = _centred_ranks(second)
    if first.is_numeric:
        explained = np.corrcoef(_centred_ranks(first), ranks)[0, 1] ** 2
        return _from_variance("rank correlation", explained, 1, len(ranks))
    sizes, sums = np.bincount(_codes(first)), np.bincount(_codes(first), ranks)
    explained = (sums**2 / sizes).sum() / (ranks @ ranks)
    return _from_variance("correlation ratio", explained, len(sizes) - 1, len(ranks))


def _codes(target: Target) -> Integers:
    return np.unique(target.values, return_inverse=True)[1]


def _centred_ranks(target: Target) -> Floats:
    return pl.Series(target.values).rank().to_numpy() - (len(target.values) + 1) / 2


def _from_variance(measure: str, explained: float, terms: int, authors: int) -> _Association:
    """The F test and the adjusted R of a regression with this many terms."""
    free = authors - terms - 1
    left = max(1 - explained, 1e-12) / free
    strength = max(0, 1 - left * (authors - 1)) ** 0.5
    return _Association(measure, strength, fdtrc(terms, free, explained / terms / left))


def _cramers_v(one: Integers, other: Integers) -> _Association:
    sizes, other_sizes, authors = np.bincount(one), np.bincount(other), len(one)
    cells = group_sizes(one * len(other_sizes) + other)
    phi_squared = (cells / (sizes[one] * other_sizes[other])).sum() - 1
    free = len(sizes) - 1, len(other_sizes) - 1
    beyond_chance = max(0, phi_squared - free[0] * free[1] / (authors - 1))
    p_value = chdtrc(free[0] * free[1], max(0, authors * phi_squared))
    return _Association("Cramér's V", (beyond_chance / min(free)) ** 0.5, p_value)


def _remedies() -> dict[str, str]:
    return {
        "genre": (
            f"Balance the label within each genre, or check with evaluate "
            f"{option('by', 'genre')} "
            "that the model holds in a genre that it has not seen."
        ),
        "language": (
            "Each language gets its own model, so read each language's score against its own "
            f"baseline. In correlate, add {option('controls', 'lang')}."
        ),
        "length": "Keep the same amount of text for every author, or make sure that the authors "
        "you will profile were collected in the same way.",
    }
