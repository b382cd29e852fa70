"""A few hundred counts that describe a text's script, spelling and punctuation."""

import numpy as np
from numpy.typing import NDArray

from sociolect.text import characters
from sociolect.text.characters import DIGIT, EMOJI, INVISIBLE, LETTER, MARK, UNSPACED
from sociolect.text.kernel import kernel

_WINDOWS, _WINDOW = 32, 256

_PAIR_BITS = 7
_PUNCTUATION = ".,!?:;'\"()-*/"
_FIRST_SIGN = 1 << _PAIR_BITS
_CAPITAL, _DIGIT, _EMOJI, _OTHER, _MENTION, _HASHTAG, _LINK = range(_FIRST_SIGN, _FIRST_SIGN + 7)
_FIRST_SCRIPT = _LINK + 1 + len(_PUNCTUATION)
_SCRIPTS = 43
READ = _FIRST_SCRIPT + _SCRIPTS

# The columns of a profile. The last, READ, is the number of characters that were counted.
LETTER_PAIRS = slice(0, _FIRST_SIGN)
SIGNS = slice(_FIRST_SIGN, _FIRST_SCRIPT)
ADDRESSES = slice(_MENTION, _LINK + 1)
SCRIPTS = slice(_FIRST_SCRIPT, READ)

_SIGN_COLUMNS = np.full(128, _OTHER, np.uint8)
_SIGN_COLUMNS[characters.code_points(_PUNCTUATION)] = np.arange(_LINK + 1, _FIRST_SCRIPT)
_SIGN_COLUMNS[characters.code_points("@#")] = _MENTION, _HASHTAG


def style_profiles(texts: list[str]) -> NDArray[np.float32]:
    """A row of counts for each text. Breaks between documents count as spaces."""
    profiles = np.zeros((len(texts), READ + 1), np.float32)
    classes, lower = characters.character_classes(), characters.case_table(True)
    for text, profile in zip(texts, profiles, strict=True):
        _count(characters.code_points(_sample(text)), classes, lower, _SIGN_COLUMNS, profile)
    return profiles


def _sample(text: str) -> str:
    if len(text) <= _WINDOWS * _WINDOW:
        return text
    step = len(text) // _WINDOWS
    return " ".join([text[start : start + _WINDOW] for start in range(0, _WINDOWS * step, step)])


@kernel
def _count(
    points: NDArray[np.uint32],
    classes: NDArray[np.uint8],
    lower: NDArray[np.uint32],
    sign_columns: NDArray[np.uint8],
    profile: NDArray[np.float32],
) -> None:
    previous, in_address = 0, False
    for at in range(len(points)):
        point = np.int64(points[at])
        kind, letter = classes[point], 0
        # Names and links are spelled alike in all languages.
        in_address = in_address and 32 < point < 128
        if in_address or kind == MARK:
            continue
        if kind in (LETTER, UNSPACED):
            letter = np.int64(lower[point])
            profile[_CAPITAL] += letter != point
            profile[_FIRST_SCRIPT + (point >> 8) % _SCRIPTS] += 1
        elif kind == DIGIT:
            profile[_DIGIT] += 1
        elif kind == EMOJI:
            profile[_EMOJI] += 1
        elif point == 58 and at + 2 < len(points) and points[at + 1] == points[at + 2] == 47:
            profile[_LINK] += 1
            in_address = True
        elif kind > INVISIBLE:
            column = sign_columns[point if point < 128 else 0]
            profile[column] += 1
            in_address = _MENTION <= column <= _HASHTAG
        if letter or previous:
            mixed = (previous * 0x3779B1 + letter) * 0x2C1B3C6D & 0xFFFFFFFF
            profile[mixed >> (32 - _PAIR_BITS)] += 1
        previous = letter
    profile[READ] = len(points)
