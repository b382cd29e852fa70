"""Each author's rates of word categories, as a table."""

import os

import numpy as np
import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus import Corpus
from sociolect.text.dictionaries.categories import LANGUAGES, WORD_COUNT, load_dictionary


def category_rates(
    corpus: Corpus, dictionary: str | os.PathLike[str] | None = None
) -> pl.DataFrame:
    """A row per author: `author`, `lang`, `word_count`, and each other count divided by it.

    Without a `dictionary`, each author is counted with the built-in one for their language; all
    of those have the same columns. An author with no text has empty rates.
    """
    if corpus.rates is not None:
        raise SociolectError(
            f"{corpus.name} holds rates already. Give texts, without {option('rates', True)}."
        )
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
    table = {
        "author": pl.Series(corpus.authors, dtype=pl.String),
        "lang": pl.Series(corpus.languages, dtype=pl.String),
        **dict(zip(columns, rates.T, strict=True)),
    }
    words = pl.col(WORD_COUNT).fill_null(0).cast(pl.Int64)
    return pl.DataFrame(table, nan_to_null=True).with_columns(words)
