"""Authors with much of their text in common: copies, mirrors, accounts run from one script.

benchmarks/duplicates.py measures what these thresholds find, and what they link in real corpora.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect._base.wording import counted
from sociolect.corpus import Corpus
from sociolect.links.candidates import candidates
from sociolect.links.letters import MOST_CHARACTERS, letters_of, take
from sociolect.links.pairs import NO_PAIRS, Pairs, components, extent, group_sizes, pairs_within
from sociolect.links.shingles import DOCUMENT_LETTERS, Matches, match

# Lengths are in letters. Strangers write the same stock phrase, and quote the same few sentences.
STOCK_PHRASE, SENTENCES, LONG_TEXT = 36, 100, 250
# More viral text than this is what an author posts, such as a feed, and no prompt or signature.
LONGEST_TEMPLATE = 2000
# Parts of the smaller author's text. A song or a quiz makes up to 60% of a small blog.
PART_OF_CUT, PART_OF_RETOUCHED = 0.8, 0.6
# An app's wording makes up to 40% of its users' timelines.
PART_OF_LARGER = 0.45
# Whole posts in common, mostly not viral, and their part of the smaller author's text.
MANY_DOCUMENTS, MOSTLY_RARE, PART_WITH_DOCUMENTS = 5, 0.5, 0.1
# Strangers post the same feed, so viral text links authors only if they agree on a label, if they
# have nothing else, or, where there are no labels, little else.
PART_WITH_ONE_LABEL, FEWEST_WITH_ONE_LABEL = 0.8, 5
PART_OF_VIRAL, PART_WITHOUT_LABELS = 0.995, 0.85
# A stock phrase gives rates with fewer different values.
FEWEST_RATES = 8
# A group larger than this is probably a chain of weak links.
LARGE_GROUP_AUTHORS, LARGE_GROUP_PART = 12, 0.05
# A group larger than this would leave too little of the corpus to learn from. One with a single
# label would inflate the scores, and is kept whole as long as this part of the corpus is left.
HUGE_GROUP_PART = 0.25


class SharedText(NamedTuple):
    """The linked pairs, and the authors whose text is too widespread to hold them together."""

    pairs: Pairs
    widespread: Integers

    def evidence(self) -> str:
        return f"{extent(self.pairs)} have much of their text in common."

    def excess(self) -> str:
        return (
            f"{counted(len(self.widespread), 'author')} have most of their text in common. "
            "They are too many to keep in one fold, so scores may be too high."
        )


_NOTHING = SharedText(NO_PAIRS, np.empty(0, np.int64))


def shared_text(corpora: Sequence[Corpus]) -> SharedText:
    """Find the links. Rows count through the corpora, one after another."""
    sizes = np.concatenate([corpus.sizes for corpus in corpora])
    if not sizes.any():
        return _NOTHING
    if rates := [corpus.rates for corpus in corpora if corpus.rates is not None]:
        pairs = _equal_rates(rates) if len(rates) == len(corpora) else NO_PAIRS
        return _without_chains(corpora, pairs, np.ones(len(pairs)), np.zeros(len(pairs), np.bool_))
    pairs, rare_part = candidates(corpora, sizes)
    if not len(pairs):
        return _NOTHING
    found = _compare(corpora, pairs, sizes)
    likeness = found.shared / np.maximum(found.size, found.other_size)
    by_rare = _share_rare_text(pairs, found, rare_part)
    least = PART_OF_VIRAL if all(corpus.targets for corpus in corpora) else PART_WITHOUT_LABELS
    by_viral = (found.shared >= LONG_TEXT) & (likeness >= least)
    alike = _says_much(found) & (likeness >= PART_WITH_ONE_LABEL)
    by_viral |= alike & _have_one_label(corpora, components(pairs[alike], len(sizes)))[pairs[:, 0]]
    linked = by_rare | by_viral
    return _without_chains(corpora, pairs[linked], likeness[linked], by_rare[linked])


def _compare(corpora: Sequence[Corpus], pairs: Pairs, sizes: Integers) -> Matches:
    """Match the whole texts, a few at a time. The pairs are in the order of their second author."""

    def compare(part: slice) -> Integers:
        rows, places = np.unique(pairs[part], return_inverse=True)
        return match(letters_of(corpora, rows), places.reshape(-1, 2))

    is_next = np.diff(pairs[:, 1], prepend=-1) != 0
    # A part holds several of the longest texts, so that those are not indexed anew for each pair.
    parts = slices_by_size(sizes[pairs[:, 0]] + is_next * sizes[pairs[:, 1]], 4 * MOST_CHARACTERS)
    return Matches(*np.concatenate(list(thread_map(compare, parts))).T)


def _says_much(found: Matches) -> Mask:
    """Whether both authors have more than a stock phrase, or than a handful of greetings."""
    least = np.where(found.longest >= DOCUMENT_LETTERS, STOCK_PHRASE, 2 * STOCK_PHRASE)
    return np.minimum(found.size, found.other_size) >= least


def _share_rare_text(pairs: Pairs, found: Matches, rare_part: Floats) -> Mask:
    """A template, such as a prompt, counts neither as shared nor as part of an author's text."""
    rare = found.shared * rare_part
    template = np.minimum(found.shared - rare, LONGEST_TEMPLATE)
    smaller, larger = np.sort([found.size, found.other_size], axis=0) - template
    alike = rare >= PART_OF_LARGER * larger
    cut = (rare >= PART_OF_CUT * smaller) & (found.shared >= STOCK_PHRASE)
    retouched = (rare >= PART_OF_RETOUCHED * smaller) & alike
    copy = (cut | retouched) & _says_much(found) & (rare >= STOCK_PHRASE / 2)
    # A short text that stands within several much longer ones is a quotation.
    within = np.where(found.size <= found.other_size, *pairs.T)
    quoted = np.bincount(within, copy & ~alike)[within] > 1
    posts = (found.documents >= MANY_DOCUMENTS) & (rare_part >= MOSTLY_RARE)
    return (
        (copy & (~quoted | (rare >= LONG_TEXT)))
        | (rare >= np.maximum(SENTENCES, PART_OF_LARGER * (larger + template)))
        | (posts & (rare >= PART_WITH_DOCUMENTS * smaller))
    )


