"""Each author's rates of word categories, as a table."""

import os

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus import Corpus
from sociolect.text.dictionaries.categories import (
    LANGUAGES,
    WORD_COUNT,
    distinct_names,
    load_dictionary,
)
from sociolect.text.lexicons.reading import is_weighted_lexicon, load_weighted_lexicon
from sociolect.text.lexicons.weighted import WeightedLexicon


def category_rates(
    corpus: Corpus, dictionary: str | os.PathLike[str] | None = None
) -> pl.DataFrame:
    """A row per author: `author`, `lang`, `word_count`, and each other count divided by it.

    Without a `dictionary`, each author is counted with the built-in one for their language; all
    of those have the same columns. An author with no text has empty rates. A weighted lexicon
    gives the number of `tokens` and its scores instead.
    """
    if corpus.rates is not None:
        raise SociolectError(
            f"{corpus.name} holds rates already. Give texts, without {option('rates', True)}."
        )
    if dictionary is not None and is_weighted_lexicon(dictionary):
        return _lexicon_scores(corpus, load_weighted_lexicon(dictionary))
    columns = load_dictionary(dictionary, LANGUAGES[0]).columns
    texts, languages = corpus.texts(), np.array(corpus.languages, object)
    rates = np.full((len(corpus), len(columns)), np.nan)
    has_text = corpus.sizes > 0
    for language in dict.fromkeys(languages[has_text]):
        rows = np.flatnonzero(has_text & (languages == language))
        try:
            compiled = load_dictionary(dictionary, language)
        except SociolectError as error:
            author = corpus.authors[rows[0]]
            raise SociolectError(f"{corpus.name}, author {author!r}: {error}") from None
        rates[rows] = compiled.rates([texts[row] for row in rows])
    words = pl.col(WORD_COUNT).fill_null(0).cast(pl.Int64)
    return _table(corpus, dict(zip(columns, rates.T, strict=True))).with_columns(words)


def _lexicon_scores(corpus: Corpus, lexicon: WeightedLexicon) -> pl.DataFrame:
    scores, tokens = lexicon.scores(corpus.texts())
    scores[tokens == 0] = np.nan
    names = distinct_names(lexicon.categories, ["tokens"])
    return _table(corpus, {"tokens": tokens, **dict(zip(names, scores.T, strict=True))})


def _table(corpus: Corpus, columns: dict[str, NDArray]) -> pl.DataFrame:
    authors = {
        "author": pl.Series(corpus.authors, dtype=pl.String),
        "lang": pl.Series(corpus.languages, dtype=pl.String),
    }
    return pl.DataFrame(authors | columns, nan_to_null=True)
