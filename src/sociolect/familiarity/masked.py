"""Masking hides a foreign script or language along with the topic. This finds them again."""

from collections.abc import Sequence
from functools import cache

import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Mask
from sociolect.familiarity.style import SCRIPTS, WORDS, count_style
from sociolect.text.masking import MASKED_WORD

# A text is in another language if it has significantly less than this part of the usual share of
# common words. benchmarks/masking.py counts the misses and false alarms.
_LEAST_PART, _SIGNIFICANCE = 0.6, 0.01


def count_masked_style(masked: Sequence[str], originals: Sequence[str]) -> Floats32:
    """All is counted in the masked texts but the script, which tells no topic."""
    style_counts = count_style(masked)
    style_counts[:, SCRIPTS] = count_style(originals)[:, SCRIPTS]
    return style_counts


def lacks_common_words(style_counts: Floats32, usual_rates: NDArray) -> Mask:
    words = style_counts[:, WORDS].sum(axis=1).astype(int)
    usual = 1 - usual_rates[_column()] / usual_rates[WORDS].sum()
    return (
        scipy.special.bdtr(words - style_counts[:, _column()], words, _LEAST_PART * usual)
        < _SIGNIFICANCE
    )


@cache
def _column() -> int:
    """The sign of a masked word is counted as a short word."""
    return int(count_style([MASKED_WORD])[0, WORDS].argmax())
