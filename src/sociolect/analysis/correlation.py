"""The words or categories that go with a target, other things being equal."""

import os
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.stats import false_discovery_control

from sociolect._base.arrays import Floats, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.sparse import SparseRows
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.rates import category_rates
from sociolect.corpus import DOCUMENT_BREAK, Corpus, Target
from sociolect.corpus.columns import column_key
from sociolect.links.groups import author_groups
from sociolect.stats.association import Regressions
from sociolect.text.ngrams.counting import Analyzer, count_ngrams
from sociolect.text.ngrams.tfidf import document_frequencies
from sociolect.text.ngrams.tracing import name_ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary
from sociolect.text.privacy import are_personal

# Unless the user says otherwise, a feature needs this many users, and this part of all authors.
MIN_DF, SMALLEST_PART = 5, 0.01
FEWEST_DEGREES_OF_FREEDOM = 3

_WORDS = Analyzer("word")
_SCHEMA = pl.Schema(
    {
        **dict.fromkeys(("target", "class", "feature"), pl.String),
        **dict.fromkeys(("r", "low", "high", "p", "q", "slope", "mean"), pl.Float64),
        "authors": pl.Int64,
    }
)

Dictionary = str | os.PathLike[str] | None


class _Features(NamedTuple):
    """Some features, with a row of values for each of the authors at `rows`."""

    names: list[str]
    rows: Integers
    values: csr_array


def correlate(
    corpus: Corpus,
    target: str,
    controls: Sequence[str],
    dictionary: Dictionary,
    features: str | None,
    min_authors: int | None,
    group: str,
) -> pl.DataFrame:
    by_words = _wants_words(corpus, features, dictionary)
    if min_authors is not None and min_authors < 1:
        raise SociolectError(f"{option('min_authors')} is {min_authors}. Give a number from 1 up.")
    labels = [_label(corpus, name) for name in (target, *controls)]
    rows = _complete_rows(corpus, labels)
    linked = author_groups(corpus, group)
    for reason in linked.reasons:
        log.info(f"{reason} The tests allow for this.")
    corpus, groups = corpus.take(rows), linked.groups[rows]
    outcome, *held = (label.take(rows) for label in labels)
    design = np.column_stack([np.zeros(len(rows)), *(c for t in held for _, c in _columns(t))])
    _check_design(corpus, outcome, held, design, groups)

    min_df = min_authors or max(MIN_DF, int(np.ceil(SMALLEST_PART * len(corpus))))
    blocks = [_word_rates(corpus, min_df)] if by_words else _categories(corpus, dictionary, min_df)
    tables = [table for block in blocks for table in _test(block, outcome, design, groups)]
    table = pl.concat(tables).drop_nans("p") if tables else pl.DataFrame()
    if table.is_empty():
        raise SociolectError(
            f"{corpus.name} has no {'word' if by_words else 'category'} that varies and that "
            f"{counted(min_df, 'author')} use. Lower {option('min_authors')}, or add authors."
        )
    table = table.with_columns(q=false_discovery_control(table["p"].to_numpy()))
    by_class = pl.col("class").cast(pl.Enum(outcome.classes))
    return table.select(_SCHEMA.names()).cast(_SCHEMA).sort(by_class, "p", "feature")


def _wants_words(corpus: Corpus, features: str | None, dictionary: Dictionary) -> bool:
    if features not in ("words", "categories", None):
        raise SociolectError(f"{option('features')} is {features!r}. Choose words or categories.")
    if corpus.rates is not None and (features == "words" or dictionary is not None):
        raise SociolectError(
            f"{corpus.name} holds rates and no words to count. Give texts, or leave out "
            f"{option('features')} and {option('dictionary')} to test the rates as they are."
        )
    if features == "words" and dictionary is not None:
        raise SociolectError(
            f"A dictionary gives categories. Leave out {option('features', 'words')}."
        )
    return features != "categories" and dictionary is None and corpus.rates is None


