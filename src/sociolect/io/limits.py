"""Sizes that keep memory bounded. The limits lie well above real use."""

from collections.abc import Iterable

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing

PIECE_SIZE = 4_000_000
MAX_DOCUMENT_BYTES = 128_000_000
# An author is never divided, and this much needs up to 2 GB to answer.
MAX_AUTHOR_BYTES = 64_000_000
BATCH_SIZE = 48_000_000
MAX_ZIP_DEPTH = 3
# Text compresses 3 to 10 times. Below the allowance, any ratio is harmless.
MAX_EXPANSION = 200
EXPANSION_ALLOWANCE = 50_000_000


def too_large(place: str) -> SociolectError:
    return SociolectError(
        f"{place} is larger than {MAX_DOCUMENT_BYTES // 1_000_000} MB, the limit for one document "
        "or one author's file. Keep a part of it."
    )


def check_authors(pieces: Iterable[pl.DataFrame], source: str) -> None:
    """Refuse an author whose text, over all these pieces of a table, is too large."""
    size = pl.col("text").str.len_bytes().cast(pl.Int64)
    sizes = pl.concat([piece.select("author", size) for piece in pieces])
    if sizes["text"].sum() <= MAX_AUTHOR_BYTES:
        return
    totals = sizes.group_by("author").sum().filter(pl.col("text") > MAX_AUTHOR_BYTES)
    if totals.height:
        raise SociolectError(
            f"{source}: the text of the author {listing(totals['author'].sort(), 3)} is over "
            f"{MAX_AUTHOR_BYTES // 1_000_000} MB, the limit for one author. Keep a sample of it: "
            "a hundredth of that is plenty."
        )


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed):
        raise SociolectError(
            f"{name} expands to more than {MAX_EXPANSION} times its size, the limit for compressed "
            "files. If you trust it, unpack it yourself and give the result."
        )
