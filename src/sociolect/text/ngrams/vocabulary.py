"""The n-grams that a model knows, and count matrices over them."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.kernels import helper, kernel, prefetch
from sociolect._base.parallel import thread_count, thread_map
from sociolect._base.sparse import SparseRows
from sociolect.text.ngrams.counting import Bags, Keys

Numbers = NDArray[np.uint32]

# A slot of the hash table packs a column number under the low 36 bits of its key; the slot's
# place, which comes from the key's high bits, vouches for the rest.
_COLUMN_BITS = np.uint64(28)
_COLUMN_MASK = np.uint64((1 << 28) - 1)
_SMALLEST_SORT, _LARGEST_SORT, _MOST_RANGES = 1 << 19, 1 << 24, 8
_ONE = np.uint64(1)
_LOOK_AHEAD = np.uint64(96)


class Vocabulary:
    """Column c of a count matrix is the n-gram `keys[c]`."""

    def __init__(self, keys: Keys) -> None:
        self.keys = np.ascontiguousarray(keys, np.uint64)

    @classmethod
    def learn(cls, bags: Bags, min_df: int = 1) -> Vocabulary:
        """The n-grams that stand in at least `min_df` of the texts."""
        total = int((bags.ends - bags.starts).sum())
        # The keys are sorted a range at a time, which bounds memory and uses every core.
        ranges = min(total // _LARGEST_SORT + 1, _MOST_RANGES)
        ranges = max(ranges, min(thread_count(), total // _SMALLEST_SORT))
        edges = [(2**64 * part) // ranges for part in range(ranges + 1)]

        def frequent(part: int) -> Keys:
            keys = np.empty(total + 1, np.uint64)  # Only the part that is written takes memory.
            low, width = np.uint64(edges[part]), np.uint64(edges[part + 1] - edges[part] - 1)
            keys = keys[: _gather(bags.keys, bags.starts, bags.ends, low, width, keys)]
            keys.sort()
            return keys[: _keep_frequent(keys, min_df)].copy()

        return cls(np.concatenate(list(thread_map(frequent, range(ranges)))))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _table(self) -> tuple[Keys, np.uint64]:
        return _hash_table(self.keys, 3 * len(self) + 1)

    def matrix(self, bags: Bags) -> scipy.sparse.csr_array:
        return self.rows(bags).matrix()

    def rows(self, bags: Bags) -> SparseRows:
        """Counts as float32, a row per text. Unknown n-grams are left out; columns are unsorted."""
        room = int((bags.ends - bags.starts).sum()) + 1
        columns, counts = np.empty(room, np.int32), np.empty(room, np.float32)
        bounds = np.zeros(len(bags) + 1, np.int64)
        table, shift = self._table
        _look_up(
            table, shift, bags.keys, bags.counts, bags.starts, bags.ends, columns, counts, bounds
        )
        size = bounds[-1]
        columns.resize(size, refcheck=False)
        counts.resize(size, refcheck=False)
        edges = bounds.view(np.uint64)
        return SparseRows(edges[:-1], edges[1:], columns.view(np.uint32), counts, len(self))

    def columns(self, keys: Keys) -> NDArray[np.int32]:
        """The column of each key, or -1."""
        numbers = np.empty(len(keys), np.uint32)
        self.number(np.ascontiguousarray(keys), out=numbers)
        return numbers.view(np.int32) - np.int32(1)

    def number(self, keys: Keys, out: Numbers) -> None:
        """Give each key its column plus one, or 0."""
        _find(*self._table, keys, out)


class Numbering:
    """Gives each n-gram a number when it is first met."""

    def __init__(self) -> None:
        self._keys, self._size = np.empty(0, np.uint64), 0
        self._table = _hash_table(self._keys, 1)

    @property
    def keys(self) -> Keys:
        return self._keys[: self._size]

    def numbers(self, keys: Keys) -> Numbers:
        numbers = np.empty(len(keys), np.uint32)
        if (most := self._size + len(keys)) > len(self._keys):
            known, self._table = self.keys, _hash_table(self.keys, 2 * most)
            self._keys = np.empty(len(self._table[0]) // 2, np.uint64)
            self._keys[: self._size] = known
        self._size = _number(*self._table, keys, numbers, self._keys, self._size)
        return numbers


def _hash_table(keys: Keys, fewest_slots: int) -> tuple[Keys, np.uint64]:
    """The table, and the shift that turns a key into its slot."""
    bits = fewest_slots.bit_length()
    table, shift = np.zeros(1 << bits, np.uint64), np.uint64(64 - bits)
    _fill(table, shift, keys)
    return table, shift


@kernel
def _gather(
    keys: Keys, starts: NDArray, ends: NDArray, low: np.uint64, width: np.uint64, found: Keys
) -> int:
    """Copy the texts' keys that lie from `low` to `low + width`, and give their number."""
    used = np.uint64(0)
    for row in range(len(starts)):
        for place in range(np.uint64(starts[row]), np.uint64(ends[row])):
            found[used] = keys[place]
            used += np.uint64(keys[place] - low <= width)
    return int(used)


