"""pandas and Polars frames."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from sociolect.corpus.columns import FILE, ROW, column_key
from sociolect.errors import SociolectError


def is_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    is_pandas = pandas is not None and isinstance(source, pandas.DataFrame)
    return is_pandas or isinstance(source, pl.DataFrame | pl.LazyFrame)


def from_pandas(frame: Any) -> pl.DataFrame:
    """Unlike Polars' own conversion, this needs no pyarrow and takes columns of mixed types."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = []
    for name, (_, column) in zip(unique_keys(frame.columns), frame.items(), strict=True):
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            columns.append(pl.Series(name, column.to_numpy(), nan_to_null=True))
        else:
            texts = column.astype("string").to_numpy(object, na_value=None).tolist()
            columns.append(pl.Series(name, texts, pl.String))
    return pl.DataFrame(columns)


def unique_keys(headers: Sequence[object]) -> list[str]:
    """A distinct name for every column: `column 3` if it has none, `text (2)` for a repeat."""
    keys: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        key = base = column_key(header) or f"column {position}"
        repeat = 1
        while key in keys:
            repeat += 1
            key = f"{base} ({repeat})"
        keys[key] = None
    return list(keys)


def numbered(frame: pl.DataFrame, name: str, first_row: int) -> pl.DataFrame:
    """A piece of a table, with nested fields under dotted names and the place of each row."""
    while structs := [key for key, kind in frame.schema.items() if kind == pl.Struct]:
        frame = frame.unnest(structs, separator=".")
    keys = unique_keys(frame.columns)
    columns = [column.alias(key) for column, key in zip(frame.get_columns(), keys, strict=True)]
    rows = pl.Series(ROW, np.arange(first_row, first_row + frame.height, dtype=np.int64))
    return pl.DataFrame([*columns, rows]).with_columns(pl.lit(name).alias(FILE))


def ids_as_text(ids: pl.Series, source: str) -> pl.Series:
    """Integer ids with a gap among them arrive as floats, which is harmless if they are small."""
    if ids.dtype.is_float():
        ids = ids.fill_nan(None)
        if (ids.abs() >= (2**24 if ids.dtype == pl.Float32 else 10**15)).any():
            raise SociolectError(
                f"{source}: the author ids are long floating-point numbers, which have lost their "
                "last digits. Load or export that column as text."
            )
        if (ids == ids.floor()).all():
            ids = ids.cast(pl.Int64)
    return ids.cast(pl.String).str.strip_chars()
