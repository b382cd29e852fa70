"""A test of each feature against the target, with the controls held constant."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.sparse import SparseRows
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.correlation.features import (
    DictionaryPath,
    FeatureRates,
    category_blocks,
    term_rates,
    wants_words,
)
from sociolect.analysis.correlation.repeats import with_repeats
from sociolect.analysis.correlation.result import IS_FINDING, Correlations, CorrelationStudy
from sociolect.corpus import Corpus, Covariate, Target
from sociolect.corpus.columns import column_key
from sociolect.links.groups import author_groups
from sociolect.stats.association import Regressions
from sociolect.stats.multiple_testing import benjamini_hochberg
from sociolect.text.ngrams.tfidf import document_frequencies

# Unless the user says otherwise, a feature needs this many users, and this part of all authors.
MIN_DF, SMALLEST_PART = 5, 0.01
FEWEST_DEGREES_OF_FREEDOM = 3

_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("target", "class", "feature"), pl.String),
        **dict.fromkeys(("r", "low", "high", "p", "q", "slope", "mean"), pl.Float64),
        "authors": pl.Int64,
    }
)


def correlate(
    corpus: Corpus,
    target: str,
    controls: Sequence[str],
    dictionary: DictionaryPath,
    features: str | None,
    min_authors: int | None,
    group: str,
) -> Correlations:
    by_words = wants_words(corpus, features, dictionary)
    if min_authors is not None and min_authors < 1:
        raise SociolectError(f"{option('min_authors')} is {min_authors}. Give a number from 1 up.")
    outcome, held = _label(corpus, target), [_control(corpus, name) for name in controls]
    names = [one.entries.name for one in held]
    rows = _complete_rows(corpus, [Covariate.constant(outcome), *held])
    linked = author_groups(corpus, group)
    for reason in linked.reasons:
        log.info(f"{reason} The tests allow for this.")
    corpus, outcome, groups = corpus.take(rows), outcome.take(rows), linked.groups[rows]
    design = np.column_stack([np.zeros(len(rows)), *(_held(corpus, one, rows) for one in held)])
    _check_design(corpus, outcome, names, design, groups)

    min_df = min_authors or max(MIN_DF, int(np.ceil(SMALLEST_PART * len(corpus))))
    blocks = (
        [term_rates(corpus, min_df)] if by_words else category_blocks(corpus, dictionary, min_df)
    )
    tables = [table for block in blocks for table in _test(block, outcome, design, groups)]
    table = pl.concat(tables).drop_nans("p") if tables else pl.DataFrame()
    if table.is_empty():
        raise SociolectError(
            f"{corpus.name} has no {'word' if by_words else 'category'} that varies and that "
            f"{counted(min_df, 'author')} use. Lower {option('min_authors')}, or add authors."
        )
    table = table.with_columns(q=benjamini_hochberg(table["p"].to_numpy()))
    by_class = pl.col("class").cast(pl.Enum(outcome.classes))
    table = table.select(_SCHEMA.names()).cast(_SCHEMA).sort(by_class, "p", "feature")
    # The name of a category is no phrase.
    table = with_repeats(table, IS_FINDING & by_words)
    study = CorrelationStudy(corpus, outcome, names, group, min_df, blocks, by_words, dictionary)
    return Correlations.of(table, study)


def _label(corpus: Corpus, name: str) -> Target:
    if column_key(name) not in ("lang", "genre") or name in corpus.targets:
        return corpus.target(name)
    values = [value or "unknown" for value in corpus.column(name)]
    classes, codes = np.unique(values, return_inverse=True)
    return Target(column_key(name), tuple(classes.tolist()), codes.astype(np.float64))


def _control(corpus: Corpus, name: str) -> Covariate:
    """An author of unknown language or genre is kept, in a class of that name."""
    control = Covariate.of(corpus, name)
    if column_key(name) in ("lang", "genre") and not control.varies:
        return Covariate.constant(_label(corpus, name))
    return control


def _complete_rows(corpus: Corpus, labels: Sequence[Covariate]) -> Integers:
    rows = np.flatnonzero(corpus.sizes)
    for one in labels:
        rows = rows[np.isin(rows, one.owners)]
    names = listing(one.entries.name for one in labels)
    if not len(rows):
        raise SociolectError(
            f"No author of {corpus.name} has text and a value for each of: {names}. "
            "Fill in the labels, or use fewer controls."
        )
    if left_out := len(corpus) - len(rows):
        log.warning(f"{counted(left_out, 'author')} left out, for lack of text or of: {names}.")
    return rows


def _held(corpus: Corpus, control: Covariate, rows: Integers) -> Floats:
    """A rate is a mean over an author's text, so a control that varies enters as the same mean."""
    columns = control.matrix()[rows]
    used = np.unique(columns.indices)
    if len(used) > len(rows):  # Refused before the columns are made dense.
        raise SociolectError(
            f"{corpus.name} has {counted(len(rows), 'usable author')} and {len(used):,} values of "
            f"{control.entries.name}: too few authors for a test. Join values with "
            f"{option('maps')}, or leave out that {option('controls')}."
        )
    return columns[:, used].toarray()


def _columns(target: Target) -> list[tuple[str | None, Floats]]:
    """A number as it is, or an indicator for each class that has authors."""
    if target.is_numeric:
        return [(None, target.values)]
    present = np.unique(target.values).astype(np.int64)
    return [(target.classes[index], (target.values == index) * 1.0) for index in present]


def _check_design(
    corpus: Corpus, outcome: Target, held: Sequence[str], design: NDArray, groups: NDArray
) -> None:
    if not np.ptp(outcome.values):
        raise SociolectError(
            f"{corpus.name}: {outcome.name} has only one value among the authors with text. Add "
            f"authors with another, or choose another {option('target')}."
        )
    model = Regressions(csr_array((len(corpus), 0)), design, groups)
    if model.degrees_of_freedom < FEWEST_DEGREES_OF_FREEDOM:
        raise SociolectError(
            f"{corpus.name} has {counted(len(corpus), 'usable author')} in "
            f"{counted(len(np.unique(groups)), 'independent group')}: too few for a test. "
            "Add authors, or use fewer controls or smaller groups."
        )
    columns, controls = _columns(outcome), listing(held)
    fixed = [name for name, column in columns if model.on(column) is None]
    if len(fixed) == len(columns):
        raise SociolectError(
            f"{corpus.name}: {outcome.name} follows from the controls ({controls}), so nothing is "
            f"left to explain. Leave out the {option('controls')} that repeats it."
        )
    if fixed:
        log.warning(f"Not tested, since the controls ({controls}) fix them: {listing(fixed)}.")
    if len(set(corpus.languages) - {None}) > 1 and "lang" not in (outcome.name, *held):
        log.warning(
            f"{corpus.name} has several languages. To compare within each: "
            f"{option('controls', 'lang')}."
        )


def _test(
    features: FeatureRates, outcome: Target, design: NDArray, groups: NDArray
) -> Iterator[pl.DataFrame]:
    rows = features.rows
    model = Regressions(features.values, design[rows], groups[rows])
    if model.degrees_of_freedom < FEWEST_DEGREES_OF_FREEDOM:
        return
    usage = {
        "feature": pl.Series(features.names, dtype=pl.String),
        "mean": features.values.sum(axis=0) / len(rows),
        "authors": document_frequencies(SparseRows.of(features.values)),
    }
    for name, column in _columns(outcome.take(rows)):
        if found := model.on(column):
            yield pl.DataFrame({**usage, **found._asdict()}).with_columns(
                pl.lit(name, pl.String).alias("class"), target=pl.lit(outcome.name)
            )
