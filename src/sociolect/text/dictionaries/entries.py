"""What a dictionary says, whichever format it came in."""

from dataclasses import dataclass
from typing import NamedTuple


class Condition(NamedTuple):
    """Holds if the term stands right after the words `before`, or after a word in one of
    `categories`, or right before the words `after`."""

    before: str = ""
    categories: tuple[int, ...] = ()
    after: str = ""


class Credit(NamedTuple):
    """What a term adds to a category, if the condition's truth is `wanted`."""

    category: int
    weight: float = 1.0
    condition: Condition | None = None
    wanted: bool = True


class Term(NamedTuple):
    pattern: str
    context: Condition | None  # where the term may match at all


@dataclass(frozen=True, eq=False)
class Dictionary:
    categories: list[str]
    entries: dict[Term, list[Credit]]
    notes: list[str]


# Each starts with the number of a line.
Lines = list[tuple[int, str]]
Row = tuple[int, str, list[Credit]]


class LineError(Exception):
    """The number of a line, and what is wrong with it."""


def shown(text: str) -> str:
    return repr(text.strip()[:40])
