"""Which authors must stay on one side of every split."""

import numpy as np
from numpy.typing import NDArray

from sociolect.corpus import Corpus
from sociolect.features.linked import Linked, link_authors

AUTO, NONE = "auto", "none"


def author_groups(corpus: Corpus, group: str | None) -> Linked:
    """Groups from a column, if one is named, and from links in the data, unless it is "none"."""
    if is_ungrouped(group):
        return Linked(np.arange(len(corpus)), [])
    return link_authors(corpus, declared_groups(corpus, group))


def declared_groups(corpus: Corpus, group: str | None) -> NDArray[np.int64]:
    """Groups from the column alone. An author with an empty cell is a group of one."""
    values = (
        [None] * len(corpus) if (column := group_column(group)) is None else corpus.column(column)
    )
    numbers: dict[str | int, int] = {}
    keys = (row if value is None else value for row, value in enumerate(values))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def group_column(group: str | None) -> str | None:
    return None if group is None or group.lower() in (AUTO, NONE) else group


def is_ungrouped(group: str | None) -> bool:
    return group is not None and group.lower() == NONE
