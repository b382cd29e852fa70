"""A frame whose rows are grouped by author, so that taking some authors is cheap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Integers

_OWNER = "OWNER"
_FEW_ROWS = 2000


def sort_by_author_and_text(rows: pl.DataFrame) -> pl.DataFrame:
    if rows.height < _FEW_ROWS:
        return rows.sort("author", "text").rechunk()
    # Many short sorts take a fifth of the time of one long one.
    groups = rows.select("author", "text").with_row_index().group_by("author")
    order = groups.agg(pl.col("index").sort_by("text")).sort("author")["index"].explode()
    return rows.rechunk()[order]


def rows_among(authors: pl.Series, ids: pl.Series | Sequence[str]) -> Integers:
    """Each id's position among sorted authors, or -1."""
    ids = pl.Series(ids, dtype=pl.String)
    rows = authors.search_sorted(ids).clip(upper_bound=len(authors) - 1)
    return np.where((authors.gather(rows) == ids).to_numpy(), rows.to_numpy().astype(np.int64), -1)


@dataclass(frozen=True, eq=False)
class AuthorRows:
    """The rows of author `i` are those from `offsets[i]` up to `offsets[i + 1]`."""

    frame: pl.DataFrame
    offsets: Integers

    @classmethod
    def of_sorted(cls, frame: pl.DataFrame, authors: pl.Series) -> "AuthorRows":
        """Index a frame that is sorted by author and holds no one but the sorted `authors`."""
        if len(authors) == 1:
            return cls(frame, np.array([0, frame.height]))
        starts = frame["author"].search_sorted(authors).to_numpy().astype(np.int64)
        return cls(frame, np.append(starts, frame.height))

    @property
    def counts(self) -> Integers:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Integers:
        """For each row, the index of its author."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def take(self, authors: NDArray[np.integer]) -> "AuthorRows":
        starts = self.offsets[authors]
        counts = self.offsets[authors + 1] - starts
        offsets = np.append(0, np.cumsum(counts))
        if len(authors) and (np.diff(authors) == 1).all():  # A slice copies nothing.
            return AuthorRows(self.frame.slice(starts[0], offsets[-1]), offsets)
        rows = np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
        return AuthorRows(self.frame[rows], offsets)

    def filter(self, wanted: pl.Series) -> "AuthorRows":
        """Keep some rows, and every author."""
        if wanted.all():
            return self
        kept_before = np.append(0, np.cumsum(wanted.to_numpy()))
        return AuthorRows(self.frame.filter(wanted), kept_before[self.offsets])

    def sums(self, values: NDArray[np.integer]) -> Integers:
        """Each author's total of a value per row."""
        return np.diff(np.append(0, np.cumsum(values, dtype=np.int64))[self.offsets])

    def distinct(self, column: str) -> Iterator[tuple[int, str, int, int]]:
        """Each author's distinct values of a column: author, value, count, first row."""
        if column not in self.frame.columns:
            return iter(())
        values = pl.DataFrame({_OWNER: self.owners, "value": self.frame[column].cast(pl.String)})
        groups = values.lazy().with_row_index().drop_nulls().group_by(_OWNER, "value")
        return groups.agg(pl.len(), pl.col("index").min()).sort("index").collect().iter_rows()
