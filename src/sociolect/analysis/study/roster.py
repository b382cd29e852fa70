"""A first pass over a corpus: everyone's id and columns, and the texts of only a few."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect.cluster.batches import Batches, map_batches
from sociolect.corpus import Corpus
from sociolect.corpus.author_rows import rows_among
from sociolect.corpus.columns import column_key
from sociolect.corpus.labels.spelling import natural_order

_DOCUMENTS = {"author": pl.String, "text": pl.String, "lang": pl.String, "genre": pl.String}
_ALWAYS_THERE = ("author", "lang", "genre")


class Wanted(NamedTuple):
    """`columns` have one value for each author, and `memberships` any number."""

    texts_of: set[str]
    columns: Sequence[str] = ()
    memberships: Sequence[str] = ()


class Entries(NamedTuple):
    """What one batch adds. The frames lack the columns that the batch does."""

    name: str
    id_type: pl.DataType
    authors: pl.DataFrame
    memberships: dict[str, pl.DataFrame]
    documents: pl.DataFrame


def entries(wanted: Wanted, batch: Corpus) -> Entries:
    there, ids = (*_ALWAYS_THERE, *batch.columns), pl.Series("author", batch.authors, pl.String)
    keys = {column_key(name) for name in wanted.columns}.intersection(there) - {"author"}
    columns = [pl.Series(key, batch.column(key), pl.String) for key in keys]
    memberships = {
        key: memberships_in(batch, key)
        for key in map(column_key, wanted.memberships)
        if key in there
    }
    few = batch.take(ids.is_in(list(wanted.texts_of)).to_numpy())
    about = {"author": few.authors, "lang": few.languages, "genre": few.genres}
    documents = few.documents.select("author", "text").join(
        pl.DataFrame(about, dict.fromkeys(about, pl.String)), "author", maintain_order="left"
    )
    # Gathered strings would keep the whole batch in memory.
    documents = pl.DataFrame(documents.to_dict(as_series=False), _DOCUMENTS)
    authors = pl.DataFrame([ids, *columns])
    return Entries(batch.name, batch.ids().dtype, authors, memberships, documents)


def memberships_in(corpus: Corpus, column: str) -> pl.DataFrame:
    """A row for each `author` and `value` of theirs."""
    pairs = [(corpus.authors[row], value) for row, value in corpus.all_values(column)]
    return pl.DataFrame(pairs, {"author": pl.String, "value": pl.String}, orient="row")


@dataclass(frozen=True)
class Roster:
    """`table` has a row per author, in the order of the ids."""

    name: str
    id_type: pl.DataType
    table: pl.DataFrame
    memberships: dict[str, pl.DataFrame]
    documents: pl.DataFrame

    @classmethod
    def of(cls, batches: Batches, wanted: Wanted) -> "Roster":
        parts = list(map_batches(partial(entries, wanted), batches, "Reading authors"))
        if not parts:
            raise no_authors()
        keys = {key for part in parts for key in part.memberships}
        return cls(
            parts[0].name,
            parts[0].id_type if len({part.id_type for part in parts}) == 1 else pl.String(),
            pl.concat([part.authors for part in parts], how="diagonal").sort("author").rechunk(),
            {k: pl.concat(p.memberships[k] for p in parts if k in p.memberships) for k in keys},
            pl.concat(part.documents for part in parts),
        )

    def __len__(self) -> int:
        return self.table.height

    @property
    def authors(self) -> pl.Series:
        return self.table["author"]

    def rows_of(self, ids: pl.Series | Sequence[str]) -> Integers:
        return rows_among(self.authors, ids)

    def members(self, memberships: pl.DataFrame) -> dict[str, Integers]:
        """The authors who have each value, with the values in their natural order."""
        rows = memberships.with_columns(row=self.rows_of(memberships["author"]))
        parts = rows.filter(pl.col("row") >= 0).partition_by("value", as_dict=True)
        found = {value: np.unique(part["row"].to_numpy()) for (value,), part in parts.items()}
        return {value: found[value] for value in sorted(found, key=natural_order)}


def no_authors() -> SociolectError:
    return SociolectError(
        "There are no authors. Give a corpus, or batches that have not been used up."
    )
