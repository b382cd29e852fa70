"""Parquet cut into parts that several machines can read, and regrouped by author."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.parallel import slices_by_size
from sociolect._base.wording import option
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.notes import Note, log_notes
from sociolect.io import limits
from sociolect.io.batches import by_bucket, corpus_of_bucket, prepared_pieces
from sociolect.io.bytes.failures import reading
from sociolect.io.bytes.signatures import PARQUET_MARK
from sociolect.io.formats.frames import numbered, stack
from sociolect.io.formats.parquet import (
    USUAL_COMPRESSION,
    needed_columns,
    row_count,
    scan,
    with_partition_columns,
)
from sociolect.io.ids import check_most_rows_have_ids, typed_ids
from sociolect.io.opening import open_source
from sociolect.io.options import ReadOptions
from sociolect.io.reading import no_rows, standard_pieces, with_labels
from sociolect.io.rows import author_key
from sociolect.io.source import NAMES, Source

_ROWS_TO_WEIGH = 10_000
_ROWS_AT_A_TIME = 100_000
_SMALLEST_PART = 4_000_000


class RowRange(NamedTuple):
    """Consecutive rows of one file."""

    file: str
    start: int
    length: int


Partition = list[RowRange]


class Plan(NamedTuple):
    parts: list[Partition]
    id_types: set[pl.DataType]


class Partitioned:
    """A source that is read elsewhere. Only its labels file is read where this is made."""

    def __init__(self, path: object, options: ReadOptions) -> None:
        if not isinstance(path, str | os.PathLike) or path == "-":
            raise _not_parquet("Standard input" if isinstance(path, str) else "Data in memory")
        name = Path(path).expanduser().absolute().as_posix()
        options = replace(options, unlabelled=True, named_only=not options.rates)
        self.source, options = with_labels([Source(name, (), takes=NAMES)], options)
        # A labels file that lies among the tables is not one of them.
        self.labels_file = (
            str(Path(options.labels).absolute()) if isinstance(options.labels, str) else None
        )
        self.options = replace(options, labels=None, alongside=())
        self.largest_part = limits.BATCH_SIZE

    def plan(self, wanted: int) -> Plan:
        """About so many parts, or more where they would be too large for memory."""
        name = self.source.name
        with reading(name):
            files = open_source(name, replace(self.options, labels=self.labels_file)).tables
            others = [f.name for f in files if not (f.path and f.start().startswith(PARQUET_MARK))]
        if others or not files:
            raise _not_parquet(others[0] if others else name)
        heights = {}
        for file in files:
            with reading(file.name):
                heights[file] = row_count(scan(Path(file.name)))
        largest = max(files, key=heights.__getitem__)
        if not heights[largest]:
            raise no_rows(name)
        with reading(largest.name):
            head = self._scan(largest.name).head(_ROWS_TO_WEIGH).collect()
        unpacked = head.estimated_size() / head.height * heights[largest]
        expansion = max(USUAL_COMPRESSION, unpacked / largest.size)
        total = expansion * sum(file.size for file in files)
        limit = min(self.largest_part, max(_SMALLEST_PART, total / wanted))
        runs, sizes = [], []
        for file, height in heights.items():
            row_size = expansion * file.size / max(height, 1)
            step = max(1, int(limit / row_size))
            for start in range(0, height, step):
                runs.append(RowRange(file.name, start, min(step, height - start)))
                sizes.append(int(runs[-1].length * row_size))
        id_types = {
            kind
            for file, rows in heights.items()
            if rows
            for kind in self._id_types(file.name, rows)
        }
        return Plan([runs[some] for some in slices_by_size(sizes, limit)], id_types)

    def split(self, part: Partition, buckets: int) -> dict[int, bytes]:
        """A part's cleaned rows, by bucket, and in one more bucket its notes.

        All the rows of an author fall in the same one.
        """
        own = Source(self.source.name, self._pieces(part), is_table=True)
        merged = replace(self.source, id_types=set(), notes=[])
        merged.pieces = standard_pieces([own], merged, self.options, is_whole=False)
        pieces = list(prepared_pieces(merged, self.options))
        notes = {buckets: json.dumps([asdict(note) for note in merged.notes]).encode()}
        if not pieces:
            return notes
        rows = stack(pieces)
        # Polars' own hash may differ between two machines, which would cut an author in two.
        authors = rows["author"].unique()
        places = pl.Series([zlib.crc32(one.encode()) % buckets for one in authors], dtype=pl.Int64)
        return dict(by_bucket(rows, pl.col("author").replace_strict(authors, places))) | notes

    def gather(self, shares: Iterable[bytes]) -> Corpus:
        """The authors of one bucket, from its share of every part."""
        return corpus_of_bucket(map(pl.read_ipc_stream, shares), self.source, self.options)

    def log(self, shares: Iterable[bytes]) -> None:
        """Say what the whole read left out, from the notes of every part."""
        notes = [Note(**fields) for share in shares for fields in json.loads(share)]
        check_most_rows_have_ids(notes)
        log_notes(self.source.name, [*self.source.notes, *notes])

    def _id_types(self, file: str, height: int) -> set[pl.DataType]:
        """Fractions, which make all ids text, can be anywhere: such a column is read whole."""
        (start,) = self._pieces([RowRange(file, 0, 1)])
        key = author_key(start, file, self.options)
        if key is None or not start[key].dtype.is_numeric():
            return {pl.String()}
        if start[key].dtype.is_integer():
            return {start[key].dtype}
        parts = ([RowRange(file, at, _ROWS_AT_A_TIME)] for at in range(0, height, _ROWS_AT_A_TIME))
        return {typed_ids(piece[key], file).dtype for one in parts for piece in self._pieces(one)}

    def _scan(self, file: str) -> pl.LazyFrame:
        return needed_columns(scan(Path(file)), file, self.options)

    def _pieces(self, part: Sequence[RowRange]) -> Iterator[pl.DataFrame]:
        for file, start, length in part:
            with reading(file):
                frame = self._scan(file).slice(start, length).collect()
            piece = numbered(frame, file, start + 1)
            yield with_partition_columns(piece, file.removeprefix(self.source.name))


def _not_parquet(name: str) -> SociolectError:
    return SociolectError(
        f"{name} is not Parquet on disk, the only source that the workers of a cluster can "
        f"divide. Save it as Parquet where they can read it, or leave out {option('cluster')}: "
        "one machine reads any source of any size."
    )
