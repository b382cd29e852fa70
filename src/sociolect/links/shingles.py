"""Shingles, the overlapping runs of letters in a text: to sample them, and to match two texts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.kernels import helper, kernel
from sociolect.links.letters import Letters
from sociolect.links.pairs import Pairs
from sociolect.text.ngrams.counting import Keys
from sociolect.text.ngrams.streams import HALF, MIX

# A text of n letters keeps this many shingles for each √n: most of a short text's, which a few
# typos would otherwise hide, and few of a long one's.
SAMPLES_PER_ROOT = 4
# The runs that unrelated texts share grow with the logarithm of their length, and so do shingles:
# sampled ones with the corpus, and matched ones with the longer of the two texts.
LEAST_SAMPLED_WIDTH, SAMPLED_WIDTH_PER_DOUBLING = 12, 0.58
MATCHED_WIDTH_PER_DOUBLING = 1.2
# Matches of fewer shingles' widths are phrases of the language, and no passage.
PASSAGE_WIDTHS = 2
# Shorter documents are greetings and the like.
DOCUMENT_LETTERS = 20

_SLOTS = 4  # of a hash table, for each shingle
_ONE = np.uint64(1)


class Matches(NamedTuple):
    """How the first author of each pair compares with the second. What is repeated counts once.

    Attributes:
        shared: Letters in passages that the second has too.
        documents: Documents that the second has whole, as such or within a longer one.
        longest: Letters in the longest document.
        size, other_size: Letters of the first and of the second.
    """

    shared: Integers
    documents: Integers
    longest: Integers
    size: Integers
    other_size: Integers


def sample(letters: Letters, corpus_size: int) -> tuple[Keys, Integers, Floats]:
    """Some distinct shingles of each author, how many they are, and their sampling rate.

    The shingle decides whether it is sampled, so two authors agree up to the lower of their rates.
    """
    sizes = np.diff(letters.bounds)
    keys, counts = np.empty(letters.bounds[-1], np.uint64), np.zeros(len(sizes), np.int64)
    rates = SAMPLES_PER_ROOT / np.sqrt(sizes + SAMPLES_PER_ROOT**2)
    width = max(LEAST_SAMPLED_WIDTH, int(SAMPLED_WIDTH_PER_DOUBLING * math.log2(1 + corpus_size)))
    _sample(letters.codes, letters.bounds, width, *_scratch(sizes.max()), rates, keys, counts)
    return keys[: counts.sum()].copy(), counts, rates


def match(letters: Letters, pairs: Pairs) -> Integers:
    """A row of `Matches` for each pair. Pairs with the same second author should be adjacent."""
    sizes, found = np.diff(letters.bounds), np.zeros((len(pairs), len(Matches._fields)), np.int64)
    scratch = *_scratch(sizes[pairs[:, 0]].max()), *_scratch(sizes[pairs[:, 1]].max())
    _match(*letters, np.ascontiguousarray(pairs), *scratch, found)
    return found


def _scratch(letters: int) -> tuple[Keys, Keys]:
    """Room for a text's shingles, and for a hash table of them."""
    return np.empty(letters, np.uint64), np.empty(_SLOTS * letters + 1, np.uint64)


@helper
def _hash(codes: NDArray, width: int, shingles: Keys) -> int:
    """Roll a hash over the letters, and give the number of shingles. A hash is never 0."""
    state, leaving = np.uint64(0), _ONE
    for place in range(min(width - 1, len(codes))):
        state, leaving = state * MIX + codes[place], leaving * MIX
    count = max(0, len(codes) - width + 1)
    for first in range(np.uint64(count)):
        state = state * MIX + codes[first + np.uint64(width - 1)]
        shingles[first] = (state ^ (state >> HALF)) * MIX | _ONE
        state -= leaving * codes[first]
    return count


@helper
def _slot(table: Keys, shingle: np.uint64) -> np.uint64:
    """Where the shingle stands in the table, or else where it would."""
    size = np.uint64(len(table))
    slot = ((shingle * MIX) >> HALF) * size >> HALF
    while table[slot] != 0 and table[slot] != shingle:
        slot = slot + _ONE if slot + _ONE < size else np.uint64(0)
    return slot


@helper
def _is_new(table: Keys, shingle: np.uint64) -> bool:
    """Add the shingle to the table, and tell whether it was missing."""
    slot = _slot(table, shingle)
    missing, table[slot] = table[slot] == 0, shingle
    return bool(missing)


@kernel
def _sample(
    codes: NDArray,
    bounds: Integers,
    width: int,
    shingles: Keys,
    room: Keys,
    rates: Floats,
    keys: Keys,
    counts: Integers,
) -> None:
    used = 0
    for author in range(len(counts)):
        total = _hash(codes[bounds[author] : bounds[author + 1]], width, shingles)
        while True:
            limit, chosen, count = np.uint64(rates[author] * 2**32), used, 0
            for shingle in shingles[:total]:
                keys[chosen] = shingle
                chosen += shingle >> HALF < limit
            table = room[: _SLOTS * (chosen - used) + 1]
            table[:] = 0
            for shingle in keys[used:chosen]:
                keys[used + count] = shingle
                count += _is_new(table, shingle)
            # A text that repeats itself is sampled as densely as a short one.
            if rates[author] >= 1 or 2 * count * rates[author] >= SAMPLES_PER_ROOT**2:
                break
            rates[author] = min(1.0, 2 * rates[author])
        counts[author] = count
        used += count


@kernel
def _match(
    codes: NDArray,
    ends: Mask,
    bounds: Integers,
    pairs: Pairs,
    shingles: Keys,
    room: Keys,
    other_shingles: Keys,
    other_room: Keys,
    found: Integers,
) -> None:
    index, width, other_size = other_room, 0, 0
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        if pair == 0 or other != pairs[pair - 1, 1]:
            text = codes[bounds[other] : bounds[other + 1]]
            width = int(MATCHED_WIDTH_PER_DOUBLING * math.log2(len(text)))
            total = _hash(text, width, other_shingles)
            index, other_size = other_room[: _SLOTS * total + 1], width - 1
            index[:] = 0
            for shingle in other_shingles[:total]:
                other_size += _is_new(index, shingle)
        total = _hash(codes[bounds[one] : bounds[one + 1]], width, shingles)
        seen = room[: _SLOTS * total + 1]
        seen[:] = 0
        shared = passage = last_match = documents = longest = size_before = 0
        size, start, last_miss, shortest = width - 1, bounds[one], -1, PASSAGE_WIDTHS * width
        for first in range(total):
            place, matches = bounds[one] + first, index[_slot(index, shingles[first])] != 0
            last_miss = last_miss if matches else place
            if _is_new(seen, shingles[first]):
                size += 1
                if matches:
                    # A passage goes on across a gap of a shingle's width: a typo, or another word.
                    if size - last_match > 2 * width:
                        shared, passage = shared + passage * (passage >= shortest), 0
                    passage += min(size - last_match, width) if passage else width
                    last_match = size
            if ends[place + width]:
                whole = last_miss < start <= place
                documents += whole and size - size_before >= DOCUMENT_LETTERS
                longest = max(longest, size - size_before)
                start, size_before = place + width, size
        found[pair, 0] = min(shared + passage * (passage >= shortest), other_size)
        found[pair, 1], found[pair, 2] = documents, longest
        found[pair, 3], found[pair, 4] = size, other_size
