"""Outputs that are refused before the work starts: unwritable, or part of an input."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from sociolect._base.errors import SociolectError
from sociolect._base.files import refuse_special_file, unwritable
from sociolect.io.bytes.failures import reading
from sociolect.io.bytes.folders import data_files, list_members
from sociolect.io.formats.textfiles import PathPattern


def check_output(path: str | Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a file that cannot be written or that is part of an input."""
    path = Path(path)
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


def check_output_folder(folder: Path, inputs: Iterable[object]) -> None:
    """Refuse a folder inside an input, whose files would be read as data the next time."""
    for source in _paths(inputs):
        if source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
            raise _part_of(source, folder)


def _paths(inputs: Iterable[object]) -> list[Path]:
    return [Path(one).expanduser() for one in inputs if isinstance(one, str | os.PathLike)]


def _is_read_from(source: Path, file: Path) -> bool:
    if PathPattern.is_one(str(source)):
        return PathPattern(str(source)).fits(file.as_posix())
    if source not in file.parents:
        return False
    # Truth files and zips are read too. A table among authors' files may be the last run's result.
    with reading(str(source)):
        read = {member.name for member in data_files(list_members(source))}
    return file.as_posix() in read or file.suffix.lower() in (".txt", ".xml", ".zip")


def _part_of(source: Path, path: Path) -> SociolectError:
    return SociolectError(f"{path} is part of the input {source}. Choose a path outside it.")
