"""PAN corpora of every edition: an XML file per author, and a truth file."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from sociolect.corpus.columns import FILE, counted, listing
from sociolect.corpus.decoding import decode
from sociolect.corpus.folders import Member, file_member
from sociolect.corpus.options import ReadOptions
from sociolect.corpus.pan_truth import is_truth, read_truth
from sociolect.corpus.source import Source, pieces_of_files
from sociolect.errors import SociolectError

_LANGUAGES = {
    "arabic": "ar",
    "dutch": "nl",
    "english": "en",
    "italian": "it",
    "portuguese": "pt",
    "spanish": "es",
}
_NAME_OF_2013 = re.compile(r"([^_]+)_([a-z]{2})_(\d0s|x+)_(male|female|x+)", re.I)


def open_pan(name: str, members: Sequence[Member], options: ReadOptions) -> Source:
    files = [member for member in members if member.suffix == ".xml"]
    source = Source(name, ())
    if options.labels is None and (options.keep or not options.unlabelled):
        truths = [read_truth(file, options.encoding) for file in _truth_files(name, members)]
        if truths:
            source.labels = pl.concat([truth.labels for truth in truths], how="diagonal")
            source.label_names = tuple(dict.fromkeys(n for truth in truths for n in truth.names))
            source.default_targets, source.edition = source.label_names, truths[0].edition
    no_truth = source.labels is None and options.labels is None
    named_labels = no_truth and _NAME_OF_2013.fullmatch(files[0].stem) is not None
    if named_labels:
        source.edition = "pan14"
    source.pieces = pieces_of_files(_read_authors(name, files, named_labels, options))
    if others := [m.name for m in members if m.suffix not in (".xml", ".txt")]:
        source.notes.append(f"{counted(len(others), 'file')} ignored: {listing(others, 2)}")
    return source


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


def _truth_files(name: str, members: Sequence[Member]) -> list[Member]:
    found = [member for member in members if member.suffix == ".txt" and _is_truth_file(member)]
    folder = Path(name).resolve()
    # Test labels are published as en.txt beside the folder en/, and PAN 2018's beside text/.
    beside = (folder.parent / folder.parent.name if folder.name == "text" else folder).parts
    outside = Path(*beside[:-1], f"{beside[-1]}.txt")
    if not found and outside.is_file() and _is_truth_file(file_member(outside)):
        return [file_member(outside)]
    return found


def _is_truth_file(member: Member) -> bool:
    with member.open() as stream:
        start = decode(stream.read(1000), member.name, None, errors="ignore")
    return is_truth(start) or (member.stem.lower() == "truth" and bool(start.strip()))


def _read_authors(
    name: str, files: Sequence[Member], named_labels: bool, options: ReadOptions
) -> Iterator[tuple[dict[str, Any], dict[str, list[str]]]]:
    language_of_folder = cache(_language_of_folder)
    has_text = False
    for file in files:
        root = parse_xml(file)
        texts = [_text(element) for element in list(root.iter("document", "conversation"))]
        has_text = has_text or any(text.strip() for text in texts)
        named = _NAME_OF_2013.fullmatch(file.stem)
        # Only these two attributes are read: others leak labels.
        lang = root.get("lang") or (named[2] if named else language_of_folder(file.folder))
        author = named[1] if named else file.stem
        whole = {"author": author, "lang": lang, "genre": root.get("type"), FILE: file.name}
        if named_labels:
            gender, age = named.group(4, 3) if named and named[3][0].isdigit() else (None, None)
            whole |= {"gender": gender, "age": age}
        yield whole, {"text": texts}
    if not (has_text or options.scoring):
        raise SociolectError(
            f"{name}: the text is missing, as every document is empty. PAN's Twitter corpora of "
            "2014 and 2016 are published with links only: use a copy with the tweets filled in."
        )


def _text(document: Any) -> str:
    if not len(document):
        return document.text or ""
    from lxml import etree

    # HTML outside CDATA: cleaning treats it as it does all other HTML.
    document.tag = "div"
    return str(etree.tostring(document, encoding="unicode", with_tail=False))


def _language_of_folder(folder: str) -> str | None:
    """From a name like `en` or `pan15-training-dataset-english-2015-03-02`."""
    name = Path(folder).resolve().name.lower()
    named = [code for word, code in _LANGUAGES.items() if name == code or word in name]
    return named[0] if len(named) == 1 else None
