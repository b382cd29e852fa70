"""The files of a folder or a zip, the zips inside it included, without unpacking anything."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from io import BufferedReader, BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from sociolect._base.errors import SociolectError
from sociolect.io import limits
from sociolect.io.bytes.decoding import encoding_of

_MAX_INNER_ZIP_BYTES = 2_000_000_000
_HIDDEN = re.compile(
    r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|@eaDir|lost\+found|__pycache__"
    r"|_SUCCESS|_(common_)?metadata|_(started|committed)_\d+)\Z"
)
_ZIP_NAME_ENCODINGS = ("ascii", "utf-8", "cp850", "cp866", "cp932", "cp949", "gb18030")


@dataclass(frozen=True)
class Member:
    """A file on disk or in a zip. A zip is a folder in its `name`."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: str | None = None  # Of a regular file on disk, which can be read in any order.

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2].rsplit(".", 1)[0]

    @property
    def suffix(self) -> str:
        return "." + self.name.rpartition(".")[2].lower()

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(2000)

    def read(self, limit: int = limits.MAX_DOCUMENT_BYTES) -> bytes:
        if self.size > limit:
            raise limits.too_large(self.name)
        with self.open() as stream:
            return stream.read(self.size)


def file_member(path: Path) -> Member:
    regular = str(path) if path.is_file() else None
    return Member(path.as_posix(), path.stat().st_size, partial(_open, str(path)), regular)


def memory_member(name: str, content: bytes) -> Member:
    return Member(name, len(content), lambda: BufferedReader(BytesIO(content)))


def list_members(root: Member | Path, enters: Callable[[str], bool] = bool) -> list[Member]:
    """Every file below a folder or in a zip, in the order of their names, except hidden ones.

    `enters` says of the name of a folder or a zip on disk whether to look inside.
    """
    members = []
    for member in _walk(root, enters) if isinstance(root, Path) else [root]:
        is_zip = member is root or (member.suffix == ".zip" and enters(member.name))
        members += _Archive(member).members(member) if is_zip else [member]
    return sorted(members, key=lambda member: member.name)


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 - a Path for each of thousands of files is slow


def _walk(
    folder: Path, enters: Callable[[str], bool], above: tuple[Path, ...] = ()
) -> Iterator[Member]:
    if (real := folder.resolve()) in above:  # A symbolic link that leads back up.
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if _HIDDEN.match(entry.name):
                continue
            name = entry.path.replace(os.sep, "/")
            if entry.is_dir() and enters(name):
                yield from _walk(folder / entry.name, enters, (*above, real))
            elif entry.is_file():
                yield Member(name, entry.stat().st_size, partial(_open, entry.path), entry.path)


class _Archive:
    """Counts what one zip expands to, through all its levels, before anything is read."""

    def __init__(self, outermost: Member) -> None:
        self.outermost = outermost
        self.unpacked = 0

    def members(self, packed: Member, depth: int = 1) -> list[Member]:
        if depth > limits.MAX_ZIP_DEPTH:
            raise SociolectError(
                f"{packed.name}: zips are nested more than {limits.MAX_ZIP_DEPTH} deep, which is "
                "the limit. Unpack the outer ones."
            )
        # Seeking inside a compressed member starts over each time, so an inner zip is held whole.
        if not packed.path and packed.size > _MAX_INNER_ZIP_BYTES:
            raise SociolectError(
                f"{packed.name} is larger than {_MAX_INNER_ZIP_BYTES // 10**9} GB, the limit for a "
                "zip inside another file or a pipe. Save it as a file of its own."
            )
        archive = zipfile.ZipFile(packed.path or BytesIO(packed.read(_MAX_INNER_ZIP_BYTES)))
        self.unpacked += sum(entry.file_size for entry in archive.infolist())
        limits.check_expansion(self.outermost.name, self.outermost.size, self.unpacked)
        members = []
        for entry, name in zip(archive.infolist(), _names(archive.infolist()), strict=True):
            inner = PurePosixPath(name.replace("\\", "/"))
            if name.endswith(("/", "\\")) or any(map(_HIDDEN.match, inner.parts)):
                continue
            if entry.flag_bits & 1:
                raise SociolectError(
                    f"{packed.name} is protected by a password. Unpack it and give the folder."
                )
            member = Member(f"{packed.name}/{inner}", entry.file_size, partial(archive.open, entry))
            members += self.members(member, depth + 1) if member.suffix == ".zip" else [member]
        return members


def _names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    """Names without the UTF-8 flag are in their system's encoding. zipfile takes them as cp437."""
    stored = {
        entry: entry.filename.encode("cp437")
        for entry in entries
        if not (entry.flag_bits & 0x800 or entry.filename.isascii())
        and entry.filename == entry.orig_filename.replace(os.sep, "/")
    }
    encoding = stored and encoding_of(b"\n".join(stored.values()), None, _ZIP_NAME_ENCODINGS)
    return [
        stored[entry].decode(encoding or "cp437") if entry in stored else entry.filename
        for entry in entries
    ]
