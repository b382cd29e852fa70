"""Plain text files, whose paths give the author and perhaps labels."""

import re
from collections.abc import Mapping, Sequence
from logging import INFO

from sociolect._base.errors import SociolectError
from sociolect.corpus.columns import FILE, visible
from sociolect.corpus.notes import Note
from sociolect.io.bytes.decoding import decode
from sociolect.io.bytes.folders import Member
from sociolect.io.bytes.signatures import check_format_is_read
from sociolect.io.options import ReadOptions
from sociolect.io.source import ENCODING, FileContent, Source, pieces_of_files

_TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[ap]\.?\s?m\.?)?"
_DATE = r"\d{1,4}[./-]\s?\d\d?[./-]\s?\d{1,4}\.?"
_DATE_AND_TIME = rf"{_DATE},?\s?(?:[^\W\d]{{1,9}}\s?)?{_TIME}"
_STAMP = re.compile(
    rf"^[\u200e\u200f]?(?:\[(?:{_DATE_AND_TIME}|{_TIME})\]|{_DATE_AND_TIME}|\d\d:\d\d:\d\d)"
    r"(?:\s[-–—])?\s",
    re.I | re.M,
)
_MESSAGE = re.compile(r"(?:<([^<>\n]{1,60})>|([^:\n]{1,60}):)(?:\s+|\Z)(.*)", re.S)
# What the app wrote in place of a picture or a deleted message.
_NOTICE = re.compile(r"<[^<>]+>|\u200e.*|This message was deleted|You deleted this message")
_EDITED = "<This message was edited>"
_QUOTE = re.compile('["“”„]')
# A letter may quote a few messages below its first lines.
_LONGEST_TITLE, _FEWEST_BELOW_A_TITLE = 200, 10


def open_text_folder(
    name: str, members: Sequence[Member], root: str, options: ReadOptions
) -> Source:
    """A file, or a subfolder, for each author."""
    fields = {}
    for member in members:
        first, *below = member.name.removeprefix(f"{root}/").split("/")
        if len(below) > 1:
            raise SociolectError(
                f"{member.name} lies more than one folder deep, so its author is not clear. Give "
                f"a pattern that shows where the id is, such as '{name}/*/{{author}}/*.txt'."
            )
        fields[member] = {"author": first if below else member.stem}
    return open_text_files(name, fields, options, may_be_chats=True)


def open_text_files(
    name: str, fields: Mapping[Member, dict[str, str]], options: ReadOptions, may_be_chats: bool
) -> Source:
    notes: list[Note] = []

    def read(member: Member) -> FileContent:
        # macOS decomposes the accents in file names; labels files have them composed.
        whole = {
            key: visible(part) for key, part in {"author": member.stem, **fields[member]}.items()
        }
        content = member.read()
        check_format_is_read(content, member.name)
        text = decode(content, member.name, options.encoding, notes)
        author = whole.pop("author")
        messages = _messages(text, member.name, notes) if may_be_chats else None
        return {**whole, FILE: member.name}, messages or {"author": [author], "text": [text]}

    keys = next(iter(fields.values()))
    labels = tuple(key for key in keys if key not in ("author", "lang", "genre"))
    pieces = pieces_of_files(list(fields), read)
    return Source(
        name, pieces, label_names=labels, default_targets=labels, takes=ENCODING, notes=notes
    )


def _messages(text: str, name: str, notes: list[Note]) -> dict[str, list[str]] | None:
    """The writers and their messages, if the text is a chat: lines of a time, a name and words."""
    if not (first := _STAMP.search(text.lstrip()[:_LONGEST_TITLE])):
        return None
    entries = [_MESSAGE.fullmatch(entry.strip()) for entry in _STAMP.split(text.lstrip())[1:]]
    messages = [
        (visible(writer), entry[3].removesuffix(_EDITED).rstrip(" \u200e"))
        for entry in entries
        # A notice may quote a colon: Al changed the subject to "Plan: A"
        if entry and len(_QUOTE.findall(writer := entry[1] or entry[2])) % 2 == 0
    ]
    is_quotation = first.start() and len(messages) < _FEWEST_BELOW_A_TITLE
    if is_quotation or not (len(dict(messages)) > 1 and 2 * len(messages) > len(entries)):
        return None
    texts = ["" if _NOTICE.fullmatch(words) else words for _, words in messages]
    notes.append(Note("read as a chat, with an author for each name", 1, "file", [name]))
    notes.append(Note("of a chat left out", len(entries) - len(messages), "notice", level=INFO))
    return {"author": [author for author, _ in messages], "text": texts}
