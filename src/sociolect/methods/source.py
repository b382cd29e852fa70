"""What `stack` asks of knowledge from elsewhere. The kinds of it are in `sociolect.sources`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from sociolect._base.arrays import Floats32
from sociolect.corpus import Corpus


class ColumnGroup(NamedTuple):
    """Adjacent columns that say one thing: a score for each of `classes`, a number or a vector."""

    name: str
    classes: tuple[str, ...]
    width: int


class Source(ABC):
    """A frozen function of a text. It never sees the labels of the model that uses it."""

    kind: ClassVar[str]
    name: str  # for people; it differs between the sources of one model
    groups: list[ColumnGroup]
    uses_device = False

    @abstractmethod
    def columns(self, texts: Sequence[str]) -> Floats32:
        """A row for each text, whoever else is in the batch."""

    def for_language(self, language: str | None) -> "Source":
        """The part of it that the model of this language needs."""
        return self

    def sign_of_overlap(self, corpus: Corpus) -> str | None:
        """What shows that it was trained on some of these authors, if anything does."""
        return None
