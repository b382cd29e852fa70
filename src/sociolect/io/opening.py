"""Which format a source has. Content decides, since extensions are often wrong."""

import os
import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import chain
from logging import INFO, WARNING
from pathlib import Path

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.wording import listing
from sociolect.corpus.notes import EXAMPLES, Note
from sociolect.io import limits
from sociolect.io.bytes.data_files import data_files, is_about_the_data
from sociolect.io.bytes.failures import reading
from sociolect.io.bytes.folders import Member, file_member, list_members, memory_member
from sociolect.io.bytes.patterns import PathPattern
from sociolect.io.bytes.signatures import (
    OLD_OFFICE_MARK,
    PARQUET_MARK,
    SPSS,
    STATA,
    WORD,
    ZIP_MARK,
    check_format_is_read,
    not_read,
)
from sociolect.io.bytes.streams import STANDARD_INPUT, raw_blocks, utf8_blocks
from sociolect.io.formats.blogs import open_blogs
from sociolect.io.formats.delimited import delimited_pieces
from sociolect.io.formats.dialect import find_layout, header_keys
from sociolect.io.formats.frames import from_pandas, is_frame, numbered_pieces
from sociolect.io.formats.json_records import is_json, json_pieces
from sociolect.io.formats.parquet import needed_columns, parquet_pieces, with_partition_columns
from sociolect.io.formats.statistical import statistical_pieces
from sociolect.io.formats.textfiles import open_text_files, open_text_folder
from sociolect.io.formats.workbook import workbook_pieces
from sociolect.io.options import ReadOptions
from sociolect.io.pan.authors import find_truth_files, open_pan
from sociolect.io.pan.truth import is_truth, parse_truth
from sociolect.io.source import ENCODING, HEADER, NAMES, Source

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_XML = re.compile(rb"\s*<(\?xml|!DOCTYPE|author[\s>]|Blog>)")


def open_source(given: object, options: ReadOptions, frame_name: str = "the frame") -> Source:
    if is_frame(given):
        with reading(frame_name):
            pieces = _frame_pieces(given, frame_name, options)
        return Source(frame_name, pieces, is_table=True, takes=NAMES)
    if not isinstance(given, str | os.PathLike) or given == "":
        what = "an empty name" if isinstance(given, str) else f"a {type(given).__name__}"
        raise SociolectError(
            f"Texts and labels come as a path, or as a pandas or Polars frame, not as {what}. "
            "Give a frame the column author, and text or the labels."
        )
    name = os.fspath(given)
    with reading(name):
        if name == "-":
            return _open_file(STANDARD_INPUT, options)
        path = user_path(name)
        if PathPattern.is_one(str(path)):
            return _open_pattern(PathPattern(str(path)), options)
        if path.is_dir():
            return _open_folder(path.as_posix(), list_members(path), options)
        source = _open_file(member := file_member(path), options)
        if source.is_table and not source.tables:
            source.tables = [member]
        return source


def _frame_pieces(frame: object, name: str, options: ReadOptions) -> Iterator[pl.DataFrame]:
    if isinstance(frame, pl.LazyFrame):
        frame = needed_columns(frame, name, options)
        return numbered_pieces(chain([frame.clear().collect()], frame.collect_batches()), name)
    if not isinstance(frame, pl.DataFrame):
        frame = from_pandas(frame, options)
    return numbered_pieces([frame], name)