def _have_one_label(corpora: Sequence[Corpus], groups: Integers) -> Mask:
    """Whether an author's group agrees on a target, as one source does and strangers do not."""
    rows = np.flatnonzero(group_sizes(groups) >= FEWEST_WITH_ONE_LABEL)
    targets = (target for corpus in corpora for target in corpus.targets.values())
    agrees, parts = np.zeros(len(groups), np.bool_), take(corpora, rows)
    for name in {one.name for one in targets if len(np.unique(one.values[one.known])) > 1}:
        labels = [
            None if label is None else str(label)
            for one in parts
            for label in (one.targets[name].labels() if name in one.targets else [None] * len(one))
        ]
        table = pl.DataFrame({"label": pl.Series(labels, dtype=pl.String), "group": groups[rows]})
        known = pl.col("label").drop_nulls()
        same = (known.n_unique() == 1) & (known.len() >= FEWEST_WITH_ONE_LABEL)
        agrees[rows] |= table.select(same.over("group")).to_series().to_numpy()
    return agrees


def _equal_rates(tables: Sequence[pl.DataFrame]) -> Pairs:
    rates = pl.concat(tables, how="diagonal_relaxed")
    pairs = pairs_within(rates.hash_rows().to_numpy())
    steps = np.diff(np.sort(rates[pairs[:, 0]].to_numpy()))
    return pairs[np.count_nonzero(steps > 0, axis=1) + 1 >= FEWEST_RATES]


def _without_chains(
    corpora: Sequence[Corpus], pairs: Pairs, likeness: Floats, rare: Mask
) -> SharedText:
    """Break up large groups, by asking more and more of the links inside them."""
    authors = sum(map(len, corpora))

    def in_group_above(size: float, kept: Mask) -> Mask:
        return group_sizes(components(pairs[kept], authors)) > size

    large = max(LARGE_GROUP_AUTHORS, LARGE_GROUP_PART * authors)
    kept = np.ones(len(pairs), np.bool_)
    for least in (0.25, 0.5):
        kept &= ~in_group_above(large, kept)[pairs[:, 0]] | (likeness >= least)
    huge = in_group_above(max(large, HUGE_GROUP_PART * authors), kept)
    if 0 < huge.mean() <= 1 - HUGE_GROUP_PART:
        huge &= ~_have_one_label(corpora, components(pairs[kept], authors))
    # Copies among the many who share a template are still copies.
    kept &= ~huge[pairs[:, 0]] | rare
    kept &= ~(huge & in_group_above(large, kept))[pairs[:, 0]]
    return SharedText(pairs[kept], np.flatnonzero(huge))
