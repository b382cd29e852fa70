"""PAN answer files: one empty `<author>` element for each author."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import polars as pl

from sociolect._base.errors import SociolectError
from sociolect._base.files import unwritable, user_path
from sociolect._base.progress import log
from sociolect._base.wording import counted, option
from sociolect.corpus.columns import FILE, ROW, column_key
from sociolect.io.bytes.folders import Member
from sociolect.io.pan.authors import parse_xml

_FOLDER_PER_LANGUAGE = ("pan17", "pan18", "pan19", "pan20")
_RENAMED = {"pan18": {"gender": "gender_txt"}, "pan20": {"class": "type"}}
_DRAFTS = ".sociolect-"
_SAFE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|\Z))\w[\w.-]{0,99}", re.I | re.A)
_ATTRIBUTE_NAME = re.compile(r"[^\W\d][\w.-]*")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ANSWER = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<author\s[^<]*\bid\s*=[^<]*/>\s*")


@contextmanager
def pan_answers_in(
    folder: str | Path, edition: str | None, languages: Iterable[str | None] = ()
) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Check the folders, give a function that adds answers, and replace the old ones at the end.

    The function takes frames with `author`, `lang`, perhaps `genre`, and a column for each target.
    """
    folder = user_path(folder)
    subfolders = filter(None, languages) if edition in _FOLDER_PER_LANGUAGE else ()
    made: list[Path] = []
    try:
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        for place in ("", *(_file_name(language, set()) for language in subfolders)):
            _earlier_answers(folder / place)
        for abandoned in folder.glob(f"{_DRAFTS}*/"):
            shutil.rmtree(abandoned)
        with tempfile.TemporaryDirectory(prefix=_DRAFTS, dir=folder) as drafts:
            yield partial(_write_drafts, Path(drafts), edition, set())
            _publish(Path(drafts), folder)
    except OSError as error:
        raise unwritable(folder, error) from error
    finally:
        with suppress(OSError):  # Only a run that failed has left them empty.
            for path in made:
                path.rmdir()


def read_pan_answers(files: Sequence[Member]) -> pl.DataFrame:
    """A row per file, with `author` and the targets under their own names."""
    rows = []
    for file in files:
        root = parse_xml(file)
        if len(root):
            raise SociolectError(
                f"{file.name} holds documents, not an answer. Give the predictions first, and "
                "then the corpus."
            )
        answer = {column_key(name): value for name, value in root.attrib.items()}
        author = answer.pop("id", file.stem)
        author = unquote(answer.pop("exact_id")) if "exact_id" in answer else author
        answer.pop("lang", None)
        # `type` is the genre until 2016, bot or human in 2019, and the only answer after that.
        if list(answer) == ["type"]:
            answer["class"] = answer["type"]
        if answer.get("type", "").lower() not in ("bot", "human"):
            answer.pop("type", None)
        names = {"age_group": "age", "gender_txt": "gender"}
        labels = {names.get(name, name): value for name, value in answer.items()}
        rows.append({**labels, "author": author, FILE: file.name})
    if initials := [row for row in rows if row.get("gender", "").lower() in ("m", "f")]:
        log.warning(
            f"PAN's scorers take only male and female, not the M or F of "
            f"{counted(len(initials), 'answer')}, such as {initials[0][FILE]}."
        )
        for row in initials:
            row["gender"] = ""
    schema = {name: pl.String for row in rows for name in row}
    return pl.DataFrame(rows, schema=schema).with_columns(pl.lit(None, pl.Int64).alias(ROW))


def _write_drafts(drafts: Path, edition: str | None, taken: set[str], frame: pl.DataFrame) -> None:
    from lxml import etree

    for row in frame.iter_rows(named=True):
        by_language = edition in _FOLDER_PER_LANGUAGE and row.get("lang")
        place = drafts / _file_name(row["lang"], set()) if by_language else drafts
        place.mkdir(exist_ok=True)
        element = etree.Element("author", _attributes(row, edition))
        content = etree.tostring(element, encoding="utf-8") + b"\n"
        (place / f"{_file_name(row['author'], taken)}.xml").write_bytes(content)


def _attributes(row: Mapping[str, Any], edition: str | None) -> dict[str, str]:
    attributes = {"id": row["author"]}
    if _NOT_IN_XML.search(row["author"]):
        attributes["exact_id"] = quote(row["author"])
    if edition in ("pan14", "pan15"):
        attributes["type"] = (row.get("genre") if edition == "pan14" else None) or "twitter"
    if row.get("lang"):
        attributes["lang"] = row["lang"]
    names = {"age": "age_group", **_RENAMED.get(edition or "", {})}
    for target, answer in row.items():
        if target in ("author", "lang", "genre"):
            continue
        if target == "id" or not _ATTRIBUTE_NAME.fullmatch(target):
            raise SociolectError(
                f"The target {target!r} cannot be an attribute of a PAN answer. Write a table "
                f"with {option('output')}, or train with a column name made of letters, digits "
                "and underscores."
            )
        text = f"{answer:.6f}" if isinstance(answer, float) else str(answer)
        attributes[names.get(target, target)] = text.upper() if edition == "pan20" else text
    return {name: _NOT_IN_XML.sub("\ufffd", value) for name, value in attributes.items()}


def _file_name(text: str, taken: set[str]) -> str:
    """The text itself if every file system takes it and keeps it apart, or else with its hash."""
    if not _SAFE_NAME.fullmatch(text) or text.lower() in taken:
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        return f"{re.sub('[^A-Za-z0-9]', '_', text[:40])}~{digest}"
    taken.add(text.lower())
    return text


def _earlier_answers(folder: Path) -> list[Path]:
    """The answers in a folder. Other XML there is someone's data, and a scorer would read it."""
    answers = sorted(folder.glob("*.xml"))
    for path in answers:
        if path.stat().st_size > 100_000 or not _ANSWER.fullmatch(path.read_bytes()):
            raise SociolectError(
                f"{folder} holds {path.name}, which is not a PAN answer. Give {option('pan')} a "
                "new folder, or one with only earlier answers."
            )
    return answers


def _publish(drafts: Path, folder: Path) -> None:
    languages = [path.name for path in drafts.iterdir() if path.is_dir()]
    stale = [path for place in ("", *languages) for path in _earlier_answers(folder / place)]
    for language in languages:
        (folder / language).mkdir(exist_ok=True)
    for path in stale:
        path.unlink()
    for draft in list(drafts.rglob("*.xml")):
        draft.replace(folder / draft.relative_to(drafts))
    others = {path.parent.name for path in folder.glob("??/*.xml")}.difference(languages)
    if others:
        log.warning("%s also holds earlier files, in %s.", folder, ", ".join(sorted(others)))
