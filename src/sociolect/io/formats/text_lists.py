"""Texts in a list, an array or a Series: a string, or a list of documents, for each author."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.forks import refuse_broken_fork
from sociolect.io.formats.frames import text_column

_LONGEST_PATH = 255
_REMEDY = "Give a string, or a list of strings, for each author."


def is_text_list(given: object) -> bool:
    """A list of frames or of Path objects is several sources instead."""
    if isinstance(given, list | tuple):
        return not any(isinstance(one, os.PathLike) or hasattr(one, "columns") for one in given)
    return isinstance(given, np.ndarray | pl.Series) or is_pandas_series(given)


def frame_of_texts(texts: Iterable[Any]) -> pl.DataFrame:
    """`author` is the position, padded so that a Corpus keeps the order."""
    refuse_broken_fork()
    if isinstance(texts, str) or hasattr(texts, "columns"):
        raise SociolectError(f"A {type(texts).__name__} is not a list of texts. {_REMEDY}")
    if is_pandas_series(texts):
        texts = texts.astype(object).where(texts.notna(), None)  # type: ignore[attr-defined]
    cells = [_cell(row, text) for row, text in enumerate(texts)]
    if not cells:
        raise SociolectError(f"The list of texts is empty. {_REMEDY}")
    positions = pl.int_range(len(cells), eager=True).cast(pl.String).str.zfill(len(str(len(cells))))
    return pl.DataFrame([positions.alias("author"), text_column("text", cells)])


def ids_of_texts(texts: Any) -> pl.Series:
    """The index of a pandas Series, and otherwise the positions."""
    if is_pandas_series(texts):
        return pl.Series("author", texts.index.tolist(), strict=False)
    return pl.int_range(len(texts), eager=True).alias("author")


def refuse_paths(texts: Iterable[Any]) -> None:
    """A list of file names would otherwise be profiled as very short texts."""
    for text in texts:
        is_name = isinstance(text, str) and len(text.encode(errors="replace")) < _LONGEST_PATH
        if not (is_name and "\0" not in text and Path(text).suffix and user_path(text).is_file()):
            return
    for text in texts:
        raise SociolectError(
            f"A list of strings holds texts, but {text!r} names a file. To read several files, "
            "give them as pathlib.Path objects, or to read_corpus."
        )


def is_pandas_series(given: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(given, pandas.Series)


def _cell(row: int, text: Any) -> str | list[str] | None:
    if isinstance(text, str):
        return str(text)
    if text is None or (isinstance(text, float) and np.isnan(text)):
        return None
    if isinstance(text, Iterable) and all(isinstance(one, str) for one in text):
        return [str(one) for one in text]
    raise SociolectError(f"Item {row} is {repr(text)[:60]}, not text. {_REMEDY}")
