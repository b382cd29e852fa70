"""Output files that are either complete or untouched."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sociolect.errors import SociolectError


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
    for source in (Path(item) for item in inputs if isinstance(item, str | os.PathLike)):
        if source.is_file() and source.samefile(path):
            raise SociolectError(f"{path} is also an input. Choose another output path.")
        is_read_from_folders = path.suffix.lower() in (".txt", ".xml", ".zip", ".parquet")
        if is_read_from_folders and source.resolve() in path.resolve().parents:
            raise SociolectError(f"{path} is part of the input {source}. Choose a path outside it.")


def unwritable(path: str | Path, error: OSError) -> SociolectError:
    """Say what an error of the operating system means for an output."""
    return SociolectError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Choose a path in an existing folder that you can write to and that has free space."
    )


def _refuse_special_file(path: str | Path) -> None:
    if Path(path).exists() and not Path(path).is_file():
        raise SociolectError(f"{path} is a folder or a device. Give the name of a file to write.")
