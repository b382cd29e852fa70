"""A file, a pipe or a compressed file as blocks of bytes, read once from start to end."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import polars as pl

from sociolect.corpus.notes import Note
from sociolect.io import limits
from sociolect.io.bytes.decoding import choose_encoding, decode_as, telling_part, undecodable
from sociolect.io.bytes.failures import zstd
from sociolect.io.bytes.folders import Member

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    # Reddit's dumps use a window of 2 GB, the largest there is.
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": partial(
        zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}
_SAMPLE_BYTES = 200_000
# What the next block may complete: a character of several bytes, or the CR of a CRLF.
_UNFINISHED = re.compile(rb"(?:\r|[\xc0-\xff][\x80-\xbf]{0,3})?\Z")


class _StandardInput(io.RawIOBase):
    """Closing this leaves the process's own stream open."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = sys.stdin.buffer.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)


STANDARD_INPUT = Member("standard input", 0, lambda: io.BufferedReader(_StandardInput()))


def decompressor_of(start: bytes) -> Callable[..., Any] | None:
    return next((opener for mark, opener in _DECOMPRESSORS.items() if re.match(mark, start)), None)


def raw_blocks(member: Member) -> Iterator[bytes]:
    """The content, decompressed. The first block holds the first megabytes."""
    file: Any
    with member.open() as file:
        decompressor = decompressor_of(file.peek(8))
        stream = decompressor(file) if decompressor else file
        unpacked = 0
        while block := stream.read(limits.PIECE_SIZE):
            unpacked += len(block)
            if decompressor and file.seekable():
                limits.check_expansion(member.name, file.tell(), unpacked)
            yield block


def utf8_blocks(
    blocks: Iterable[bytes], name: str, encoding: str | None, notes: list[Note]
) -> Iterator[bytes]:
    """Valid UTF-8 with no BOM and LF for every line end. It stays bytes: str is 15 times slower."""
    held, is_first = b"", True
    for block in _recoded(blocks, name, encoding, notes):
        block = held + block
        cut = _UNFINISHED.search(block, max(0, len(block) - 4)).start()  # type: ignore[union-attr]
        block, held = block[:cut], block[cut:]
        if block:
            yield _checked(block.removeprefix(codecs.BOM_UTF8) if is_first else block, name, notes)
            is_first = False
    if held:
        yield _checked(held, name, notes)


def as_text(block: bytes) -> pl.Series:
    """One Polars string, for its fast regular expressions."""
    return pl.Series([block], dtype=pl.Binary).cast(pl.String)


def _recoded(
    blocks: Iterable[bytes], name: str, chosen: str | None, notes: list[Note]
) -> Iterator[bytes]:
    """The encoding is chosen at the first block that is not plain ASCII."""
    encoding = decoder = None
    try:
        for block in blocks:
            if encoding is None and (chosen or not block.isascii() or b"\0" in block[:2]):
                sample = block if b"\0" in block[:2] else telling_part(block)
                encoding = choose_encoding(sample[:_SAMPLE_BYTES], name, chosen, notes)
                if not encoding.startswith(("utf-8", "ascii")):
                    decoder = codecs.getincrementaldecoder(encoding)()
            yield decoder.decode(block).encode() if decoder else block
        if decoder:
            yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        raise undecodable(name, str(encoding), error) from error


def _checked(block: bytes, name: str, notes: list[Note]) -> bytes:
    try:
        as_text(block)
    except pl.exceptions.PolarsError:
        block = decode_as("utf-8", block, name, notes).encode()
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
