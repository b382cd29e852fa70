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
from sociolect.io.bytes.signatures import PARQUET_MARK

_MAX_INNER_ZIP_BYTES = 2_000_000_000
_TABLE_NAME = re.compile(r"\.(csv|tsv|jsonl?|ndjson|parquet|pq|xlsx)(\.(gz|bz2|xz|zst))?$", re.I)
_OWN_FOLDER = re.compile(r"/_[^/=]*/")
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


def list_members(root: Member | Path) -> list[Member]:
    """Every file below a folder or in a zip, in the order of their names, except hidden ones."""
    members = []
    for member in _walk(root) if isinstance(root, Path) else [root]:
        is_zip = member is root or member.suffix == ".zip"
        members += _Archive(member).members(member) if is_zip else [member]
    return sorted(members, key=lambda member: member.name)


def data_files(members: Sequence[Member], root: str) -> list[Member]:
    """The files that a folder contributes: XML, texts or tables, whichever it has most of."""
    finished = [one for one in members if "/_temporary/" not in one.name.removeprefix(root)]
    members = [one for one in finished if not _is_set_aside(one, root)] or finished
    xml = [member for member in members if member.suffix == ".xml"]
    if xml and re.search(b"<author|<Blog>", xml[0].start()):
        return xml
    texts = [member for member in members if member.suffix == ".txt"]
    tables = [member for member in members if _TABLE_NAME.search(member.name)]
    # A survey is often published as CSV and again for SPSS, which must not double it.
    tables = tables or [member for member in members if _is_other_table(member)]
    return max(xml, texts, tables, key=lambda files: (len(files), sum(f.size for f in files)))


def _is_set_aside(member: Member, root: str) -> bool:
    """Programs keep their own files in folders such as `_logs`, but `_al` may hold Al's texts."""
    return member.suffix != ".txt" and bool(_OWN_FOLDER.search(member.name.removeprefix(root)))


def _is_other_table(member: Member) -> bool:
    """Reddit's dumps are named like RC_2020-01.zst, and Hive's Parquet files have no extension."""
    if member.suffix in (".xls", ".ods", ".sav", ".zsav", ".dta", ".zst"):
        return True
    return member.suffix not in (".xml", ".txt") and member.start().startswith(PARQUET_MARK)


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 - a Path for each of thousands of files is slow


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Member]:
    if (real := folder.resolve()) in above:  # A symbolic link that leads back up.
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if _HIDDEN.match(entry.name):
                continue
            if entry.is_dir():
                yield from _walk(folder / entry.name, (*above, real))
            elif entry.is_file():
                name = entry.path.replace(os.sep, "/")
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
