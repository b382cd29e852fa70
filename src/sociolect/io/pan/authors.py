"""PAN corpora of every edition: an XML file per author, and a truth file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect.corpus.columns import FILE
from sociolect.io.bytes.decoding import encoding_of
from sociolect.io.bytes.folders import Member, file_member
from sociolect.io.options import ReadOptions
from sociolect.io.pan.truth import is_truth, read_truth
from sociolect.io.source import FileContent, Source, merge_labels, pieces_of_files

_LANGUAGES = {
    "arabic": "ar",
    "dutch": "nl",
    "english": "en",
    "italian": "it",
    "portuguese": "pt",
    "spanish": "es",
}
_NAME_OF_2013 = re.compile(r"([^_]+)_([a-z]{2})_(\d0s|x+)_(male|female|x+)", re.I)


def open_pan(
    name: str, files: Sequence[Member], truth_files: Sequence[Member], options: ReadOptions
) -> Source:
    source = Source(name, ())
    if options.labels is None and truth_files and (options.keep or not options.unlabelled):
        source = merge_labels(name, [read_truth(file, options.encoding) for file in truth_files])
    labels_in_names = (
        options.labels is None and not truth_files and bool(_NAME_OF_2013.fullmatch(files[0].stem))
    )
    if labels_in_names:
        source.edition = "pan14"
    read = partial(_read_author, labels_in_names, cache(_language_of_folder))
    pieces = pieces_of_files(files, read)
    source.pieces = _requiring_text(name, pieces) if options.needs_text else pieces
    return source


def find_truth_files(name: str, members: Sequence[Member]) -> list[Member]:
    """The truth files among the members, or else the one that lies beside the folder."""
    if found := [member for member in members if member.suffix == ".txt" and _is_truth(member)]:
        return found
    # Test labels are published as en.txt beside the folder en/, and PAN 2018's beside text/.
    folder = Path(name).resolve()
    beside = folder.parent / f"{folder.parent.name if folder.name == 'text' else folder.name}.txt"
    return [file_member(beside)] if beside.is_file() and _is_truth(file_member(beside)) else []


def parse_xml(member: Member) -> Any:
    """The root element. Entities are never expanded, and libxml2 limits the nesting."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    try:
        root = etree.fromstring(member.read().lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise SociolectError(
            f"{member.name} is not well-formed XML: {error.msg}. Repair or remove the file."
        ) from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise SociolectError(
            f"{member.name} declares XML entities, which are never expanded. Write their text "
            "in place, and remove the DOCTYPE."
        )
    if root.tag != "author":
        raise SociolectError(
            f"{member.name} is XML of an unknown kind: its root is <{root.tag}>, not PAN's "
            "<author>. Load it into a data frame with the columns author and text, for instance "
            "with pandas.read_xml, and give that to sociolect.read_corpus or save it as CSV."
        )
    return root


def _is_truth(member: Member) -> bool:
    content = member.start()
    start = content.decode(encoding_of(content, None) or "utf-8", "ignore").removeprefix("\ufeff")
    return is_truth(start) or (member.stem.lower() == "truth" and bool(start.strip()))


def _read_author(
    labels_in_name: bool, language_of_folder: Callable[[str], str | None], file: Member
) -> FileContent:
    root = parse_xml(file)
    texts = [
        _inner_html(document) if len(document) else document.text or ""
        for document in list(root.iter("document", "conversation"))
    ]
    named = _NAME_OF_2013.fullmatch(file.stem)
    # Only these two attributes are read: others leak labels.
    lang = root.get("lang") or (named[2] if named else language_of_folder(file.folder))
    author = named[1] if named else file.stem
    whole = {"author": author, "lang": lang, "genre": root.get("type"), FILE: file.name}
    if labels_in_name:
        gender, age = named.group(4, 3) if named and named[3][0].isdigit() else (None, None)
        whole |= {"gender": gender, "age": age}
    return whole, {"text": texts}


def _inner_html(document: Any) -> str:
    """HTML outside CDATA is left for cleaning, like all other HTML."""
    from lxml import etree

    document.tag = "div"
    return str(etree.tostring(document, encoding="unicode", with_tail=False))


def _requiring_text(name: str, pieces: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    has_text = False
    for piece in pieces:
        has_text = has_text or (piece["text"].str.strip_chars() != "").any()
        yield piece
    if not has_text:
        raise SociolectError(
            f"{name}: the text is missing, as every document is empty. PAN's Twitter corpora of "
            "2014 and 2016 are published with links only: use a copy with the tweets filled in."
        )


def _language_of_folder(folder: str) -> str | None:
    """From a name like `en` or `pan15-training-dataset-english-2015-03-02`."""
    name = Path(folder).resolve().name.lower()
    named = [code for word, code in _LANGUAGES.items() if name == code or word in name]
    return named[0] if len(named) == 1 else None
