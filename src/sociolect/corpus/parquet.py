"""Parquet files, a few rows at a time."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from sociolect.corpus import limits
from sociolect.corpus.frames import numbered

_USUAL_COMPRESSION = 3
_MOST_ROWS = 100_000
_PARTITION = re.compile(r"([^/=]+)=([^/]*)/")


def parquet_pieces(file: Path | BytesIO, size: int, name: str) -> Iterator[pl.DataFrame]:
    table = pl.scan_parquet(file, glob=False, hive_partitioning=False)
    height = table.select(pl.len()).collect().item()
    step = min(_MOST_ROWS, 1 + height * limits.PIECE_SIZE // (size * _USUAL_COMPRESSION))
    next_row = 1
    for frame in table.collect_batches(chunk_size=step) if height > step else [table.collect()]:
        yield numbered(frame, name, next_row)
        next_row += frame.height


def partition_columns(relative_path: str) -> dict[str, str | None]:
    """The values in folder names such as `lang=en/`. They stay text, as they may be ids."""
    return {
        unquote(name).lower(): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, value in _PARTITION.findall(relative_path)
    }
