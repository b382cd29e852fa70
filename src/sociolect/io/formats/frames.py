"""pandas and Polars frames."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from sociolect._base.errors import SociolectError
from sociolect.corpus.columns import FILE, ROW, column_key

# The name of any pandas index, as the author column.
INDEX = "index"

_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")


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


def from_pandas(frame: Any, with_index: bool) -> pl.DataFrame:
    """Unlike Polars' own conversion, this needs no pyarrow and takes columns of mixed types."""
    named = pandas_columns(frame, with_index)
    keys = unique_keys([name for name, _ in named])
    columns = []
    for key, (_, column) in zip(keys, named, strict=True):
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            columns.append(pl.Series(key, column.to_numpy(), nan_to_null=True))
            continue
        cells = python_cells(column)
        if set(map(type, cells)) - {type(None)} in ({int}, {float}):
            columns.append(pl.Series(key, cells, strict=False))
        else:
            columns.append(text_column(key, [_pandas_cell(cell) for cell in cells]))
    return pl.DataFrame(columns)


def python_cells(column: Any) -> list[Any]:
    """A pandas column or index, with None for each kind of missing value."""
    return column.astype(object).where(column.notna(), None).tolist()


def _pandas_cell(cell: object) -> str | list[Any] | None:
    if cell is None or isinstance(cell, str):
        return cell
    return list(cell) if isinstance(cell, list | tuple | np.ndarray) else str(cell)


def text_column(name: str, cells: list[Any]) -> pl.Series:
    """A column of strings, or of lists of strings if any cell is a list."""
    try:
        if list not in set(map(type, cells)):
            return pl.Series(name, cells, pl.String)
        lists = (cell if isinstance(cell, list) else [cell] for cell in cells)
        texts = [[_whole(item) for item in items if isinstance(item, str)] for items in lists]
        return pl.Series(name, texts, pl.List(pl.String))
    except UnicodeEncodeError:
        return pl.Series(name, [cell and _whole(cell) for cell in cells], pl.String)


def _whole(text: str) -> str:
    """Posts that were cut to length can end in half an emoji, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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
    return pl.DataFrame([*columns, rows]).with_columns(pl.lit(name, pl.Categorical).alias(FILE))


def numbered_pieces(frames: Iterable[pl.DataFrame], name: str) -> Iterator[pl.DataFrame]:
    next_row = 1
    for frame in frames:
        yield numbered(frame, name, next_row)
        next_row += frame.height


def check_ids_are_whole(ids: pl.Series, source: str) -> None:
    """A spreadsheet rounds long ids, which would merge different people."""
    for rounded in filter(_SCIENTIFIC.fullmatch, ids.to_list()):
        raise SociolectError(
            f"{source}: the author id {rounded} is a long number that a spreadsheet has rounded. "
            "Export the data again, with the column of ids formatted as text."
        )


def typed_ids(ids: pl.Series, source: str) -> pl.Series:
    """Integers or text. Integer ids with a gap arrive as floats, harmlessly if they are small."""
    if ids.dtype.is_float():
        ids = ids.fill_nan(None)
        if (ids.abs() >= (2**24 if ids.dtype == pl.Float32 else 10**15)).any():
            raise SociolectError(
                f"{source}: the author ids are long floating-point numbers, which have lost their "
                "last digits. Load or export that column as text."
            )
        if (ids == ids.floor()).all():
            ids = ids.cast(pl.Int64)
    return ids if ids.dtype.is_integer() else ids.cast(pl.String).str.strip_chars()
