"""pandas and Polars frames."""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from sociolect.corpus.columns import FILE, ROW, column_key
from sociolect.io.options import INDEX, ReadOptions

_NESTED = (list, tuple, set, dict, np.ndarray)
_LISTS_TO_SEARCH = 100
# Polars takes these names for patterns.
_SELECTOR = re.compile(r"\A\*\Z|\A\^+(?=.*\$\Z)", re.S)
_PLAIN = (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Date, pl.Datetime, pl.Time, pl.Null)


def is_frame(source: object) -> bool:
    pandas = sys.modules.get("pandas")
    is_pandas = pandas is not None and isinstance(source, pandas.DataFrame)
    return is_pandas or isinstance(source, pl.DataFrame | pl.LazyFrame)


def pandas_columns(frame: Any, with_index: bool = False) -> list[tuple[str, Any]]:
    """The named levels of the index, then the columns. Several levels of names are dotted."""
    columns = [
        (".".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name), column)
        for name, column in frame.items()
    ]
    taken = {column_key(name) for name, _ in columns}
    names = [INDEX] if with_index and frame.index.nlevels == 1 else frame.index.names
    levels = [
        (str(name), frame.index.get_level_values(level))
        for level, name in enumerate(names)
        if name is not None and column_key(name) not in taken
    ]
    return levels + columns


def from_pandas(frame: Any, options: ReadOptions) -> pl.DataFrame:
    """Unlike Polars' own conversion, this needs no pyarrow and takes columns of mixed types."""
    named = pandas_columns(frame, with_index=INDEX in options.author_keys)
    columns = {}
    for key, (_, column) in zip(unique_keys([name for name, _ in named]), named, strict=True):
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            columns[key] = pl.Series(column.to_numpy(), nan_to_null=True)
            continue
        cells = python_cells(column)
        columns[key] = column_of_cells(key, cells)
        if columns[key].dtype == pl.Object and key not in options.text_keys:
            for field in options.named_keys:
                if field.startswith(f"{key}.") and field not in columns:
                    inner = [field_of(cell, field.removeprefix(f"{key}.")) for cell in cells]
                    columns[field] = column_of_cells(field, inner)
    return pl.DataFrame(columns)


def python_cells(column: Any) -> list[Any]:
    """A pandas column or index, with None for each kind of missing value."""
    return column.astype(object).where(column.notna(), None).tolist()


def column_of_cells(name: str, cells: list[Any]) -> pl.Series:
    """Any Python values as numbers, as bytes, as nested objects, or else as text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {str} or not kinds.isdisjoint(_NESTED):
        return text_column(name, cells)
    if bytes in kinds and kinds <= {bytes, str}:
        encoded = [_whole(cell).encode() if isinstance(cell, str) else cell for cell in cells]
        return pl.Series(name, encoded, pl.Binary)
    cells = list(map(_whole_number, cells))
    if (kinds := set(map(type, cells)) - {type(None)}) in ({int}, {float}):
        with suppress(OverflowError, TypeError):
            return pl.Series(name, cells, pl.Int64 if kinds == {int} else pl.Float64)
    return text_column(name, [None if cell is None else str(cell) for cell in cells])


def _whole_number(cell: Any) -> Any:
    """1.0 is 1. A long float stays one, as it has lost digits."""
    is_exact = isinstance(cell, Decimal) or (isinstance(cell, float) and abs(cell) < 1e15)
    return int(cell) if is_exact and math.isfinite(cell) and cell == int(cell) else cell


def text_column(name: str, cells: list[Any]) -> pl.Series:
    """A column of strings or, if any cell is a list or a dict, of the cells as they are."""
    if not set(map(type, cells)).isdisjoint(_NESTED):
        return pl.Series(name, cells, pl.Object)
    try:
        return pl.Series(name, cells, pl.String)
    except UnicodeEncodeError:
        return pl.Series(name, [cell and _whole(cell) for cell in cells], pl.String)


def field_of(cell: Any, path: str) -> Any:
    """The value under a dotted name in a dict, or in each dict of a list."""
    if isinstance(cell, dict):
        first, _, rest = path.partition(".")
        value = next((value for key, value in cell.items() if column_key(key) == first), None)
        return field_of(value, rest) if rest else value
    return [field_of(item, path) for item in cell] if isinstance(cell, _NESTED) else None


def documents_in(cell: Any) -> list[str]:
    """The texts in a nested cell. KeyError names the fields of a dict that has no `text`."""
    if isinstance(cell, str | bytes):
        return [_whole(cell) if isinstance(cell, str) else cell.decode()]
    if isinstance(cell, dict):
        if cell and "text" not in map(column_key, cell):
            raise KeyError(*map(column_key, cell))
        return documents_in(field_of(cell, "text"))
    if not isinstance(cell, _NESTED):
        return [str(cell)] if isinstance(cell, Number) and cell == cell else []
    texts = [text for item in cell for text in documents_in(item)]
    # Plain strings between objects are one message, of which the objects are the bold parts.
    return ["".join(texts)] if {str, dict} <= set(map(type, cell)) else texts


def has_field(column: pl.Series, field: str) -> bool:
    """Whether a column's first lists hold objects with this field, at any depth."""

    def holds(cell: Any) -> bool:
        if isinstance(cell, dict):
            return field in map(column_key, cell) or any(map(holds, cell.values()))
        return isinstance(cell, _NESTED) and any(map(holds, cell))

    if column.dtype == pl.List:
        column = column.filter(column.list.len() > 0).head(_LISTS_TO_SEARCH)
    elif column.dtype != pl.Object:
        return False
    filled = (cell for cell in column.to_list() if isinstance(cell, _NESTED) and len(cell))
    return any(map(holds, islice(filled, _LISTS_TO_SEARCH)))


def _whole(text: str) -> str:
    """Posts that were cut to length can end in half an emoji, which UTF-8 cannot hold."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def is_plain(kind: pl.DataType) -> bool:
    """Whether a type can be read as text."""
    return isinstance(kind, _PLAIN) or kind.is_numeric()


def stack(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Frames one below the other. If their columns differ, all become text."""
    names, kinds = frames[0].columns, frames[0].dtypes
    if all(frame.columns == names and frame.dtypes == kinds for frame in frames[1:]):
        return pl.concat(frames)
    as_text = [frame.with_columns(pl.exclude(ROW).cast(pl.String)) for frame in frames]
    return pl.concat(as_text, how="diagonal")


def packed(frame: pl.DataFrame) -> bytes:
    """Just these rows, as Arrow. The newer string format would add their neighbours."""
    return frame.write_ipc_stream(None, compat_level=pl.CompatLevel.oldest()).getvalue()


def unique_keys(headers: Sequence[object]) -> list[str]:
    """A distinct name for every column: `column 3` if it has none, `text (2)` for a repeat."""
    keys: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        key = base = _SELECTOR.sub("", column_key(header)) or f"column {position}"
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
    return pl.DataFrame([*columns, rows]).with_columns(pl.lit(name, pl.Categorical).alias(FILE))


def numbered_pieces(frames: Iterable[pl.DataFrame], name: str) -> Iterator[pl.DataFrame]:
    next_row = 1
    for frame in frames:
        yield numbered(frame, name, next_row)
        next_row += frame.height
