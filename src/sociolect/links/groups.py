"""Which authors must stay on one side of every split, because they are not independent."""

from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.progress import log
from sociolect.corpus import Corpus
from sociolect.links.pairs import components, pairs_within
from sociolect.links.same_person import same_person
from sociolect.links.shared_text import shared_text

AUTO, NONE = "auto", "none"


class Linked(NamedTuple):
    """A group number for each author, and a sentence for each kind of link that was found."""

    groups: Integers
    reasons: list[str]


def author_groups(corpus: Corpus, group: str | None) -> Linked:
    """Groups from a column, if one is named, and from links in the data, unless it is "none"."""
    if is_ungrouped(group):
        return Linked(np.arange(len(corpus)), [])
    return link_authors(corpus, declared_groups(corpus, group))


def link_authors(corpus: Corpus, groups: Integers) -> Linked:
    """The given groups, joined further wherever authors share text or seem to be one person."""
    copies, people = shared_text([corpus]), same_person([corpus])
    if len(copies.widespread):
        log.warning(copies.excess())
    reasons = [links.evidence() for links in (copies, people) if len(links.pairs)]
    pairs = np.concatenate([pairs_within(groups), copies.pairs, people.pairs])
    return Linked(components(pairs, len(corpus)), reasons)


def declared_groups(corpus: Corpus, group: str | None) -> Integers:
    """Groups from the column alone. An author with an empty cell is a group of one."""
    column = group_column(group)
    values = [None] * len(corpus) if column is None else corpus.column(column)
    numbers: dict[str | int, int] = {}
    keys = (row if value is None else value for row, value in enumerate(values))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def group_column(group: str | None) -> str | None:
    return None if group is None or group.lower() in (AUTO, NONE) else group


def is_ungrouped(group: str | None) -> bool:
    return group is not None and group.lower() == NONE
