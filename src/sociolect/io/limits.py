"""Sizes that keep memory bounded. The limits lie well above real use."""

from sociolect._base.errors import SociolectError

PIECE_SIZE = 4_000_000
MAX_DOCUMENT_BYTES = 256_000_000
BATCH_SIZE = 48_000_000
MAX_ZIP_DEPTH = 3
# Text compresses 3 to 10 times. Below the allowance, any ratio is harmless.
MAX_EXPANSION = 200
EXPANSION_ALLOWANCE = 50_000_000


def too_large(place: str) -> SociolectError:
    return SociolectError(
        f"{place} is larger than {MAX_DOCUMENT_BYTES // 1_000_000} MB, the limit for one document "
        "or one author's file. Split it into several rows of a table, with the same author id."
    )


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(EXPANSION_ALLOWANCE, MAX_EXPANSION * packed):
        raise SociolectError(
            f"{name} expands to more than {MAX_EXPANSION} times its size, the limit for compressed "
            "files. If you trust it, unpack it yourself and give the result."
        )
