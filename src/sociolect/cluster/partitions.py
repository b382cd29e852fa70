"""The parts of a source, read on several machines and regrouped by author."""

import os
import pickle
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from sociolect._base.files import user_path
from sociolect.cluster.planning import Part, Plan, make_plan, not_divisible, pieces_of
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.notes import Note, log_notes
from sociolect.io import limits
from sociolect.io.batches import by_bucket, corpus_of_bucket, loads_of, prepared_pieces
from sociolect.io.formats.frames import stack
from sociolect.io.ids import check_most_rows_have_ids
from sociolect.io.options import ReadOptions
from sociolect.io.reading import no_rows, standard_pieces, with_labels
from sociolect.io.source import Source


class Account(NamedTuple):
    """What a read learns beside the rows."""

    notes: list[Note]
    id_types: set[pl.DataType]
    has_rows: bool

    @classmethod
    def of_parts(cls, shares: Iterable[bytes]) -> "Account":
        parts: list[Account] = list(map(pickle.loads, shares))
        return cls(
            [note for part in parts for note in part.notes],
            {kind for part in parts for kind in part.id_types},
            any(part.has_rows for part in parts),
        )


class Partitioned:
    """A source that is read elsewhere. Only its labels file is read where this is made."""

    def __init__(self, path: object, options: ReadOptions) -> None:
        if not isinstance(path, str | os.PathLike) or path == "-":
            raise not_divisible("Standard input" if isinstance(path, str) else "Data in memory")
        self.source = Source(user_path(path).absolute().as_posix(), ())
        # A labels file that lies among the tables is not one of them.
        labels = user_path(options.labels).absolute() if isinstance(options.labels, str) else None
        self.options = replace(
            options, labels=labels, alongside=(), unlabelled=True, named_only=not options.rates
        )
        self.largest_part = limits.BATCH_SIZE

    def plan(self, wanted: int) -> Plan:
        return make_plan(self.source.name, self.options, wanted, self.largest_part)

    def add_labels(self, plan: Plan, given: ReadOptions) -> None:
        """Which options are for the labels depends on the formats, which only a worker can see."""
        options = replace(self.options, labels=given.labels, alongside=given.alongside)
        self.source, options = with_labels([replace(self.source, takes=plan.takes)], options)
        self.options = replace(options, labels=None, alongside=())

    def split(self, part: Part, buckets: int) -> Iterator[tuple[int, bytes]]:
        """A part's cleaned rows, by bucket, and in one more bucket its `Account`.

        All the rows of an author fall in the same one.
        """
        own = Source(self.source.name, (), is_table=True)
        own.pieces = pieces_of(part, own.name, self.options, own.notes)
        merged, has_rows = replace(self.source, id_types=set(), notes=[]), False
        merged.pieces = standard_pieces([own], merged, self.options, is_whole=False)
        for rows in map(stack, loads_of(prepared_pieces(merged, self.options))):
            # Polars' own hash may differ between two machines, which would cut an author in two.
            authors, has_rows = rows["author"].unique(), True
            places = pl.Series(map(zlib.crc32, authors.cast(pl.Binary).to_list())) % buckets
            yield from by_bucket(rows, pl.col("author").replace_strict(authors, places))
        yield buckets, pickle.dumps(Account(merged.notes, merged.id_types, has_rows))

    def gather(self, shares: Iterable[bytes], account: Account) -> Corpus:
        """The authors of one bucket, from its share of every part."""
        source = replace(self.source, id_types=account.id_types)
        return corpus_of_bucket(map(pl.read_ipc_stream, shares), source, self.options)

    def log(self, account: Account) -> None:
        """Say what the whole read left out."""
        check_most_rows_have_ids(account.notes)
        if not account.has_rows:
            raise no_rows(self.source.name)
        log_notes(self.source.name, [*self.source.notes, *account.notes])
