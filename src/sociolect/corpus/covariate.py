"""A column that may vary within an author, such as the prompt of an essay or its date."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
import scipy

from sociolect._base.arrays import Floats, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted
from sociolect.corpus.columns import column_key, split_target
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.labels.dates import as_years
from sociolect.corpus.labels.spelling import natural_order, normalise_label, respelled
from sociolect.corpus.target import Target


@dataclass(frozen=True, eq=False)
class Covariate:
    """Classes, numbers or dates, with an entry for each author and value.

    To hold a column constant in a regression over authors, whether it varies or not:

        covariate = Covariate.of(corpus, "prompt")  # or "year:class", as for a target
        controls = covariate.columns()  # a row per author, NaN for one who has no value

    An author's rate of a word is the mean of their documents' rates, weighted by length. So the
    control that matches it is the same mean of the column. For a value per document, see
    `document_values`.

    Attributes:
        entries: The value of each entry. A date is a number of years, such as 2020.5.
        owners: The position in the corpus of each entry's author.
        shares: Of that author's text with any value, the part with this one. With rates or
            a column of the labels file, the part of their rows.
    """

    entries: Target
    owners: Integers
    shares: Floats
    authors: int

    @classmethod
    def of(cls, corpus: Corpus, request: str) -> Covariate:
        name, kind = split_target(request)
        if kind is None and name in corpus.targets:
            return cls.constant(corpus.targets[name])
        table = _amounts(corpus, name)
        years = None if kind == "class" else as_years(table["value"], corpus.name, name)
        if years is not None:
            table = table.with_columns(value=years)
        elif column_key(name) not in ("lang", "genre"):
            labels = respelled(table["value"], lambda cell: normalise_label(column_key(name), cell))
            table = table.with_columns(value=labels)
        table = table.drop_nulls().group_by("owner", "value").sum().sort("owner", "value")
        shares = table.select(pl.col("amount") / pl.sum("amount").over("owner")).to_series()
        entries = _interpreted(corpus, name, kind, table["value"])
        return cls(entries, table["owner"].to_numpy(), shares.to_numpy(), len(corpus))

    @classmethod
    def constant(cls, target: Target) -> Covariate:
        rows = np.flatnonzero(target.known)
        return cls(target.take(rows), rows, np.ones(len(rows)), len(target.values))

    @property
    def varies(self) -> bool:
        """Whether some author has two values."""
        return bool((np.diff(self.owners) == 0).any())

    def matrix(self) -> scipy.sparse.csr_array:
        """For each author the mean number, or the share of each class; empty without a value."""
        values, classes = self.entries.values, len(self.entries.classes)
        cells = self.shares if classes else self.shares * values
        places = values.astype(np.int64) if classes else np.zeros_like(self.owners)
        return scipy.sparse.csr_array(
            (cells, (self.owners, places)), shape=(self.authors, classes or 1)
        )

    def columns(self) -> Floats:
        """As `Target.columns`, which it equals for a column that does not vary."""
        known = np.bincount(self.owners, minlength=self.authors) > 0
        return np.where(known[:, None], self.matrix().toarray(), np.nan)


def document_values(corpus: Corpus, column: str) -> pl.Series:
    """The value of a column for each row of `documents`; null where there is none."""
    key, documents = column_key(column), corpus._documents
    if corpus.is_constant(column) or key not in documents.frame:
        return pl.Series(key, corpus.column(column), pl.String).gather(documents.owners)
    return corpus._attributes.of_rows(key, documents)


def split_by(corpus: Corpus, column: str, missing: str | None = None) -> dict[str, Corpus]:
    """A corpus for each value of a column. An author with several values is in several.

    What has no value is left out, or goes by the name `missing`.
    """
    key = column_key(column)
    if corpus.rates is not None:
        pairs = corpus.all_values(column)
        if len(pairs) > len({author for author, _ in pairs}):
            raise SociolectError(
                f"{corpus.name}: {column} varies within authors, whose rates are averaged over "
                f"all their rows. Give the texts instead, or a table for each {column}."
            )
    if corpus.rates is not None or corpus.is_constant(key) or key not in corpus._documents.frame:
        values = np.array([value or missing for value in corpus.column(column)], dtype=object)
        names = sorted(set(values) - {None}, key=natural_order)
        return {name: corpus.take(np.flatnonzero(values == name)) for name in names}
    parts = document_values(corpus, column).fill_null(pl.lit(missing, pl.String))
    if unplaced := parts.null_count():
        log.warning("Left out %s with no %s.", counted(unplaced, "document"), column)
    names = sorted(parts.drop_nulls().unique(), key=natural_order)
    return {name: corpus.with_documents(parts.eq_missing(name)) for name in names}


def _amounts(corpus: Corpus, name: str) -> pl.DataFrame:
    """How much (`amount`) each `owner` wrote with each `value`."""
    schema = {"owner": pl.Int64, "value": pl.String, "amount": pl.Int64}
    if corpus.rates is not None or column_key(name) not in corpus._documents.frame:
        rows = [(*pair, count) for pair, count in corpus.all_values(name).items()]
        return pl.DataFrame(rows, schema, orient="row")
    documents = corpus._documents
    columns = (
        documents.owners,
        document_values(corpus, name),
        documents.frame["text"].str.len_chars(),
    )
    table = pl.DataFrame(dict(zip(schema, columns, strict=True)), schema)
    return table.drop_nulls().group_by("owner", "value").sum()


def _interpreted(corpus: Corpus, name: str, kind: str | None, values: pl.Series) -> Target:
    if values.dtype.is_numeric():
        return Target(name, (), values.to_numpy())
    if kind != "class" and column_key(name) not in ("lang", "genre"):
        return corpus._attributes.interpret(column_key(name), name, kind, values.to_list())
    classes = tuple(sorted(values.unique(), key=natural_order))
    codes = values.cast(pl.Enum(classes)).to_physical().cast(pl.Float64)
    return Target(name, classes, codes.to_numpy())
