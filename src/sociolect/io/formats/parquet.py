"""Parquet files, a few rows at a time."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from sociolect.io import limits
from sociolect.io.formats.frames import numbered_pieces

PARQUET_MARK = b"PAR1\x15"
USUAL_COMPRESSION = 3
_MOST_ROWS = 100_000
_PARTITION = re.compile(r"([^/=]+)=([^/]*)/")


def scan(file: Path | BytesIO) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)


def row_count(file: Path | BytesIO) -> int:
    return int(scan(file).select(pl.len()).collect().item())


def parquet_pieces(file: Path | BytesIO, size: int, name: str) -> Iterator[pl.DataFrame]:
    table, height = scan(file), row_count(file)
    step = min(_MOST_ROWS, 1 + height * limits.PIECE_SIZE // (size * USUAL_COMPRESSION))
    frames = table.collect_batches(chunk_size=step) if height > step else [table.collect()]
    yield from numbered_pieces(frames, name)


def with_partition_columns(piece: pl.DataFrame, relative_path: str) -> pl.DataFrame:
    """Add the values in folder names such as `lang=en/`. They stay text, as they may be ids."""
    values = {
        unquote(name).lower(): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, value in _PARTITION.findall(relative_path)
    }
    absent = {key: pl.lit(value, pl.String) for key, value in values.items() if key not in piece}
    return piece.with_columns(**absent)
