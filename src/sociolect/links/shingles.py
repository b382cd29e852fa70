"""Shingles, the overlapping runs of letters in a text: to sample them, and to match two texts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.kernels import helper, kernel, prefetch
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
_ONE, _LOOK_AHEAD = np.uint64(1), np.uint64(24)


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
    scratch = *_scratch(sizes[pairs[:, 0]].max()), *_scratch(sizes[pairs].max())
    _match(*letters, np.ascontiguousarray(pairs), *scratch, found)
    return found


def _scratch(letters: int) -> tuple[Keys, Keys, Mask]:
    """Room for a text's shingles, for a hash table of them, and for a mark on each."""
    shingles, table = np.empty(letters, np.uint64), np.empty(_SLOTS * letters + 1, np.uint64)
    return shingles, table, np.empty(letters, np.bool_)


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
def _home(table: Keys, shingle: np.uint64) -> np.uint64:
    return ((shingle * MIX) >> HALF) * np.uint64(len(table)) >> HALF


@helper
def _look_up(table: Keys, shingles: Keys, present: Mask, adds: bool) -> None:
    """Mark the shingles that the table has. With `adds`, it then has them for the next ones."""
    size, last = np.uint64(len(table)), np.uint64(len(shingles) - 1)
    for place in range(np.uint64(len(shingles))):
        prefetch(table, _home(table, shingles[min(place + _LOOK_AHEAD, last)]))
        shingle = shingles[place]
        slot = _home(table, shingle)
        while min(table[slot], table[slot] ^ shingle):  # One test for "empty or a match".
            slot = slot + _ONE if slot + _ONE < size else np.uint64(0)
        present[place] = table[slot] != 0
        if adds:
            table[slot] = shingle


@helper
def _index(shingles: Keys, room: Keys, repeated: Mask) -> int:
    """Start the room with a hash table, and give its size. Mark the shingles that came before."""
    table = room[: _SLOTS * len(shingles) + 1]
    table[:] = 0
    _look_up(table, shingles, repeated, True)
    return len(table)


@kernel
def _sample(
    codes: NDArray,
    bounds: Integers,
    width: int,
    shingles: Keys,
    room: Keys,
    repeated: Mask,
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
            _index(keys[used:chosen], room, repeated)
            for place in range(chosen - used):
                keys[used + count] = keys[used + place]
                count += not repeated[place]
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
    repeated: Mask,
    other_shingles: Keys,
    other_room: Keys,
    marked: Mask,
    found: Integers,
) -> None:
    index, width, other_size = other_room, 0, 0
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        if pair == 0 or other != pairs[pair - 1, 1]:
            text = codes[bounds[other] : bounds[other + 1]]
            width = int(MATCHED_WIDTH_PER_DOUBLING * math.log2(len(text)))
            total = _hash(text, width, other_shingles)
            index = other_room[: _index(other_shingles[:total], other_room, marked)]
            other_size = width - 1 + total - marked[:total].sum()
        total = _hash(codes[bounds[one] : bounds[one + 1]], width, shingles)
        _index(shingles[:total], room, repeated)
        _look_up(index, shingles[:total], marked, False)
        shared = passage = last_match = documents = longest = size_before = 0
        size, start, last_miss, shortest = width - 1, bounds[one], -1, PASSAGE_WIDTHS * width
        for first in range(total):
            place, matches = bounds[one] + first, marked[first]
            last_miss = last_miss if matches else place
            if not repeated[first]:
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
