"""What every format is read into, before it becomes a Corpus."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.corpus.columns import ROW
from sociolect.corpus.notes import Note
from sociolect.io import limits
from sociolect.io.bytes.folders import Member
from sociolect.io.formats.frames import stack

# The values that hold for a whole file, and its columns with a value per document.
FileContent = tuple[dict[str, Any], dict[str, list[str]]]

# The options that only some formats can use.
NAMES = frozenset({"author_column", "text_column"})
HEADER = frozenset({"columns"})
ENCODING = frozenset({"encoding"})


@dataclass
class Source:
    """One corpus argument, opened but not yet read.

    Attributes:
        name: The path as given, for messages.
        pieces: Frames of modest size with a row per document, and FILE and ROW columns.
        is_table: Whether the user named the columns; otherwise they are `author` and `text`.
        labels: Labels that came with the documents, as a PAN truth file does.
        label_names: The columns that are known to be labels.
        default_targets: The labels that are targets by default, besides those with PAN's names.
        edition: The PAN edition.
        tables: The files of a table or of a folder of them, which a cluster can share out.
        takes: Which of the options that depend on the format it can use.
        id_types: The types in which ids were stored; reading the pieces adds to them.
        notes: What was left out or guessed; reading the pieces may add to them.
    """

    name: str
    pieces: Iterable[pl.DataFrame]
    is_table: bool = False
    labels: pl.DataFrame | None = None
    label_names: tuple[str, ...] = ()
    default_targets: tuple[str, ...] = ()
    edition: str | None = None
    tables: Sequence[Member] = ()
    takes: frozenset[str] = frozenset()
    id_types: set[pl.DataType] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)

    @property
    def id_type(self) -> pl.DataType:
        if len(self.id_types) == 1:
            return next(iter(self.id_types))
        are_integers = self.id_types and all(kind.is_integer() for kind in self.id_types)
        return pl.Int64() if are_integers else pl.String()


def merge_labels(name: str, sources: Sequence[Source]) -> Source:
    """A source with no pieces yet, which has the labels and notes of several."""
    tables = [source.labels for source in sources if source.labels is not None]
    return Source(
        name,
        (),
        labels=stack(tables) if tables else None,
        label_names=tuple(dict.fromkeys(n for source in sources for n in source.label_names)),
        default_targets=tuple(n for source in sources for n in source.default_targets),
        edition=max((source.edition for source in sources if source.edition), default=None),
        takes=frozenset().union(*(source.takes for source in sources)),
        notes=[note for source in sources for note in source.notes],
    )


def pieces_of_files(
    members: Sequence[Member], read: Callable[[Member], FileContent]
) -> Iterator[pl.DataFrame]:
    """Read files on all cores, a few megabytes to a frame."""

    def piece(part: slice) -> pl.DataFrame:
        wholes, counts, columns = [], [], defaultdict(list)
        for whole, own in map(read, members[part]):
            wholes.append(whole)
            counts.append(len(own["text"]) or 1)
            for name, values in own.items():
                columns[name].extend(values or [""])  # An author with no documents stays.
        files = pl.DataFrame(wholes, schema=dict.fromkeys(wholes[0], pl.String))
        documents = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        rows = files[np.repeat(np.arange(len(counts)), counts)].hstack(documents)
        return rows.with_columns(pl.lit(None, pl.Int64).alias(ROW))

    sizes = [member.size for member in members]
    return thread_map(piece, slices_by_size(sizes, limits.PIECE_SIZE // 2))
