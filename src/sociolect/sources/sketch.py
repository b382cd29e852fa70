"""A Bloom filter of a model's training authors, too coarse to single one out.

One stranger in 16 matches it too, so a match says about as much of a person as the model's scores
do. But among many authors, the matches show an overlap that is too small for the scores to show.
"""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect.corpus import DOCUMENT_BREAK

# An overlap that is then missed raises an AUC by about its standard error at most.
_BITS_FOR_AN_AUTHOR, _FALSE_ALARMS = 16, 0.002
# Strangers can write the same: often if it is short, and otherwise this share of them at most.
_FEWEST_CHARACTERS, _COINCIDENCES = 30, 0.01


class AuthorSketch(NamedTuple):
    bits: NDArray[np.uint8]  # packed

    @classmethod
    def of(cls, texts: Iterable[str]) -> "AuthorSketch":
        keys = _keys(texts)
        bits = np.zeros(_BITS_FOR_AN_AUTHOR * (len(keys) + 1), np.bool_)
        bits[keys % len(bits)] = True
        return cls(np.packbits(bits))

    def sign_of_overlap(self, texts: Iterable[str]) -> str | None:
        keys, bits = _keys(texts), np.unpackbits(self.bits)
        matches, chance = int(bits[keys % len(bits)].sum()), bits.mean()
        if (
            matches
            and scipy.special.bdtrc(matches - 1, len(keys), chance + _COINCIDENCES) < _FALSE_ALARMS
        ):
            share = (matches / len(keys) - chance) / (1 - chance)
            return f"it has seen the texts of about {share:.0%} of them"
        return None


def _keys(texts: Iterable[str]) -> NDArray[np.uint64]:
    """Hashes of each author's longest document. Many authors' common prompt counts once."""
    longest = (max(sorted(text.split(DOCUMENT_BREAK)), key=len) for text in texts)
    telling = {one for one in longest if len(one) >= _FEWEST_CHARACTERS}
    digests = (hashlib.blake2b(one.encode(), digest_size=8).digest() for one in telling)
    return np.frombuffer(b"".join(digests), "<u8")
