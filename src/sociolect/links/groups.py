"""Which authors must stay on one side of every split, because they are not independent."""

from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.keywords import check_one_name
from sociolect._base.progress import log
from sociolect._base.wording import counted, option
from sociolect.corpus import Corpus
from sociolect.links.pairs import components, pairs_within
from sociolect.links.same_person import same_person
from sociolect.links.shared_text import shared_text

AUTO, NONE = "auto", "none"
# Shares of the authors. Holding out the first leaves less to train on than is tested; the second,
# less than one fold of ten.
_LARGE_GROUP, _GIANT_GROUP = 0.5, 0.9


class Linked(NamedTuple):
    """A group number for each author, and a sentence for each kind of link that was found."""

    groups: Integers
    reasons: list[str]


def author_groups(corpus: Corpus, group: str | None) -> Linked:
    """Groups from a column, if one is named, and from links in the data, unless it is "none"."""
    if is_ungrouped(group):
        return Linked(np.arange(len(corpus)), [])
    declared = declared_groups(corpus, group)
    if column := group_column(group):
        _check_chains(corpus, column, declared)
    return link_authors(corpus, declared)


def link_authors(corpus: Corpus, groups: Integers) -> Linked:
    """The given groups, joined further wherever authors share text or seem to be one person."""
    copies, people = shared_text([corpus]), same_person([corpus])
    if len(copies.widespread):
        log.warning(copies.excess())
    reasons = [links.evidence() for links in (copies, people) if len(links.pairs)]
    pairs = np.concatenate([pairs_within(groups), copies.pairs, people.pairs])
    return Linked(components(pairs, len(corpus)), reasons)


def declared_groups(corpus: Corpus, group: str | None) -> Integers:
    """Groups from the column alone. An author with an empty cell is a group of one.

    An author with several values joins their groups, so that no value is on both sides of a split.
    """
    if (column := group_column(group)) is None:
        return np.arange(len(corpus))
    first: dict[str, int] = {}
    pairs = [(row, first.setdefault(value, row)) for row, value in corpus.all_values(column)]
    return components(np.array(pairs, np.int64).reshape(-1, 2), len(corpus))


def _check_chains(corpus: Corpus, column: str, groups: Integers) -> None:
    """Authors with several values can chain nearly everyone into one group."""
    is_inside = groups == np.bincount(groups).argmax()
    if is_inside.mean() <= _LARGE_GROUP:
        return
    values = {value for row, value in corpus.all_values(column) if is_inside[row]}
    if len(values) < 2:
        return
    cause = (
        f"{corpus.name}: authors with several values of {column} chain {len(values):,} of them "
        f"into one group, with {is_inside.sum():,} of the {counted(len(corpus), 'author')}."
    )
    remedy = (
        f"Leave out {option('group', column)}. To test on a {column} that the model has not seen, "
        f"use evaluate with {option('by', column)}; to hold it constant in correlate, "
        f"{option('controls', column)}."
    )
    if is_inside.mean() > _GIANT_GROUP:
        raise SociolectError(f"{cause} Too few are independent of it. {remedy}")
    log.warning(f"{cause} It is held out as a whole, so expect low scores and wide intervals.")


def group_column(group: str | None) -> str | None:
    check_one_name("group", group)
    return None if group is None or group.lower() in (AUTO, NONE) else group


def is_ungrouped(group: str | None) -> bool:
    return group is not None and group.lower() == NONE
