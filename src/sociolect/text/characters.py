"""What each Unicode code point is, as tables that kernels can read."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Mask

SPACE, INVISIBLE, PUNCTUATION, SYMBOL, EMOJI, UNSPACED, LETTER, DIGIT, MARK = range(9)

CODE_POINTS = 0x110000
# Above this, Unicode has only ideographs, tags and private use.
_VARIED_PLANES = 0x20000

_BY_CATEGORY = {"L": LETTER, "N": DIGIT, "M": MARK, "P": PUNCTUATION, "Z": SPACE, "S": SYMBOL}
_SPACES = [(0x09, 0x0D), (0x1C, 0x1F), (0x85, 0x85)]
# Thai and Lao, Myanmar, Khmer, kana, and Chinese characters. Stored models rest on this list.
_UNSPACED_SCRIPTS = [
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3040, 0x30FF),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),
    (0x20000, 0x3FFFF),
]
# The same as a class for Polars' regular expressions
UNSPACED_PATTERN = f"[{''.join(f'{chr(first)}-{chr(last)}' for first, last in _UNSPACED_SCRIPTS)}]"
# Whole blocks, so that emoji newer than this Python are still emoji.
_EMOJI_BLOCKS = [(0x231A, 0x231B), (0x23E9, 0x23FA), (0x2600, 0x27BF), (0x2B05, 0x2B55)]
_EMOJI_BLOCKS += [(0x1F000, 0x1FAFF)]
# Soft hyphen, joiners, skin tones, and the tags of regional flags
_ATTACHING = [(0xAD, 0xAD), (0x200C, 0x200D), (0x1F3FB, 0x1F3FF), (0xE0020, 0xE01EF)]


def code_points(text: str) -> NDArray[np.uint32]:
    """The text as numbers; an index into them is an index into the text."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


@cache
def _varied_characters() -> str:
    points = np.arange(_VARIED_PLANES, dtype="<u4")
    return points.tobytes().decode("utf-32-le", "surrogatepass")


@cache
def character_classes() -> NDArray[np.uint8]:
    """The class of every code point."""
    categories = "".join(map(unicodedata.category, _varied_characters()))
    initials = np.frombuffer(categories.encode(), np.uint8)[::2]
    classes = np.full(CODE_POINTS, INVISIBLE, np.uint8)
    for initial, kind in _BY_CATEGORY.items():
        classes[:_VARIED_PLANES][initials == ord(initial)] = kind
    classes[_VARIED_PLANES:0x40000] = LETTER
    for first, last in _UNSPACED_SCRIPTS:
        script = classes[first : last + 1]
        script[script == LETTER] = UNSPACED
    for ranges, kind in (_SPACES, SPACE), (_EMOJI_BLOCKS, EMOJI), (_ATTACHING, MARK):
        for first, last in ranges:
            classes[first : last + 1] = kind
    return classes


@cache
def case_table(lowercase: bool) -> NDArray[np.uint32]:
    """Maps a code point to itself or to its lower case, one to one, so that offsets hold."""
    table = np.arange(CODE_POINTS, dtype=np.uint32)
    if lowercase:
        # Dotted I is the one letter that lowers to two; sigma depends on its place in a word.
        plain = _varied_characters().replace("İ", "i").replace("Σ", "σ")
        table[:_VARIED_PLANES] = code_points(plain.lower())
    return table


@cache
def regex_word_characters() -> Mask:
    r"""Which code points `\w` matches."""
    matches = np.strings.isalnum(np.arange(CODE_POINTS, dtype=np.uint32).view("U1"))
    matches[ord("_")] = True
    return matches
