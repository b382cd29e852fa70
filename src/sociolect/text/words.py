"""Words in any script, with no dictionary. Without spaces, a few characters stand for a word."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers, Mask
from sociolect.text.ngrams.streams import Block
from sociolect.text.scanner import Kind

_WHOLE_RUN = 1 << 30
# From each code point on, how many of the scanner's tokens count as a word. A Chinese character
# has a meaning, but single kana or Thai letters would spell anything. A run of katakana is a loan.
_WIDTHS = {
    0: 1,
    0x0E00: 3,  # Thai and Lao
    0x0F00: 1,
    0x1000: 3,  # Myanmar
    0x10A0: 1,
    0x1780: 3,  # Khmer
    0x1800: 1,
    0x3040: 2,  # hiragana
    0x30A0: _WHOLE_RUN,  # katakana
    0x3100: 1,
}
_SCRIPT_STARTS, _SCRIPT_WIDTHS = np.array(list(_WIDTHS.items())).T


class Words(NamedTuple):
    """Word i is the tokens from `firsts[i]` to `lasts[i]`. Words without spaces may overlap."""

    firsts: Integers
    lasts: Integers


def opens_run(kinds: NDArray, starts: NDArray, ends: NDArray) -> Mask:
    """Which tokens are not a word that touches the word before it."""
    is_word, opens = kinds == Kind.WORD, np.ones(len(kinds), np.bool_)
    opens[1:] = ~(is_word[1:] & is_word[:-1] & (starts[1:] == ends[:-1]))
    return opens


def find_words(block: Block, kinds: tuple[Kind, ...], narrowest: int = 1) -> Words:
    """The words among tokens of these kinds. One in a script without spaces has at least
    `narrowest` characters, if its run of that script has as many."""
    own, starts, ends = block.tokens
    firsts = np.flatnonzero(np.isin(own, kinds))
    opens = opens_run(own[firsts], starts[firsts], ends[firsts])
    if opens.all():
        return Words(firsts, firsts)
    scripts = np.searchsorted(_SCRIPT_STARTS, block.points[starts[firsts]], "right") - 1
    opens[1:] |= scripts[1:] != scripts[:-1]
    run_lasts = firsts[np.roll(opens, -1)][np.cumsum(opens) - 1]
    lasts = firsts + np.maximum(_SCRIPT_WIDTHS[scripts], narrowest) - 1
    fits = opens | (lasts <= run_lasts)
    return Words(firsts[fits], np.minimum(lasts, run_lasts)[fits])
