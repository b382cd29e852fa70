"""Paths with wildcards and named parts, such as `texts/{variety}/{author}_*.txt`."""

import re
from logging import INFO
from pathlib import Path

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing
from sociolect.corpus.columns import column_key
from sociolect.corpus.notes import EXAMPLES, Note
from sociolect.io.bytes.folders import Member, file_member, list_members

_PLACEHOLDER = re.compile(r"(\{[^{}/]+\}|\*\*/|\*)")
_WILDCARDS = {"*": "[^/]*", "**/": "(?:.*/)?"}


class PathPattern:
    """A zip counts as a folder, and a pattern that ends in `.zip` stands for all that is inside."""

    def __init__(self, pattern: str) -> None:
        self.text = Path(pattern).as_posix()
        self._of_files = f"{self.text}/**/*" if self.text.lower().endswith(".zip") else self.text
        parts = _PLACEHOLDER.split(self.text)
        self.root = Path(parts[0] + "_").parent
        self.keys = [column_key(part[1:-1]) for part in parts[1::2] if part[0] == "{"]
        if "text" in self.keys or len(set(self.keys)) < len(self.keys):
            raise SociolectError(f"{pattern}: use each {{name}} once, and none called text.")

    @staticmethod
    def is_one(path: str) -> bool:
        return _PLACEHOLDER.search(path) is not None and not Path(path).exists()

    def fits(self, path: str) -> bool:
        return _regex(self._of_files).fullmatch(path) is not None

    def find(self, notes: list[Note]) -> dict[Member, dict[str, str]]:
        """The files that fit, with the values of their placeholders."""
        archive = next((path for path in (self.root, *self.root.parents) if path.is_file()), None)
        members = list_members(file_member(archive) if archive else self.root, self._may_hold)
        longest, shortest = _regex(self._of_files), _regex(self._of_files, "([^/]+?)")
        paths = {member: member.name.removeprefix("./") for member in members}
        found = {member: hit for member, path in paths.items() if (hit := longest.fullmatch(path))}
        if not found:
            near = listing(paths.values(), 3) or listing(sorted(self.root.glob("[!.]*")), 3)
            raise SociolectError(
                f"No file fits the pattern {self.text}. Compare it with the files in {self.root}: "
                f"{near or 'there are none'}."
            )
        if unfit := [path for member, path in paths.items() if member not in found]:
            notes.append(Note("outside the pattern", len(unfit), "file", unfit[:EXAMPLES], INFO))
        for hit in found.values():
            if (other := shortest.fullmatch(hit.string)) and other.groups() != hit.groups():
                words = f"{hit.string} fits in several ways; read as"
                notes.append(Note(words, examples=hit.groups()))
                break
        return {
            member: dict(zip(self.keys, hit.groups(), strict=True)) for member, hit in found.items()
        }

    def _may_hold(self, folder: str) -> bool:
        """Whether a file in this folder or zip could fit. The others may be huge or unreadable."""
        names, wanted = folder.removeprefix("./").split("/"), self._of_files.split("/")[:-1]
        for name, pattern in zip(names, wanted, strict=False):
            if pattern.endswith("**"):
                return True
            if not _regex(pattern).fullmatch(name):
                return False
        return len(names) <= len(wanted)


def _regex(pattern: str, field: str = "([^/]+)") -> re.Pattern[str]:
    return re.compile(
        "".join(
            _WILDCARDS.get(part, field) if position % 2 else re.escape(part)
            for position, part in enumerate(_PLACEHOLDER.split(pattern))
        )
    )
