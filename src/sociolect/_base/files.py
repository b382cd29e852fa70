"""Paths as users type them, and output files that are either complete or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sociolect._base.errors import SociolectError


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. Path.expanduser would fail on a name such as `~draft.csv`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Give a temporary path, with the same suffix, that replaces `path` if the block succeeds."""
    path = user_path(path)
    final = path.resolve()  # Writes through a symbolic link instead of replacing it.
    draft = final.with_name(f".sociolect-{secrets.token_hex(8)}{path.suffix}")
    try:
        refuse_special_file(path)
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


def unwritable(path: str | Path, error: OSError) -> SociolectError:
    """Say what an error of the operating system means for an output."""
    return SociolectError(
        f"Cannot write {path}: {error.strerror or error}. "
        "Choose a path in an existing folder that you can write to and that has free space."
    )


def refuse_special_file(path: Path) -> None:
    if path.exists() and not path.is_file():
        raise SociolectError(f"{path} is a folder or a device. Give the name of a file to write.")
