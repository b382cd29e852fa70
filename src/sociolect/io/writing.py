"""Outputs: checked before the work starts, and written as they are made."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import atomic_path, refuse_special_file, unwritable, user_path
from sociolect._base.wording import printable
from sociolect.io.bytes.data_files import data_files
from sociolect.io.bytes.failures import reading
from sociolect.io.bytes.folders import list_members
from sociolect.io.bytes.patterns import PathPattern
from sociolect.io.formats.formulas import protect_cells
from sociolect.io.formats.frames import is_frame, pandas_columns, python_cells

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")


def check_output(path: str | Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a file that cannot be written or that is part of an input."""
    path = user_path(path)
    try:
        refuse_special_file(path)
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise unwritable(path, error) from error
    if not path.exists():
        return
    if not os.access(path, os.W_OK):
        raise SociolectError(f"{path} is read-only. Choose another output path.")
    for source in _paths(inputs):
        if source.is_file() and source.samefile(path):
            raise SociolectError(f"{path} is also an input. Choose another output path.")
        if _is_read_from(source.resolve(), path.resolve()):
            raise _part_of(source, path)


def check_output_folder(folder: str | os.PathLike[str], inputs: Iterable[object]) -> None:
    """Refuse a folder inside an input, whose files would be read as data the next time."""
    for source in _paths(inputs):
        if source.is_dir() and user_path(folder).resolve().is_relative_to(source.resolve()):
            raise _part_of(source, Path(folder))


def _paths(inputs: Iterable[object]) -> list[Path]:
    return [user_path(one) for one in inputs if isinstance(one, str | os.PathLike)]


def _is_read_from(source: Path, file: Path) -> bool:
    if PathPattern.is_one(str(source)):
        return PathPattern(str(source)).fits(file.as_posix())
    if source not in file.parents:
        return False
    # Truth files and zips are read too. A table among authors' files may be the last run's result.
    with reading(str(source)):
        read = {member.name for member in data_files(list_members(source), source.as_posix())}
    return file.as_posix() in read or file.suffix.lower() in (".txt", ".xml", ".zip")


def _part_of(source: Path, path: Path) -> SociolectError:
    return SociolectError(f"{path} is part of the input {source}. Choose a path outside it.")


def check_table_path(path: str | Path | None) -> None:
    if path is not None and Path(path).suffix.lower() not in _SUFFIXES:
        raise SociolectError(
            f"The format of {path} is not known from its name. End it in {', '.join(_SUFFIXES)}."
        )


def write_table(frames: Any, path: str | Path | None) -> None:
    """Write a Polars or pandas frame, or several alike, as one file. None is CSV on stdout."""
    check_table_path(path)
    frames = map(_as_polars, [frames] if is_frame(frames) else frames)
    # Not every reader knows NaN, and JSON does not have it: a missing number is an empty cell.
    frames = (frame.fill_nan(None) for frame in frames)
    if path is None:
        for text in _delimited(frames, ","):
            _print(text)
        return
    suffix = Path(path).suffix.lower()
    with atomic_path(path) as draft:
        if suffix == ".parquet":
            _write_parquet(frames, draft)
            return
        if suffix == ".jsonl":
            texts: Iterator[str] = (frame.write_ndjson() for frame in frames)
        else:
            texts = _delimited(frames, "\t" if suffix == ".tsv" else ",")
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(texts)


def _as_polars(frame: Any) -> pl.DataFrame:
    if not is_frame(frame):
        raise SociolectError(
            f"A {type(frame).__name__} is no table. Give a Polars or pandas frame."
        )
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.collect() if isinstance(frame, pl.LazyFrame) else frame
    columns = pandas_columns(frame)
    return pl.DataFrame([pl.Series(name, python_cells(one), strict=False) for name, one in columns])


def _delimited(frames: Iterable[pl.DataFrame], separator: str) -> Iterator[str]:
    for number, frame in enumerate(frames):
        tables = [frame] if number else [pl.DataFrame([frame.columns], orient="row"), frame]
        for table in tables:
            table = table.with_columns(pl.col(pl.Categorical, pl.Enum).cast(pl.String))
            yield protect_cells(table).write_csv(separator=separator, include_header=False)


def _print(text: str) -> None:
    try:
        if sys.stdout.isatty():  # An id must not move the cursor or retitle the window.
            sys.stdout.write(printable(text))
        elif hasattr(sys.stdout, "buffer"):  # A pipe gets UTF-8, whatever the locale.
            sys.stdout.flush()
            sys.stdout.buffer.write(text.encode())
        else:
            sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # The reader has seen enough, as `head` does: the command ends quietly.
    except OSError as error:
        raise unwritable("standard output", error) from error


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Parquet cannot be appended to, so the frames wait on disk."""
    with tempfile.TemporaryDirectory(prefix=".sociolect-", dir=path.parent) as folder:
        parts = []
        for number, frame in enumerate(frames):
            part = Path(folder, f"{number}.arrow")
            part.write_bytes(frame.write_ipc(None).getbuffer())
            parts.append(pl.scan_ipc(part, glob=False))
        try:
            (pl.concat(parts, how="vertical_relaxed") if parts else pl.LazyFrame()).sink_parquet(
                path
            )
        except pl.exceptions.ComputeError as error:  # How Polars reports a full disk here.
            raise OSError(str(error)) from error