def _open_file(member: Member, options: ReadOptions) -> Source:
    blocks = raw_blocks(member)
    first = next(blocks, b"")
    if not first.strip():
        raise SociolectError(f"{member.name} is empty. Give a file with some text in it.")
    check_format_is_read(first, member.name)
    is_statistical = SPSS.match(first) or STATA.match(first)
    is_binary = is_statistical or first.startswith((PARQUET_MARK, ZIP_MARK, OLD_OFFICE_MARK))
    is_xml = bool(_XML.match(first[:200].lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")))
    if not (is_binary or is_xml or member.suffix == ".xml"):
        return _open_text(member, chain([first], blocks), options)
    # These formats need a file that can be read in any order, unlike a pipe or a gzip stream.
    content = None
    if not (member.path and first.startswith(member.start())):
        content = b"".join(chain([first], blocks))
        member = memory_member(member.name, content)
    if not is_binary:
        return _open_xml(member.name, [member], [], options)
    file = Path(member.path or "") if content is None else BytesIO(content)
    source = Source(member.name, (), is_table=True, takes=NAMES)
    if first.startswith(PARQUET_MARK):
        source.pieces = parquet_pieces(file, member.size, member.name, options)
        return source
    if is_statistical:
        source.takes |= ENCODING
        source.pieces = statistical_pieces(file, bool(SPSS.match(first)), member.name, options)
        return source
    if first.startswith(ZIP_MARK):
        members = list_members(member)
        parts = {one.name.removeprefix(f"{member.name}/") for one in members}
        if "word/document.xml" in parts or member.suffix == ".odt":
            raise not_read(member.name, *WORD)
        if parts.isdisjoint(_WORKBOOK_PARTS):
            return _open_folder(member.name, members, options, is_zip=True)
    source.takes |= HEADER
    source.pieces = workbook_pieces(file, member.name, options, source.notes)
    return source


def _open_text(member: Member, raw: Iterator[bytes], options: ReadOptions) -> Source:
    source = Source(member.name, (), is_table=True, takes=NAMES | ENCODING)
    blocks = utf8_blocks(raw, member.name, options.encoding, source.notes)
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    # The name earns a broken file a message about JSON, unless it turns out to be a table.
    is_named_json = member.suffix in (".json", ".jsonl", ".ndjson")
    if is_json(first) or (is_named_json and not find_layout(first, options).is_surely_table):
        source.pieces = json_pieces(blocks, member.name, options, source.notes)
        return source
    if not (options.needs_text or options.columns) and is_truth(
        first[:500].decode(errors="ignore")
    ):
        return parse_truth(b"".join(blocks).decode(), member.name, source.notes)
    layout = find_layout(first, options)
    may_be_prose = member.suffix in (".txt", ".text", ".md") or member is STANDARD_INPUT
    names_columns = options.author_column or options.text_column or not options.needs_text
    if layout.is_surely_table or names_columns or not may_be_prose:
        source.takes |= HEADER
        source.pieces = delimited_pieces(blocks, layout, member.name, options)
        return source
    text = bytearray()
    for block in blocks:
        text += block
        if len(text) > limits.MAX_DOCUMENT_BYTES:
            raise limits.too_large(member.name)
    alone = {memory_member(member.name, bytes(text)): {"author": member.stem}}
    prose = open_text_files(member.name, alone, ReadOptions(encoding="utf-8"), may_be_chats=True)
    prose.notes += source.notes
    return prose


def _open_pattern(pattern: PathPattern, options: ReadOptions) -> Source:
    notes: list[Note] = []
    fields = pattern.find(notes)
    are_texts = all(member.suffix == ".txt" for member in fields)
    if pattern.keys or (are_texts and _is_prose(next(iter(fields)), options)):
        source = open_text_files(pattern.text, fields, options, "author" not in pattern.keys)
    else:
        source = _open_folder(pattern.text, list(fields), options, root=pattern.root.as_posix())
    source.notes += notes
    return source


def _open_folder(
    name: str, members: Sequence[Member], options: ReadOptions, is_zip: bool = False, root: str = ""
) -> Source:
    if isinstance(options.labels, str):
        labels = user_path(options.labels)
        same_name = [member for member in members if member.name.endswith(labels.name)]
        own = {
            one for one in same_name if one.path and Path(one.path).resolve() == labels.resolve()
        }
        members = [member for member in members if member not in own]
    used = data_files(members, root or name)
    if not used:
        for member in members[:1]:
            check_format_is_read(member.start(), member.name)
        others = listing((member.name.removeprefix(f"{name}/") for member in members), EXAMPLES)
        raise SociolectError(
            f"{name} holds no PAN .xml files, .txt files or tables, but {others or 'nothing'}. "
            "Give the folder that has them, or save documents as .txt and tables as .csv."
        )
    if used[0].suffix == ".xml":
        truth_files = find_truth_files(name, members)
        source, used = _open_xml(name, used, truth_files, options), [*used, *truth_files]
    elif not _is_prose(used[0], options):
        source = Source(name, (), is_table=True, tables=used)
        for file in {Path(file.name).suffix: file for file in used}.values():
            with reading(file.name):
                source.takes |= _open_file(file, options).takes
        source.pieces = pieces_of_tables(name, used, options, source.notes)
    else:
        tops = {member.name.removeprefix(f"{name}/").partition("/")[:2] for member in used}
        top, is_folder = tops.pop()
        # Zipping a folder puts that folder inside the zip; it is not an author.
        root = f"{name}/{top}" if is_zip and is_folder and not tops else name
        source = open_text_folder(name, used, root, options)
    taken = {member.name for member in used}
    if ignored := [member for member in members if member.name not in taken]:
        shown = [member.name.removeprefix(f"{name}/") for member in ignored[:EXAMPLES]]
        level = INFO if all(map(is_about_the_data, ignored)) else WARNING
        source.notes.append(Note("ignored", len(ignored), "file", shown, level))
    return source


def _is_prose(member: Member, options: ReadOptions) -> bool:
    """Spreadsheets and databases export tables as .txt too."""
    if member.suffix != ".txt":
        return False
    keys = header_keys(member.start(), options)
    return keys.isdisjoint(options.author_keys) or keys.isdisjoint(options.text_keys)


def _open_xml(
    name: str, files: Sequence[Member], truth_files: Sequence[Member], options: ReadOptions
) -> Source:
    if b"<Blog>" in files[0].start().replace(b"\0", b"")[:200]:
        return open_blogs(name, files, options)
    return open_pan(name, files, truth_files, options)


def pieces_of_tables(
    name: str, files: Sequence[Member], options: ReadOptions, notes: list[Note]
) -> Iterator[pl.DataFrame]:
    for file in files:
        with reading(file.name):
            table = _open_file(file, options)
            for piece in table.pieces:
                yield with_partition_columns(piece, file.name.removeprefix(name))
        notes += table.notes
