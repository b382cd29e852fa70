"""What every format is read into, before it becomes a Corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from sociolect.corpus.columns import ROW
from sociolect.corpus.limits import PIECE_SIZE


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
        notes: Remarks for the summary; reading the pieces may add to them.
    """

    name: str
    pieces: Iterable[pl.DataFrame]
    is_table: bool = False
    labels: pl.DataFrame | None = None
    label_names: tuple[str, ...] = ()
    default_targets: tuple[str, ...] = ()
    edition: str | None = None
    notes: list[str] = field(default_factory=list)


def pieces_of_files(
    files: Iterable[tuple[dict[str, Any], dict[str, list[str]]]],
) -> Iterator[pl.DataFrame]:
    """Gather files into frames. Each has values for the whole file, and columns with `text`."""
    wholes: list[dict[str, Any]] = []
    columns: dict[str, list[str]] = {}
    counts: list[int] = []
    size = 0
    for whole, own in files:
        wholes.append(whole)
        counts.append(len(own["text"]) or 1)
        for name, values in own.items():
            columns.setdefault(name, []).extend(values or [""])  # An author with no text stays.
        size += sum(map(len, own["text"]))
        if size > PIECE_SIZE // 4:
            yield _frame(wholes, columns, counts)
            wholes, columns, counts, size = [], {}, [], 0
    if wholes:
        yield _frame(wholes, columns, counts)


def _frame(
    wholes: list[dict[str, Any]], columns: dict[str, list[str]], counts: list[int]
) -> pl.DataFrame:
    files = pl.DataFrame(wholes, schema=dict.fromkeys(wholes[0], pl.String))
    repeated = files[np.repeat(np.arange(len(counts)), counts)]
    documents = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
    return repeated.hstack(documents).with_columns(pl.lit(None, pl.Int64).alias(ROW))
