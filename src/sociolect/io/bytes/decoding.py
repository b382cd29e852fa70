"""Bytes into text."""

import codecs

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option

# Plain ASCII can pass for these.
_SEVEN_BIT = ("utf-7", "hz")


def encoding_of(sample: bytes, chosen: str | None) -> str:
    """The encoding that the user chose, or else the one that chardet finds."""
    if chosen:
        try:
            "a".encode(chosen)
        except (LookupError, ValueError):
            raise SociolectError(
                f"{option('encoding', chosen)} is unknown. Use a name such as utf-8, utf-16 or "
                "cp1252."
            ) from None
        return codecs.lookup(chosen).name
    import chardet

    found = chardet.detect(
        sample,
        max_bytes=len(sample) or 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_SEVEN_BIT,
        prefer_superset=True,
    )
    return codecs.lookup(found["encoding"] or "utf-8").name


def decode(content: bytes, name: str, chosen: str | None, errors: str = "strict") -> str:
    encoding = encoding_of(content, chosen)
    try:
        return content.decode(encoding, errors).removeprefix("\ufeff")
    except UnicodeError as error:
        raise undecodable(name, encoding, error) from error


def undecodable(name: str, encoding: str, error: UnicodeError) -> SociolectError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" near {error.object[max(0, error.start - 20) : error.end + 10]!r}"
    return SociolectError(
        f"{name} is not {encoding} text{near}. Name its encoding, as in "
        f"{option('encoding', 'cp1252')}, or save it again as UTF-8."
    )