def _label(corpus: Corpus, name: str) -> Target:
    if column_key(name) not in ("lang", "genre") or name in corpus.targets:
        return corpus.target(name)
    values = [value or "unknown" for value in corpus.column(name)]
    classes, codes = np.unique(values, return_inverse=True)
    return Target(column_key(name), tuple(classes.tolist()), codes.astype(np.float64))


def _complete_rows(corpus: Corpus, labels: Sequence[Target]) -> Integers:
    rows = np.flatnonzero(np.all([corpus.sizes > 0, *(label.known for label in labels)], axis=0))
    names = listing(label.name for label in labels)
    if not len(rows):
        raise SociolectError(
            f"No author of {corpus.name} has text and a value for each of: {names}. "
            "Fill in the labels, or use fewer controls."
        )
    if left_out := len(corpus) - len(rows):
        log.warning(f"{counted(left_out, 'author')} left out, for lack of text or of: {names}.")
    return rows


def _columns(target: Target) -> list[tuple[str | None, Floats]]:
    """A number as it is, or an indicator for each class that has authors."""
    if target.is_numeric:
        return [(None, target.values)]
    present = np.unique(target.values).astype(np.int64)
    return [(target.classes[index], (target.values == index) * 1.0) for index in present]


def _check_design(
    corpus: Corpus, outcome: Target, held: Sequence[Target], design: NDArray, groups: NDArray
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
    columns, controls = _columns(outcome), listing(label.name for label in held)
    fixed = [name for name, column in columns if model.on(column) is None]
    if len(fixed) == len(columns):
        raise SociolectError(
            f"{corpus.name}: {outcome.name} follows from the controls ({controls}), so nothing is "
            f"left to explain. Leave out the {option('controls')} that repeats it."
        )
    if fixed:
        log.warning(f"Not tested, since the controls ({controls}) fix them: {listing(fixed)}.")
    if len(set(corpus.languages) - {None}) > 1 and "lang" not in (t.name for t in (outcome, *held)):
        log.warning(
            f"{corpus.name} has several languages. To compare within each: "
            f"{option('controls', 'lang')}."
        )


def _word_rates(corpus: Corpus, min_df: int) -> _Features:
    """Each token's part of an author's tokens. Unlike its root or log, this ignores length."""
    texts = corpus.texts()
    bags = count_ngrams([*texts, DOCUMENT_BREAK], {"words": _WORDS})["words"]
    bags, breaks = bags[:-1], bags.keys[bags.starts[-1] : bags.ends[-1]]
    bags.counts[np.isin(bags.keys, breaks)] = 0
    keys = np.setdiff1d(Vocabulary.learn(bags, min_df).keys, breaks)
    names = name_ngrams(keys, texts, _WORDS)
    public, tokens = ~are_personal(names), np.maximum(bags.totals(), 1)
    rates = diags_array(1 / tokens) @ Vocabulary(keys[public]).matrix(bags)
    return _Features(list(compress(names, public)), np.arange(len(corpus)), csr_array(rates))


def _categories(corpus: Corpus, dictionary: Dictionary, min_df: int) -> list[_Features]:
    """A block for each pattern of empty cells, so that a gap costs only its own column."""
    rates = corpus.rates
    if rates is None:
        rates = category_rates(corpus, dictionary).drop("author", "lang")
    values = rates.to_numpy().astype(np.float64)
    known = np.isfinite(values)
    patterns: dict[bytes, list[int]] = {}
    for column in np.flatnonzero((known & (values != 0)).sum(axis=0) >= min_df).tolist():
        patterns.setdefault(known[:, column].tobytes(), []).append(column)
    blocks = []
    for columns in patterns.values():
        rows, names = np.flatnonzero(known[:, columns[0]]), [rates.columns[c] for c in columns]
        blocks.append(_Features(names, rows, csr_array(values[:, columns][rows])))
    return blocks


def _test(
    features: _Features, outcome: Target, design: NDArray, groups: NDArray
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
