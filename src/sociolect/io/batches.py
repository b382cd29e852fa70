"""Input of any size as batches of whole authors, in flat memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.keywords import expand_keywords
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect._base.progress import track
from sociolect.corpus.columns import FILE, ROW
from sociolect.corpus.corpus import Corpus
from sociolect.corpus.notes import log_notes
from sociolect.io import limits
from sociolect.io.assembly import assemble, ignored_columns
from sociolect.io.formats.frames import packed, stack
from sociolect.io.options import CorpusLike, CorpusOptions, ReadOptions
from sociolect.io.reading import already_read, corpus_of_pieces, open_sources
from sociolect.io.rows import with_clean_text
from sociolect.io.source import Source

_BUCKETS = 128
_BUCKETS_OF_A_BUCKET = 16


@expand_keywords
@contextmanager
def read_batches(
    source: CorpusLike, **options: Unpack[CorpusOptions]
) -> Iterator[Sequence[Corpus]]:
    """Give the authors of a source as corpora of modest size; each author is whole, in just one.

    The options are those of `read_corpus`. The batches can be gone through several times. Those of
    a large input have no targets, as each would find other classes: use `column` or `target`.
    """
    if isinstance(source, Corpus):
        yield [already_read(source, options)]
        return
    settings = ReadOptions.of({**options, "named_only": not options.get("rates")})
    opened = open_sources([source], settings)
    loads = loads_of(prepared_pieces(opened, settings))
    first = next(loads, [])
    if _size(first) < limits.BATCH_SIZE:
        corpus = corpus_of_pieces(first, opened, settings)
        corpus.log(with_overview=False)
        yield [corpus]
        return
    with _temporary_storage():
        private = tempfile.TemporaryDirectory(prefix="sociolect-")
    with private as folder:
        with _temporary_storage():
            _spill_all(chain([first], track(loads, "Grouping by author")), Path(folder), _BUCKETS)
            buckets = list(_small_buckets(Path(folder)))
        sizes = [_bytes_in(bucket) for bucket in buckets]
        for bucket in compress(buckets, (size > limits.MAX_AUTHOR_BYTES for size in sizes)):
            limits.check_authors(_spilled(bucket), opened.name)  # before it is ever loaded whole
        groups = [buckets[part] for part in slices_by_size(sizes, limits.BATCH_SIZE)]
        log_notes(opened.name, opened.notes)
        yield _Batches(groups, replace(opened, pieces=(), notes=[]), settings)


def prepared_pieces(source: Source, options: ReadOptions) -> Iterator[pl.DataFrame]:
    """The pieces from `open_sources`, cleaned and without the columns that nothing will use."""
    needed = options.named_keys.union(source.label_names, (FILE, ROW))

    def prepare(piece: pl.DataFrame) -> pl.DataFrame:
        unused = [] if options.rates else [name for name in piece.columns if name not in needed]
        if unused:
            source.notes.append(ignored_columns(unused))
        return with_clean_text(piece.drop(unused) if unused else piece, options, source.notes)

    pieces = iter(source.pieces)
    # The first is prepared here, so that a small input starts no threads.
    yield from map(prepare, islice(pieces, 1))
    yield from thread_map(prepare, pieces)


def by_bucket(rows: pl.DataFrame, bucket: pl.Expr) -> Iterator[tuple[int, bytes]]:
    """Each bucket's rows, packed. `bucket` must depend on the author alone."""
    groups = rows.with_columns(BUCKET=bucket).partition_by(
        "BUCKET", as_dict=True, include_key=False
    )
    return ((number, packed(group)) for (number,), group in groups.items())


def corpus_of_bucket(
    pieces: Iterable[pl.DataFrame], source: Source, options: ReadOptions
) -> Corpus:
    """Some authors of a source, from all their prepared rows. `source` gives name and labels."""
    rows = stack(list(pieces))
    if source.labels is not None:
        source = replace(source, labels=source.labels.join(rows, on="author", how="semi"))
    return assemble(rows, source, replace(options, unlabelled=True))


@dataclass(frozen=True)
class _Batches(Sequence[Corpus]):
    groups: list[list[Path]]
    source: Source
    options: ReadOptions

    def __len__(self) -> int:
        return len(self.groups)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, groups=self.groups[index])
        pieces = chain.from_iterable(map(_spilled, self.groups[index]))
        return corpus_of_bucket(pieces, self.source, self.options)

    def __iter__(self) -> Iterator[Corpus]:
        return thread_map(self.__getitem__, range(len(self)), ahead=1)


def _size(pieces: Sequence[pl.DataFrame]) -> float:
    return sum(piece.estimated_size() for piece in pieces)


def loads_of(pieces: Iterable[pl.DataFrame]) -> Iterator[list[pl.DataFrame]]:
    """Pieces gathered until they fill a batch; only the last load can be smaller."""
    load: list[pl.DataFrame] = []
    size = 0.0
    for piece in pieces:
        load.append(piece)
        size += _size([piece])
        if size >= limits.BATCH_SIZE:
            yield load
            load, size = [], 0.0
    if load:
        yield load


def _spill_all(
    loads: Iterable[list[pl.DataFrame]], folder: Path, buckets: int, seed: int = 0
) -> None:
    def spill(numbered: tuple[int, list[pl.DataFrame]]) -> None:
        number, load = numbered
        for bucket, rows in by_bucket(stack(load), pl.col("author").hash(seed) % buckets):
            (folder / str(bucket)).mkdir(exist_ok=True)
            (folder / str(bucket) / f"{number}.arrow").write_bytes(rows)
        load.clear()

    list(thread_map(spill, enumerate(loads), ahead=1))


def _spilled(bucket: Path) -> Iterator[pl.DataFrame]:
    return (pl.read_ipc_stream(path.read_bytes()) for path in sorted(bucket.glob("*.arrow")))


def _bytes_in(bucket: Path) -> int:
    return sum(path.stat().st_size for path in bucket.glob("*.arrow"))


def _small_buckets(folder: Path, depth: int = 1) -> Iterator[Path]:
    """The buckets, after dividing those too large for memory. One huge author cannot be divided."""
    buckets = sorted(path for path in folder.iterdir() if path.is_dir())
    for bucket in buckets:
        if len(buckets) == 1 or _bytes_in(bucket) <= 2 * limits.BATCH_SIZE:
            yield bucket
            continue
        _spill_all(loads_of(_spilled(bucket)), bucket, _BUCKETS_OF_A_BUCKET, seed=depth)
        for path in list(bucket.glob("*.arrow")):
            path.unlink()
        yield from _small_buckets(bucket, depth + 1)


@contextmanager
def _temporary_storage() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SociolectError(
            f"Cannot write temporary files ({error}). A large input needs one and a half times its "
            "size in free space: set TMPDIR to a folder that has it."
        ) from error
