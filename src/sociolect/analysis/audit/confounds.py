"""Labels that go with something else about the texts, which a model could learn in their place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect._base.wording import option
from sociolect.analysis.audit.dependence import Dependence
from sociolect.analysis.audit.description import Words, languages
from sociolect.analysis.audit.finding import Finding
from sociolect.corpus import Corpus, Covariate, Target
from sociolect.corpus.columns import column_key, map_option, split_target
from sociolect.corpus.labels.spelling import to_number
from sociolect.stats.multiple_testing import holm

# Genre, language and length are tested unasked, so a finding needs Cohen's medium effect.
LEAST_STRENGTH, SIGNIFICANCE = 0.3, 1e-3
# For the columns that a user suspects: his small effect, and the chance of any false alarm.
LEAST_NAMED_STRENGTH, FAMILY_WISE_ERROR = 0.1, 0.05
_PERMUTATIONS, _PERMUTATIONS_PER_TEST = 1999, 100
# As on a Likert scale. More are too many to leave out one by one.
_MOST_NUMBERS = 7


@dataclass(frozen=True)
class Confound:
    """A label against a column. With too few authors or values to test, there are no figures.

    Attributes:
        value: The strength, from 0 to 1, less what chance would give; `low` to `high` at 95%.
        p: From a permutation test, and adjusted by Holm's method for all the pairs tested.
        authors: Those compared. One stands for each group of linked authors.
    """

    target: str
    column: str
    measure: str | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    authors: int = 0

    def findings(self, corpus: Corpus) -> Iterator[Finding]:
        if self.p and self.p <= FAMILY_WISE_ERROR and (self.value or 0) >= LEAST_NAMED_STRENGTH:
            name = split_target(self.column)[0]
            yield Finding(
                "column-confound",
                f"{self.target} goes with {name} ({self.measure} {self.value:.2f}, from "
                f"{self.low:.2f} to {self.high:.2f}). A model may learn to recognise the "
                f"{name} in its place.",
                f"See what is left of the score with evaluate {_by(corpus, self.column)}. In "
                f"correlate, add {option('controls', self.column)}.",
                target=self.target,
            )


def _by(corpus: Corpus, column: str) -> str:
    """Each value that is left out takes four trainings, so many numbers are put into bands."""
    name, entries = split_target(column)[0], Covariate.of(corpus, column).entries
    if entries.classes or len(distinct := np.unique(entries.values)) <= _MOST_NUMBERS:
        return option("by", name)
    if any(to_number(value) is None for _, value in corpus.all_values(name)):  # dates
        return f"{option('by', 'period')}, after adding a column that has a few periods of {name}"
    thirds = np.quantile(entries.values, [1 / 3, 2 / 3], method="lower")
    ends = np.unique(np.minimum(thirds, distinct[-2]))
    bands = [f"..{end:.15g}={band}" for end, band in zip(ends, ("low", "middle"), strict=False)]
    return f"{option('by', name)} and {map_option(name, ';'.join([*bands, '..=high']))}"


def named_confounds(corpus: Corpus, columns: Sequence[str], groups: Integers) -> list[Confound]:
    """Each target against each column."""
    if columns:
        corpus.require_targets()
    covariates = {column: Covariate.of(corpus, column) for column in columns}
    pairs = {
        (name, column): Dependence.of(Covariate.constant(target), covariate, groups)
        for column, covariate in covariates.items()
        for name, target in corpus.targets.items()
        if column_key(name) != column_key(covariate.entries.name)
    }
    tested = {pair: found for pair, found in pairs.items() if found}
    permutations = max(_PERMUTATIONS, _PERMUTATIONS_PER_TEST * len(tested))
    adjusted = holm(np.array([one.p_value(permutations) for one in tested.values()]))
    results = {
        pair: Confound(*pair, one.measure, *one.strength(), p, one.authors)
        for (pair, one), p in zip(tested.items(), adjusted.tolist(), strict=True)
    }
    return [results.get(pair) or Confound(*pair) for pair in pairs]


def usual_confounds(corpus: Corpus, words: Words, groups: Integers) -> Iterator[Finding]:
    """Genre, language and the length of the text."""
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
            found = Dependence.of(Covariate.constant(target), Covariate.constant(suspect), groups)
            if not found or (strength := found.strength().value) < LEAST_STRENGTH:
                continue
            if found.p_value(_PERMUTATIONS) < SIGNIFICANCE:
                what = "text length" if name == "length" else name
                yield Finding(
                    f"{name}-confound",
                    f"{target.name} goes with {what} ({found.measure} {strength:.2f}, "
                    f"p < {SIGNIFICANCE}). A model can score well by recognising the {what}.",
                    _remedies()[name],
                    target=target.name,
                )


def _as_classes(values: NDArray[np.str_]) -> Target:
    classes, codes = np.unique(values, return_inverse=True)
    return Target("", tuple(classes), codes.astype(np.float64))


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
