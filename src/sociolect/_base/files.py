"""Output files that are either complete or untouched."""

import os
import re
import secrets
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

from sociolect._base.errors import SociolectError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Give a temporary path, with the same suffix, that replaces `path` if the block succeeds."""
    final = Path(path).resolve()  # Writes through a symbolic link instead of replacing it.
    draft = final.with_name(f".sociolect-{secrets.token_hex(8)}{Path(path).suffix}")
    try:
        _refuse_special_file(path)
        draft.touch(exist_ok=False)
        if final.exists():
            shutil.copymode(final, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(final)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def check_output(path: str | Path, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work, a file that cannot be written or that is part of an input."""
    path = Path(path)
    try:
        _refuse_special_file(path)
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
        if _is_read_from(source, path):
            raise _part_of(source, path)


def check_output_folder(folder: Path, inputs: Iterable[object]) -> None:
    """Refuse a folder inside an input, whose files would be read as data the next time."""
    for source in _paths(inputs):
        if source.is_dir() and folder.resolve().is_relative_to(source.resolve()):
            raise _part_of(source, folder)


def unwritable(path: str | Path, error: OSError) -> SociolectError:
    """Say what an error of the operating system means for an output."""
    return SociolectError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Choose a path in an existing folder that you can write to and that has free space."
    )


def _refuse_special_file(path: str | Path) -> None:
    if Path(path).exists() and not Path(path).is_file():
        raise SociolectError(f"{path} is a folder or a device. Give the name of a file to write.")


def _paths(inputs: Iterable[object]) -> list[Path]:
    return [Path(one).expanduser() for one in inputs if isinstance(one, str | os.PathLike)]


def _is_read_from(source: Path, file: Path) -> bool:
    """Whether a folder or a path pattern takes in a file."""
    if not source.exists():
        pattern = re.sub(r"\{[^{}/]*\}|\*\*/", "*", source.resolve().as_posix().replace("[", "[[]"))
        return fnmatchcase(file.resolve().as_posix(), pattern)
    if source.resolve() not in file.resolve().parents:
        return False
    if file.suffix.lower() not in (".csv", ".tsv", ".jsonl"):
        return file.suffix.lower() in (".txt", ".xml", ".zip", ".parquet")
    # A table among many authors' files is not read: it may well be the last run's result.
    kinds = Counter(path.suffix.lower() for path in source.rglob("*.*"))
    authors_files = max(kinds.pop(".xml", 0), kinds.pop(".txt", 0))
    return kinds.total() >= authors_files


def _part_of(source: Path, path: Path) -> SociolectError:
    return SociolectError(f"{path} is part of the input {source}. Choose a path outside it.")
