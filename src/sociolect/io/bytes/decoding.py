"""Bytes into text."""

import codecs
import re
from collections.abc import Sequence

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.notes import Note, log_notes

# Each further candidate wins some short texts that are in a common one: with Mac's Central
# European page, one in eight English lines in cp1252 got an í for its apostrophe.
_CANDIDATES = """
    ascii utf-8 utf-8-sig utf-16 utf-16-be utf-16-le utf-32 utf-32-be utf-32-le
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874
    iso8859-1 iso8859-2 iso8859-5 iso8859-7 koi8-r koi8-u mac-roman mac-cyrillic
    cp850 cp852 cp857 cp866 big5hkscs cp932 cp949 euc_jis_2004 gb18030 iso2022_jp_2
""".split()  # noqa: SIM905
_PADDING = re.compile(rb"\0{8,}")
_START_OF_UTF8 = re.compile(rb"[\xc2-\xf4][\x80-\xbf]")


def encoding_of(
    sample: bytes, chosen: str | None, among: Sequence[str] = _CANDIDATES
) -> str | None:
    """The encoding that the user chose, or else the one that chardet finds; None if unsure."""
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

    # Padding would pass for UTF-16.
    sample = _PADDING.sub(b"", sample) if b"\0" in sample else telling_part(sample)
    found = chardet.detect(
        sample,
        max_bytes=len(sample) or 1,
        include_encodings=among,
        prefer_superset=True,
        no_match_encoding=None,
    )
    encoding = codecs.lookup(found["encoding"] or "utf-8").name
    if sample.isascii() and encoding == "cp1252":
        return "ascii"  # No guess: it was only renamed to its superset.
    # chardet gives UTF-8 with one bad byte a code page, and Latin-1 only to what fits no other.
    is_unsure = _is_guess(encoding) and (encoding == "iso8859-1" or _is_mostly_utf8(sample))
    return None if is_unsure else encoding


def telling_part(content: bytes) -> bytes:
    """ASCII reads alike in most encodings, and chardet weighs only the start of a sample."""
    try:
        content.decode("ascii")
    except UnicodeDecodeError as error:
        return content[max(0, error.start - 1000) :]
    return content


def choose_encoding(sample: bytes, name: str, chosen: str | None, notes: list[Note]) -> str:
    encoding = encoding_of(sample, chosen)
    if encoding is None:
        try:
            sample.decode()
        except UnicodeError as error:
            raise SociolectError(
                f"The encoding of {name} is not clear. It may be UTF-8 with a cut or foreign "
                f"character{_near(error)}: {option('encoding', 'utf-8')} replaces and counts a "
                "few of those. Otherwise name its encoding, or save it again as UTF-8."
            ) from error
    note_guess(encoding or "utf-8", name, chosen, notes)
    return encoding or "utf-8"


def note_guess(encoding: str, name: str, chosen: str | None, notes: list[Note]) -> None:
    if _is_guess(encoding) and not chosen:
        words = f"read as {encoding}, a guess that {option('encoding')} overrides"
        notes.append(Note(words, 1, "file", [name]))


def decode(content: bytes, name: str, chosen: str | None, notes: list[Note]) -> str:
    text = decode_as(choose_encoding(content, name, chosen, notes), content, name, notes)
    return text.removeprefix("\ufeff")


def decode_word_list(content: bytes, name: str) -> str:
    """A dictionary or a lexicon. No option names its encoding, so none is advised."""
    encoding = encoding_of(content, None)
    words = f"read as {encoding}, a guess that saving it as UTF-8 avoids"
    notes = [Note(words, 1, "file", [name])] if encoding and _is_guess(encoding) else []
    try:
        text = decode(content, name, encoding, notes)
    except SociolectError:
        raise SociolectError(f"The encoding of {name} is not clear. Save it as UTF-8.") from None
    log_notes(name, notes)
    return text


def decode_as(
    encoding: str, content: bytes, name: str, notes: list[Note], at_any_cost: bool = False
) -> str:
    """Posts that were cut to length can end in half a character, which is replaced and counted."""
    try:
        return content.decode(encoding)
    except UnicodeError as error:
        if not (at_any_cost or (encoding.startswith("utf-8") and _is_mostly_utf8(content))):
            raise undecodable(name, encoding, error) from error
    notes.append(Note("replaced", _broken(content, encoding), "broken character", [name]))
    return content.decode(encoding, "replace")


def undecodable(name: str, encoding: str, error: UnicodeError) -> SociolectError:
    return SociolectError(
        f"{name} is not {encoding} text{_near(error)}. Name its encoding, as in "
        f"{option('encoding', 'cp1252')}, or save it again as UTF-8."
    )


def _is_guess(encoding: str) -> bool:
    return not encoding.startswith(("utf", "ascii"))


def _is_mostly_utf8(content: bytes) -> bool:
    return 0 < _broken(content, "utf-8") <= len(_START_OF_UTF8.findall(content))


def _broken(content: bytes, encoding: str) -> int:
    return len(content.decode(encoding, "replace")) - len(content.decode(encoding, "ignore"))


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" near {error.object[max(0, error.start - 20) : error.end + 10]!r}"
