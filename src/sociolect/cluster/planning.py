"""Tables cut into parts that several machines can read: whole files, or rows of Parquet."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.parallel import slices_by_size
from sociolect._base.wording import option
from sociolect.corpus.notes import Note
from sociolect.io.bytes.failures import reading
from sociolect.io.bytes.folders import Member, file_member
from sociolect.io.bytes.signatures import PARQUET_MARK
from sociolect.io.bytes.streams import decompressor_of
from sociolect.io.formats.frames import numbered
from sociolect.io.formats.parquet import (
    USUAL_COMPRESSION,
    needed_columns,
    row_count,
    scan,
    with_partition_columns,
)
from sociolect.io.opening import open_source, pieces_of_tables
from sociolect.io.options import ReadOptions

_ROWS_TO_WEIGH = 10_000
_SMALLEST_PART = 4_000_000
# A worker holds a file's rows until it has sent them on, and needs three times their size.
LARGEST_FILE = 500_000_000


class Span(NamedTuple):
    """A whole file, or some consecutive rows of one."""

    file: str
    size: int  # unpacked, roughly
    rows: range | None = None


Part = list[Span]


class Plan(NamedTuple):
    parts: list[Part]
    buckets: int
    takes: frozenset[str]  # as in `Source`


def make_plan(name: str, options: ReadOptions, wanted: int, largest: int) -> Plan:
    """About `wanted` parts and buckets, or more where they would be over `largest` bytes."""
    source = open_source(name, options)
    if not source.tables or not all(file.path for file in source.tables):
        raise not_divisible(name)
    heights, spans = {}, []
    for file in source.tables:
        with reading(file.name):
            if (start := file.start()).startswith(PARQUET_MARK):
                heights[file] = row_count(scan(Path(file.name)))
            else:
                check_file_size(file.name, file.size)
                size = file.size * (USUAL_COMPRESSION if decompressor_of(start) else 1)
                spans.append(Span(file.name, size))
    expansion = _expansion(heights, options)
    total = sum(one.size for one in spans) + expansion * sum(file.size for file in heights)
    limit = min(largest, max(_SMALLEST_PART, total / wanted))
    for file, height in heights.items():
        row_size = expansion * file.size / max(height, 1)
        step = max(1, int(limit / row_size))
        for first in range(0, height, step):
            rows = range(first, min(first + step, height))
            spans.append(Span(file.name, int(len(rows) * row_size), rows))
    parts = [spans[some] for some in slices_by_size([one.size for one in spans], limit)]
    return Plan(parts, math.ceil(total / limit), source.takes)


def pieces_of(
    part: Part, name: str, options: ReadOptions, notes: list[Note]
) -> Iterator[pl.DataFrame]:
    for file, _, rows in part:
        with reading(file):
            if rows is not None:
                frame = _scan(file, options).slice(rows.start, len(rows)).collect()
                piece = numbered(frame, file, rows.start + 1)
                yield with_partition_columns(piece, file.removeprefix(name))
                continue
            size = 0.0
            for piece in pieces_of_tables(name, [file_member(Path(file))], options, notes):
                check_file_size(file, size := size + piece.estimated_size())
                yield piece


def check_file_size(file: str, size: float) -> None:
    if size > LARGEST_FILE:
        raise SociolectError(
            f"{file} holds more than {LARGEST_FILE // 1_000_000} MB, and the workers of a cluster "
            "can divide only Parquet. Save it as Parquet or as several files, or leave out "
            f"{option('cluster')}: one machine reads a file of any size."
        )


def not_divisible(name: str) -> SociolectError:
    return SociolectError(
        f"{name} is not a table or a folder of tables on disk, which the workers of a cluster "
        "need. Save it as Parquet, CSV or JSON Lines where they can read it, or leave out "
        f"{option('cluster')}: one machine reads any source of any size."
    )


def _expansion(heights: dict[Member, int], options: ReadOptions) -> float:
    """How many times larger Parquet is in memory, judged by the longest file."""
    if not any(heights.values()):
        return USUAL_COMPRESSION
    longest = max(heights, key=heights.__getitem__)
    with reading(longest.name):
        head = _scan(longest.name, options).head(_ROWS_TO_WEIGH).collect()
    unpacked = head.estimated_size() / head.height * heights[longest]
    return max(USUAL_COMPRESSION, unpacked / longest.size)


def _scan(file: str, options: ReadOptions) -> pl.LazyFrame:
    return needed_columns(scan(Path(file)), file, options)
