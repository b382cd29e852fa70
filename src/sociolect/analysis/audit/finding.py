"""One thing that would mislead."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sociolect.corpus import Corpus


@dataclass(frozen=True)
class Finding:
    """A fault of a corpus.

    Attributes:
        code: The kind of fault, such as `shared-text`.
        cause: What was seen, and why it matters.
        remedy: What to do about it.
        authors: The authors concerned. Empty where it concerns a label as a whole.
        other_authors: The authors concerned in the test corpus.
        groups: Which of `authors` belong together.
        target: The label concerned.
    """

    code: str
    cause: str
    remedy: str
    authors: list[str] = field(default_factory=list)
    other_authors: list[str] = field(default_factory=list)
    groups: list[list[str]] = field(default_factory=list)
    target: str | None = None


def ids(corpus: Corpus, rows: Iterable[int]) -> list[str]:
    return [corpus.authors[row] for row in rows]
