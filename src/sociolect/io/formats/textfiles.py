"""Plain text files, whose paths give the author and perhaps labels."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing
from sociolect.corpus.columns import FILE, column_key
from sociolect.io.bytes.decoding import decode
from sociolect.io.bytes.folders import Member
from sociolect.io.options import ReadOptions
from sociolect.io.source import ENCODING, FileContent, Source, pieces_of_files

_PLACEHOLDER = re.compile(r"(\{[^{}/]+\}|\*\*/|\*)")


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
    return open_text_files(name, fields, options)


def open_text_files(
    name: str, fields: Mapping[Member, dict[str, str]], options: ReadOptions
) -> Source:
    def read(member: Member) -> FileContent:
        # macOS decomposes the accents in file names; labels files have them composed.
        whole = {key: unicodedata.normalize("NFC", part) for key, part in fields[member].items()}
        text = decode(member.read(), member.name, options.encoding)
        return {"author": member.stem, **whole, FILE: member.name}, {"text": [text]}

    keys = next(iter(fields.values()))
    labels = tuple(key for key in keys if key not in ("author", "lang", "genre"))
    pieces = pieces_of_files(list(fields), read)
    return Source(name, pieces, label_names=labels, default_targets=labels, takes=ENCODING)


class PathPattern:
    """A path such as `texts/{variety}/{author}_*.txt`."""

    def __init__(self, pattern: str) -> None:
        self.text = Path(pattern).as_posix()
        self._parts = _PLACEHOLDER.split(self.text)
        self.root = Path(self._parts[0] + "_").parent
        self.keys = [column_key(part[1:-1]) for part in self._parts[1::2] if part[0] == "{"]
        if "text" in self.keys or len(set(self.keys)) < len(self.keys):
            raise SociolectError(f"{pattern}: use each {{name}} once, and none called text.")

    @staticmethod
    def is_one(path: str) -> bool:
        return _PLACEHOLDER.search(path) is not None and not Path(path).exists()

    def fits(self, path: str) -> bool:
        return self._regex("[^/]+").fullmatch(path) is not None

    def match(self, members: Sequence[Member], notes: list[str]) -> dict[Member, dict[str, str]]:
        """The files that fit, with the values of their placeholders."""
        longest, shortest = self._regex("([^/]+)"), self._regex("([^/]+?)")
        paths = {member: member.name.removeprefix("./") for member in members}
        found = {member: hit for member, path in paths.items() if (hit := longest.fullmatch(path))}
        if not found:
            raise SociolectError(
                f"No file fits the pattern {self.text}. Compare it with the files in {self.root}: "
                f"{listing(paths.values(), 3) or 'there are none'}."
            )
        if unfit := [path for member, path in paths.items() if member not in found]:
            notes.append(f"{counted(len(unfit), 'file')} outside the pattern: {listing(unfit, 2)}")
        for hit in found.values():
            if (other := shortest.fullmatch(hit.string)) and other.groups() != hit.groups():
                notes.append(f"{hit.string} fits in several ways; read as {listing(hit.groups())}")
                break
        return {
            member: dict(zip(self.keys, hit.groups(), strict=True)) for member, hit in found.items()
        }

    def _regex(self, field: str) -> re.Pattern[str]:
        wildcards = {"*": "[^/]*", "**/": "(?:.*/)?"}
        return re.compile(
            "".join(
                wildcards.get(part, field) if position % 2 else re.escape(part)
                for position, part in enumerate(self._parts)
            )
        )
