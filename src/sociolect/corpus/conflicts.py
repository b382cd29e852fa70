"""Authors whose rows disagree about a column that should have one value for each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, option, place
from sociolect.corpus.author_rows import AuthorRows
from sociolect.corpus.columns import FILE, ROW
from sociolect.corpus.notes import EXAMPLES, Note

Cell = tuple[AuthorRows, int]

_SHOWN = 5


class Conflict(NamedTuple):
    """`cause` counts the authors, and shows the values and rows of the first."""

    column: str
    authors: list[str]
    cause: str

    @classmethod
    def of(cls, key: str, pairs: Mapping[int, tuple[Cell, Cell]]) -> "Conflict":
        authors = []
        cases: list[str] = []
        for _, pair in sorted(pairs.items()):
            authors.append(pair[0][0].frame["author"][pair[0][1]])
            if len(cases) < _SHOWN:
                rows = (table.frame.row(row, named=True) for table, row in pair)
                cells = (f"{str(row[key])!r} ({place(row[FILE], row[ROW])})" for row in rows)
                cases.append(f"{authors[-1]!r} has {' and '.join(cells)}")
        more = f"; and {len(authors) - _SHOWN:,} more" if len(authors) > _SHOWN else ""
        count = counted(len(authors), "author")
        return cls(
            key, authors, f"There are two values of {key} for {count}: {'; '.join(cases)}{more}."
        )

    def note(self) -> Note:
        words = f"with two values of {self.column}, read as missing"
        return Note(words, len(self.authors), "author", self.authors[:EXAMPLES])


def conflict_error(conflicts: Sequence[Conflict], are_labels: bool) -> SociolectError:
    causes = " ".join(conflict.cause for conflict in conflicts)
    return SociolectError(f"{causes} {conflict_remedy(are_labels)}")


def conflict_remedy(are_labels: bool = True) -> str:
    drop = f" To treat such labels as missing, add {option('drop_conflicts', True)}."
    return f"Correct the rows, or give different people different ids.{drop if are_labels else ''}"
