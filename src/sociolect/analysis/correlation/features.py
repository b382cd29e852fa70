"""What is tested: each author's rates of words and phrases, or of categories."""

import os
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.analysis.correlation.phrases import count_terms
from sociolect.analysis.correlation.tokens import number_tokens
from sociolect.analysis.rates import category_rates
from sociolect.corpus import Corpus
from sociolect.text.privacy import are_personal

DictionaryPath = str | os.PathLike[str] | None


class FeatureRates(NamedTuple):
    """Some features, with a row of values for each of the authors at `rows`."""

    names: list[str]
    rows: Integers
    values: csr_array


def wants_words(corpus: Corpus, features: str | None, dictionary: DictionaryPath) -> bool:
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


def term_rates(corpus: Corpus, min_df: int) -> FeatureRates:
    """Each term's uses per token of an author. Unlike its root or log, this ignores length."""
    tokens = number_tokens(corpus.texts(), min_df)
    names, counts = count_terms(tokens, min_df)
    public = ~are_personal(names)
    rates = diags_array(1 / np.maximum(np.diff(tokens.bounds), 1)) @ counts[:, public]
    return FeatureRates(list(compress(names, public)), np.arange(len(corpus)), csr_array(rates))


def category_blocks(corpus: Corpus, dictionary: DictionaryPath, min_df: int) -> list[FeatureRates]:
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
        blocks.append(FeatureRates(names, rows, csr_array(values[:, columns][rows])))
    return blocks
