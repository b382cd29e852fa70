"""The Blog Authorship Corpus: files that look like XML but mostly are not, labelled by name."""

import re
from collections.abc import Sequence
from functools import partial

from sociolect._base.errors import SociolectError
from sociolect.corpus.columns import FILE
from sociolect.corpus.notes import Note
from sociolect.io.bytes.decoding import decode_as, encoding_of, note_guess
from sociolect.io.bytes.folders import Member
from sociolect.io.options import ReadOptions
from sociolect.io.source import ENCODING, FileContent, Source, pieces_of_files

_LABELS = ("gender", "age", "industry", "sign")
_NAME = re.compile(r"([^.]+)\.(male|female)\.(\d+)\.(.+)\.([^.]+)", re.I)
_DATE = re.compile(r"<date>([^<]*)</date>\s*\Z")


def open_blogs(name: str, files: Sequence[Member], options: ReadOptions) -> Source:
    notes: list[Note] = []
    pieces = pieces_of_files(files, partial(_read_blog, options.encoding, notes))
    return Source(name, pieces, label_names=_LABELS, takes=ENCODING, notes=notes)


def _read_blog(chosen: str | None, notes: list[Note], member: Member) -> FileContent:
    # A blog may mix encodings; a stray byte becomes U+FFFD rather than costing the corpus.
    content = member.read()
    encoding = encoding_of(content, chosen) or "utf-8"
    note_guess(encoding, member.name, chosen, notes)
    text = decode_as(encoding, content, member.name, notes, at_any_cost=True)
    before, *parts = text.split("<post>")
    if "<Blog>" not in before:
        raise SociolectError(
            f"{member.name} lies among blog files but does not start with <Blog>. Move it away."
        )
    posts, dates = [], []
    for part in parts:
        date = _DATE.search(before)
        dates.append(date[1].strip() if date else "")
        post, closed, before = part.rpartition("</post>")
        posts.append(post if closed else part)
    named = _NAME.fullmatch(member.stem)
    author, *labels = named.groups() if named else (member.stem, *[None] * len(_LABELS))
    whole = {"author": author, **dict(zip(_LABELS, labels, strict=True)), FILE: member.name}
    return whole, {"text": posts, "date": dates}
