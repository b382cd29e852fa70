"""Links between authors as pairs of rows, and the groups that they form."""

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect._base.wording import counted

# Two columns of author rows.
Pairs = Integers
NO_PAIRS: Pairs = np.empty((0, 2), np.int64)


def components(pairs: Pairs, authors: int) -> Integers:
    """Each author's group, numbered from 0 in the order of the groups' first authors."""
    graph = scipy.sparse.coo_array(
        (np.ones(len(pairs), np.bool_), tuple(pairs.T)), shape=(authors, authors)
    )
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.int64)


def group_sizes(groups: NDArray) -> Integers:
    """The size of each author's group."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return sizes[group_of]


def linked_groups(pairs: Pairs) -> list[Integers]:
    """The rows in each group that some pairs form."""
    rows = np.unique(pairs)
    groups = components(pairs, int(rows[-1]) + 1)[rows]
    order = np.argsort(groups, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(groups[order])) + 1)


def extent(pairs: Pairs) -> str:
    authors, groups = len(np.unique(pairs)), len(linked_groups(pairs))
    return f"{counted(authors, 'author')} in {counted(groups, 'group')}"


def pairs_within(groups: NDArray[np.integer]) -> Pairs:
    """Just enough pairs to hold each group together."""
    order = np.argsort(groups, kind="stable")
    neighbours = np.column_stack([order[:-1], order[1:]])
    return neighbours[groups[order[:-1]] == groups[order[1:]]]
