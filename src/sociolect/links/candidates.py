"""The few pairs of authors that are worth comparing, from samples of their shingles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect._base.kernels import kernel
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.corpus import Corpus
from sociolect.links.letters import CHARACTERS_AT_A_TIME, letters_of
from sociolect.links.pairs import Pairs
from sociolect.links.shingles import sample
from sociolect.text.ngrams.counting import Keys

# A shingle with more holders is viral. Each holder meets only this many of the next ones, which
# keeps the work linear and still chains a ring of copies together.
MOST_HOLDERS = 12
# Each author is matched with so many others at most. A larger group holds together through them.
MOST_CANDIDATES = 6
# Far fewer than a link needs, since retouching and sampling both lose shingles. The part of the
# smaller author's shingles is asked of short texts; the number, and the lesser part, of long ones.
PART_OF_SHORT, FEWEST_SHINGLES, PART_OF_LONG = 0.15, 80, 0.04
# Or so much of the larger author's shingles, viral ones included.
PART_WITH_VIRAL = 0.35

# One number counts two authors' meetings: in rare shingles from this bit on, and in all below it.
_RARE = 1 << 32


class Candidates(NamedTuple):
    """Pairs, the shorter author first, and the part of their common shingles that is not viral."""

    pairs: Pairs
    rare: Floats


def candidates(corpora: Sequence[Corpus], sizes: Integers) -> Candidates:
    """`sizes` has the characters of each author. Rows count through the corpora."""
    # Authors are numbered by size, so that the next holders of a shingle are the likeliest copies.
    rows = np.argsort(sizes, kind="stable")
    entries, counts, rates = _samples(corpora, sizes, np.argsort(rows).astype(np.uint64))
    holders, starts = _repeated(entries, len(rows))
    del entries
    places = np.argsort(holders).astype(np.int32)
    bounds = np.append(0, np.cumsum(np.bincount(holders, minlength=len(rows))))
    shingles = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))[places]
    viral = np.diff(starts) > min(MOST_HOLDERS, max(4, len(rows) // 5))
    scratch = np.empty_like(rows), np.zeros_like(rows), np.full(len(viral), -1, np.int32)
    others = np.full((len(rows), MOST_CANDIDATES), -1, np.int32)
    rare = np.zeros(others.shape, np.float32)
    index = holders, starts, viral, places, shingles, bounds
    _meet(*index, counts[rows], rates[rows], *scratch, others, rare)
    found = others >= 0
    pairs = rows[np.column_stack([np.nonzero(found)[0], others[found]])]
    order = np.argsort(pairs[:, 1], kind="stable")
    return Candidates(pairs[order], rare[found][order].astype(np.float64))


def _samples(
    corpora: Sequence[Corpus], sizes: Integers, numbers: Keys
) -> tuple[Keys, Integers, Floats]:
    """As `sample`, with each author's number in the low bits of their shingles."""
    corpus_size = int(sizes.sum())

    def of(part: slice) -> tuple[Keys, Integers, Floats]:
        letters = letters_of(corpora, np.arange(part.start, part.stop))
        keys, counts, rates = sample(letters, corpus_size)
        return keys & ~_number_bits(len(sizes)) | np.repeat(numbers[part], counts), counts, rates

    parts = thread_map(of, slices_by_size(sizes, CHARACTERS_AT_A_TIME))
    keys, counts, rates = map(np.concatenate, zip(*parts, strict=True))
    return keys, counts, rates


def _number_bits(authors: int) -> np.uint64:
    return np.uint64((1 << authors.bit_length()) - 1)


def _repeated(entries: Keys, authors: int) -> tuple[NDArray[np.int32], Integers]:
    """Shingle s, of those with several holders, has `holders[starts[s]:starts[s + 1]]`."""
    entries.sort()
    follows = np.append(False, entries[1:] ^ entries[:-1] <= _number_bits(authors))[: len(entries)]
    kept = follows | np.roll(follows, -1)
    holders = (entries[kept] & _number_bits(authors)).astype(np.int32)
    return holders, np.flatnonzero(np.append(~follows[kept], True))


@kernel
def _meet(
    holders: NDArray,
    starts: Integers,
    viral: NDArray,
    places: NDArray,
    shingles: NDArray,
    bounds: Integers,
    counts: Integers,
    rates: Floats,
    met: NDArray,
    meetings: Integers,
    last_holder: NDArray,
    others: NDArray,
    rare: NDArray,
) -> None:
    """Give each author the larger ones who hold the most of their shingles, the rare ones first."""
    for author in range(len(counts)):
        acquaintances, own = 0, counts[author]
        for entry in range(bounds[author], bounds[author + 1]):
            shingle, first = shingles[entry], places[entry] + 1
            last_holder[shingle] = author
            own -= viral[shingle]
            for place in range(first, min(first + MOST_HOLDERS, starts[shingle + 1])):
                met[acquaintances] = holders[place]
                acquaintances += meetings[holders[place]] == 0
                meetings[holders[place]] += 1 if viral[shingle] else _RARE + 1
        size = own / rates[author]
        fewest = min(PART_OF_SHORT * size, max(FEWEST_SHINGLES, PART_OF_LONG * size))
        for other in met[:acquaintances]:
            needed = max(2, fewest * min(rates[author], rates[other]))
            rare_ones, in_all = divmod(meetings[other], _RARE)
            if rare_ones < needed and in_all < PART_WITH_VIRAL * counts[other]:
                meetings[other] = 0
        for slot in range(MOST_CANDIDATES):
            best = author
            for other in met[:acquaintances]:
                if meetings[other] > meetings[best]:
                    best = other
            if best == author:
                break
            # The two may hold more viral shingles than they have met in.
            common = 0
            for entry in range(bounds[best], bounds[best + 1]):
                common += last_holder[shingles[entry]] == author
            others[author, slot], rare[author, slot] = best, meetings[best] // _RARE / common
            meetings[best] = 0
        for other in met[:acquaintances]:
            meetings[other] = 0
