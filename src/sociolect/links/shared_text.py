"""Authors with much of their text in common: copies, mirrors, accounts run from one script."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.corpus import Corpus
from sociolect.links.pairs import Pairs, components, extent, group_sizes

# Lengths are in UTF-8 bytes, which weigh dense scripts more fairly than characters do.
STOCK_PHRASE_BYTES = 25
MANY_DOCUMENTS, PART_OF_MANY = 5, 0.1
LONG_TEXT_BYTES, PART_OF_LONG = 500, 0.5
# A document with more holders than this is viral. Each holder is also compared with only this
# many of the next ones, which keeps the work linear and still chains a ring of copies together.
MOST_HOLDERS = 12
# Viral documents link only authors who have little else.
PART_OF_VIRAL = 0.6
# A group larger than this is probably a chain of weak links.
LARGE_GROUP_AUTHORS, LARGE_GROUP_PART = 12, 0.05
# A group larger than this would leave too little of the corpus to learn from.
HUGE_GROUP_PART = 0.25
_MEETINGS_AT_A_TIME = 100_000


class SharedText(NamedTuple):
    """The linked pairs, and the authors whose text is too widespread to hold them together."""

    pairs: Pairs
    widespread: Integers

    def evidence(self) -> str:
        return f"{extent(self.pairs)} have much of their text in common."


def shared_text(corpora: Sequence[Corpus]) -> SharedText:
    """Find the links. Rows count through the corpora, one after another."""
    authors = sum(map(len, corpora))
    held = _documents(corpora)
    own = np.bincount(held["row"].to_numpy(), held["bytes"].to_numpy(), authors)
    common = _in_common(held, most_holders=min(MOST_HOLDERS, max(4, authors // 5)))
    pairs = common.select("row", "other").to_numpy().astype(np.int64)
    documents, size, rare_documents, rare_size = (
        common[name].to_numpy() for name in ("documents", "bytes", "rare_documents", "rare_bytes")
    )
    part_of_smaller = rare_size / own[pairs].min(axis=1)
    likeness = size / own[pairs].max(axis=1)
    linked = (
        ((rare_documents >= MANY_DOCUMENTS) & (part_of_smaller >= PART_OF_MANY))
        | ((rare_size >= LONG_TEXT_BYTES) & (part_of_smaller >= PART_OF_LONG))
        | ((documents >= 2) & (rare_documents == documents) & (likeness == 1))
        | ((size >= LONG_TEXT_BYTES) & (likeness >= PART_OF_VIRAL))
    )
    return _without_chains(pairs[linked], likeness[linked], authors)


def _documents(corpora: Sequence[Corpus]) -> pl.DataFrame:
    """Each author's distinct documents as `key`, `row` and `bytes`, in the order of the rows."""
    frames, first = [], 0
    for corpus in corpora:
        documents = corpus.documents
        runs = documents["author"].rle().struct.unnest()
        row_of = {author: row for row, author in enumerate(corpus.authors, first)}
        rows = np.array([row_of[author] for author in runs["value"]], np.uint32)
        frames.append(
            documents.select(
                key=pl.col("text").hash(),
                row=pl.Series(np.repeat(rows, runs["len"].to_numpy())),
                bytes=pl.col("text").str.len_bytes().cast(pl.Int64),
            )
        )
        first += len(corpus)
    # An author's documents are sorted, so repeats stand together.
    repeat = pl.col("key").eq_missing(pl.col("key").shift()) & pl.col("row").diff().eq_missing(0)
    return pl.concat(frames).filter(~repeat, pl.col("bytes") >= STOCK_PHRASE_BYTES)


def _in_common(held: pl.DataFrame, most_holders: int) -> pl.DataFrame:
    """For pairs of authors, the documents and bytes they share: in all, and without viral ones."""
    held = held.filter(_is_repeated(held["key"].to_numpy()))
    rows, sizes = held["row"].to_numpy(), held["bytes"].to_numpy()
    order = held.select(pl.arg_sort_by("key", maintain_order=True)).to_series().to_numpy()
    holders = rows[order]
    counts = held["key"][order].rle().struct.field("len").to_numpy().astype(np.int32)
    # Each document of each author has a place among the holders, and meets those that follow.
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    ends = np.repeat(np.cumsum(counts, dtype=np.int32), counts)[places]
    meetings = np.minimum(ends - places - 1, MOST_HOLDERS)
    rare = np.repeat(counts <= most_holders, counts)[places]
    bounds = np.append(0, np.cumsum(np.bincount(rows)))

    def meet(authors: slice) -> pl.DataFrame:
        start, stop = bounds[authors.start], bounds[authors.stop]
        some = meetings[start:stop]
        entries = np.repeat(np.arange(start, stop), some)
        steps = np.arange(len(entries)) - np.repeat(np.cumsum(some) - some - 1, some)
        others = holders[places[entries] + steps]
        # Most pairs meet just once, in a short document, and cannot be linked.
        again = _is_repeated(rows[entries].astype(np.uint64) << 32 | others)
        kept = again | (sizes[entries] >= LONG_TEXT_BYTES)
        met = held[entries[kept]].with_columns(other=others[kept], rare=rare[entries[kept]])
        return met.group_by("row", "other", maintain_order=True).agg(
            pl.col("bytes").sum(),
            documents=pl.len(),
            rare_documents=pl.col("rare").sum(),
            rare_bytes=(pl.col("bytes") * pl.col("rare")).sum(),
        )

    parts = slices_by_size(np.bincount(rows, meetings).astype(np.int64), _MEETINGS_AT_A_TIME)
    return pl.concat(thread_map(meet, parts or [slice(0, 0)]))


def _is_repeated(keys: NDArray[np.uint64]) -> Mask:
    """Whether each key stands more than once. Sorting is several times as fast as hashing here."""
    order = np.argsort(keys)
    equal = np.flatnonzero(np.diff(keys[order]) == 0)
    repeated = np.zeros(len(keys), np.bool_)
    repeated[order[equal]] = repeated[order[equal + 1]] = True
    return repeated


def _without_chains(pairs: Pairs, likeness: Floats, authors: int) -> SharedText:
    """Break up large groups, by asking more and more of the links inside them."""
    large = max(LARGE_GROUP_AUTHORS, LARGE_GROUP_PART * authors)
    for least in (0.25, 0.5):
        sizes = group_sizes(components(pairs, authors))
        kept = (sizes[pairs[:, 0]] <= large) | (likeness >= least)
        pairs, likeness = pairs[kept], likeness[kept]
    huge = group_sizes(components(pairs, authors)) > max(large, HUGE_GROUP_PART * authors)
    return SharedText(pairs[~huge[pairs[:, 0]]], np.flatnonzero(huge))