@kernel
def _keep_frequent(keys: Keys, min_df: int) -> int:
    """Move each key that the sorted array has `min_df` times to its front, once."""
    kept, run, previous = 0, 0, np.uint64(0)
    for place in range(len(keys)):
        key = keys[place]
        run = run + 1 if key == previous else 1
        keys[kept], previous = key, key
        kept += run == min_df
    return kept


@kernel
def _fill(table: Keys, shift: np.uint64, keys: Keys) -> None:
    mask, last = np.uint64(len(table) - 1), np.uint64(len(keys) - 1)
    for column in range(len(keys)):
        prefetch(table, keys[min(np.uint64(column) + _LOOK_AHEAD, last)] >> shift)
        slot = keys[column] >> shift
        while table[slot]:
            slot = (slot + _ONE) & mask
        table[slot] = (keys[column] << _COLUMN_BITS) | np.uint64(column + 1)


@helper
def _slot(table: Keys, shift: np.uint64, key: np.uint64) -> np.uint64:
    """Where the key stands, or else where it would."""
    slot, wanted = key >> shift, key << _COLUMN_BITS
    # One test for "empty or a match", which nearly always holds and so predicts well.
    while min(table[slot], table[slot] ^ wanted) > _COLUMN_MASK:
        slot = (slot + _ONE) & np.uint64(len(table) - 1)
    return slot


@kernel
def _find(table: Keys, shift: np.uint64, keys: Keys, numbers: Numbers) -> None:
    for place in range(np.uint64(len(keys))):
        prefetch(table, keys[min(place + _LOOK_AHEAD, np.uint64(len(keys) - 1))] >> shift)
        numbers[place] = table[_slot(table, shift, keys[place])] & _COLUMN_MASK


@kernel
def _number(
    table: Keys, shift: np.uint64, keys: Keys, numbers: NDArray, known: Keys, size: int
) -> int:
    for place in range(np.uint64(len(keys))):
        prefetch(table, keys[min(place + _LOOK_AHEAD, np.uint64(len(keys) - 1))] >> shift)
        slot = _slot(table, shift, keys[place])
        if not table[slot]:
            known[size], table[slot] = (
                keys[place],
                keys[place] << _COLUMN_BITS | np.uint64(size + 1),
            )
            size += 1
        numbers[place] = (table[slot] & _COLUMN_MASK) - _ONE
    return size


@kernel
def _look_up(
    table: Keys,
    shift: np.uint64,
    keys: Keys,
    counts: Floats32,
    starts: Integers,
    ends: Integers,
    columns: NDArray[np.int32],
    found_counts: Floats32,
    bounds: Integers,
) -> None:
    used, last = np.uint64(0), np.uint64(len(keys) - 1)
    for row in range(len(starts)):
        for place in range(np.uint64(starts[row]), np.uint64(ends[row])):
            prefetch(table, keys[min(place + _LOOK_AHEAD, last)] >> shift)
            packed = table[_slot(table, shift, keys[place])]
            columns[used] = np.int64(packed & _COLUMN_MASK) - 1
            found_counts[used] = counts[place]
            used += np.uint64(packed != 0)
        bounds[row + 1] = used
