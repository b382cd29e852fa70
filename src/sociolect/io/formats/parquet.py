"""Parquet files, a few rows at a time."""

import os
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect.corpus.columns import column_key
from sociolect.io import limits
from sociolect.io.formats.frames import is_plain, numbered_pieces
from sociolect.io.options import ReadOptions

USUAL_COMPRESSION = 3
_MOST_ROWS = 100_000
_LONGEST_DECIMAL = 38
_PRECISION = re.compile(r"Decimal\(precision=(\d+)")
_PART_OF_AN_HOUR = re.compile(rb"[+-]\d\d:?(?!00)\d\d\0")
_PARTITION = re.compile(r"([^/=]+)=([^/]*)/")


def scan(file: Path | BytesIO) -> pl.LazyFrame:
    with suppress(ValueError):  # The scan will report the damage.
        if _PART_OF_AN_HOUR.search(
            b64decode(pl.read_parquet_metadata(file).get("ARROW:schema", ""))
        ):
            # Polars has no other way to open a file with a zone such as +05:30.
            os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)


def row_count(table: pl.LazyFrame) -> int:
    return int(table.select(pl.len()).collect().item())


def needed_columns(table: pl.LazyFrame, name: str, options: ReadOptions) -> pl.LazyFrame:
    """Columns that nothing can use are not read. They stay, empty, for messages to name."""
    unread = []
    for column, kind in table.collect_schema().items():
        key = column_key(column)
        is_named = any(f"{named}.".startswith(f"{key}.") for named in options.named_keys)
        if is_named and _has_long_decimal(kind):
            raise SociolectError(
                f"{name}: the column {column!r} holds decimals of more than {_LONGEST_DECIMAL} "
                "digits, which cannot be read. Export it as text."
            )
        is_label = is_plain(kind) or isinstance(kind, pl.Struct)
        may_be_used = is_label and not _has_long_decimal(kind) and not options.named_only
        if not (is_named or may_be_used):
            unread.append(pl.lit(None).alias(column))
    return table.with_columns(unread)


def _has_long_decimal(kind: Any) -> bool:
    return any(int(digits) > _LONGEST_DECIMAL for digits in _PRECISION.findall(str(kind)))


def parquet_pieces(
    file: Path | BytesIO, size: int, name: str, options: ReadOptions
) -> Iterator[pl.DataFrame]:
    table = scan(file)
    table, height = needed_columns(table, name, options), row_count(table)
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
