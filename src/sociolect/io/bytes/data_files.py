"""Which of a folder's files are its data."""

import re
from collections import defaultdict
from collections.abc import Sequence

from sociolect.io.bytes.folders import Member
from sociolect.io.bytes.signatures import PARQUET_MARK

_TABLE_ENDING = re.compile(r"\.(csv|tsv|jsonl?|ndjson|parquet|pq|xlsx)(\.(gz|bz2|xz|zst))?$", re.I)
# Reddit's dumps are named like RC_2020-01.zst.
_RARER_ENDING = re.compile(r"\.(xls|ods|z?sav|dta|zst)$", re.I)
_OWN_FOLDER = re.compile(r"/_[^/=]*/")
_ABOUT_THE_DATA = re.compile(r"(read[ _-]?me|licen[cs]e|codebook)([ ._-].*)?|citation", re.I)


def data_files(members: Sequence[Member], root: str) -> list[Member]:
    """The files that a folder contributes: XML, texts or tables, whichever it has most of."""
    finished = [one for one in members if "/_temporary/" not in one.name.removeprefix(root)]
    members = [one for one in finished if not _is_set_aside(one, root)] or finished
    members = _without_unpacked_zips([one for one in members if not is_about_the_data(one)])
    xml = [member for member in members if member.suffix == ".xml"]
    if xml and re.search(b"<author|<Blog>", xml[0].start()):
        return xml
    texts = [member for member in members if member.suffix == ".txt"]
    return max(
        xml, texts, _tables(members), key=lambda files: (len(files), sum(f.size for f in files))
    )


def is_about_the_data(member: Member) -> bool:
    return _ABOUT_THE_DATA.fullmatch(member.stem) is not None


def _is_set_aside(member: Member, root: str) -> bool:
    """Programs keep their own files in folders such as `_logs`, but `_al` may hold Al's texts."""
    return member.suffix != ".txt" and bool(_OWN_FOLDER.search(member.name.removeprefix(root)))


def _without_unpacked_zips(members: list[Member]) -> list[Member]:
    """A download often stays beside what was unpacked from it, which must not double it."""
    if all(member.path for member in members):
        return members
    on_disk = defaultdict(list)
    for member in members:
        if member.path:
            on_disk[member.stem, member.size].append(member)
    return [
        member
        for member in members
        if member.path
        or all(member.start() != twin.start() for twin in on_disk[member.stem, member.size])
    ]


def _tables(members: Sequence[Member]) -> list[Member]:
    """A survey is often published in several formats, which must not double it."""
    tables = [member for member in members if _TABLE_ENDING.search(member.name)]
    tables = tables or [member for member in members if _is_rarer_table(member)]
    by_name: dict[str, Member] = {}
    for table in tables:
        by_name.setdefault(_RARER_ENDING.sub("", _TABLE_ENDING.sub("", table.name)), table)
    return list(by_name.values())


def _is_rarer_table(member: Member) -> bool:
    if _RARER_ENDING.search(member.name):
        return True
    # Hive's Parquet files have no extension.
    return member.suffix not in (".xml", ".txt") and member.start().startswith(PARQUET_MARK)
