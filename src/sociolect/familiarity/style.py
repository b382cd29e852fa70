"""Counts that describe a text's script, short words, punctuation and layout."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Integers
from sociolect._base.kernels import helper, kernel
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.text.characters import (
    CODE_POINTS,
    DIGIT,
    EMOJI,
    INVISIBLE,
    LETTER,
    MARK,
    UNSPACED,
    case_table,
    character_classes,
    code_points,
)
from sociolect.text.texts import Texts

_WINDOWS, _WINDOW = 32, 256
_CHARACTERS_PER_TASK = 1 << 20
LONGEST_SAMPLE = _WINDOWS * _WINDOW

# Where each script's stretches of Unicode begin. Each stretch runs up to the next.
_SCRIPT_STARTS = {
    "Latin": [0, 0x1E00, 0xFB00, 0xFF00, 0x1D400],
    "Greek": [0x370, 0x1F00],
    "Cyrillic": [0x400],
    "Armenian": [0x530],
    "Hebrew": [0x590],
    "Arabic": [0x600, 0x750, 0xFB50],
    "Devanagari": [0x900],
    "Bengali": [0x980],
    "Gurmukhi": [0xA00],
    "Gujarati": [0xA80],
    "Odia": [0xB00],
    "Tamil": [0xB80],
    "Telugu": [0xC00],
    "Kannada": [0xC80],
    "Malayalam": [0xD00],
    "Sinhala": [0xD80],
    "Thai": [0xE00],
    "Lao": [0xE80],
    "Tibetan": [0xF00],
    "Myanmar": [0x1000],
    "Georgian": [0x10A0],
    "Hangul": [0x1100, 0x3130, 0xAC00],
    "Ethiopic": [0x1200],
    "Khmer": [0x1780],
    "Kana": [0x3040, 0xFF60],
    "Han": [0x3400, 0xF900, 0x20000],
    "others": [0x700, 0x780, 0x13A0, 0x1800, 0x2000, 0xA000, 0x10000, 0x1D800],
}
_PUNCTUATION = ".,!?:;'\"()-*/"
# Short words are mostly function words, which tell a language whatever the topic. In a script
# without spaces, each character is one.
_SHORT_WORD, _WORD_HASHES = 3, 192

_CAPITAL, _DIGIT, _EMOJI, _OTHER_SIGN, _FIRST_SIGN = range(_WORD_HASHES, _WORD_HASHES + 5)

# The columns of the counts. Addresses are mentions, hashtags and links.
ADDRESSES = _FIRST_SIGN + len(_PUNCTUATION)
LINE_BREAKS, DOCUMENT_BREAKS, CHARACTERS, _FIRST_SCRIPT = range(ADDRESSES + 1, ADDRESSES + 5)
WORDS = slice(0, _WORD_HASHES)
HABITS = slice(0, ADDRESSES + 1)  # the words, capitals, digits, emoji, signs and addresses
SCRIPTS = slice(_FIRST_SCRIPT, _FIRST_SCRIPT + len(_SCRIPT_STARTS))

_BREAK, _NEWLINE, _SPACE, _AT, _HASH, _H, _COLON, _SLASH = map(ord, f"{DOCUMENT_BREAK}\n @#h:/")
_ASCII = 128
_PADDING = " " * len("https:/")  # ends the last word, and makes it safe to look ahead
_OVERHANG = len(_PADDING) - 1

_SIGN_COLUMNS = np.full(_ASCII, _OTHER_SIGN, np.uint8)
_SIGN_COLUMNS[code_points(_PUNCTUATION)] = np.arange(_FIRST_SIGN, ADDRESSES)


def _script_columns() -> NDArray[np.uint8]:
    """The column for each run of 16 code points."""
    scripts = enumerate(_SCRIPT_STARTS.values(), _FIRST_SCRIPT)
    starts, columns = np.array(sorted((at, column) for column, own in scripts for at in own)).T
    return np.repeat(columns.astype(np.uint8), np.diff(starts, append=CODE_POINTS) >> 4)


_SCRIPT_COLUMNS = _script_columns()


def count_style(texts: Sequence[str]) -> Floats32:
    """A row of counts for each text, from an even sample of a long one."""
    style_counts = np.zeros((len(texts), SCRIPTS.stop), np.float32)
    tables = character_classes(), case_table(True), _SIGN_COLUMNS, _SCRIPT_COLUMNS

    def count(rows: slice) -> None:
        samples = list(map(even_sample, texts[rows]))
        ends = np.cumsum(np.fromiter(map(len, samples), np.int64) + len(_PADDING))
        _count_each(code_points(_PADDING.join([*samples, ""])), ends, *tables, style_counts[rows])

    list(thread_map(count, slices_by_size(Texts.of(texts).lengths, _CHARACTERS_PER_TASK)))
    return style_counts


def even_sample(text: str) -> str:
    if len(text) <= LONGEST_SAMPLE:
        return text
    step = len(text) // _WINDOWS
    return " ".join([text[start : start + _WINDOW] for start in range(0, _WINDOWS * step, step)])


@helper
def _starts_address(points: NDArray[np.uint32], at: int) -> bool:
    if points[at + 6] == _SLASH and points[at] == _H:
        return (points[at + 4] == _COLON) | (points[at + 5] == _COLON)
    return ((points[at] == _AT) | (points[at] == _HASH)) & (points[at + 1] > _SPACE)


@kernel
def _count_each(
    points: NDArray[np.uint32],
    ends: Integers,
    classes: NDArray[np.uint8],
    lower: NDArray[np.uint32],
    sign_columns: NDArray[np.uint8],
    script_columns: NDArray[np.uint8],
    counts: Floats32,
) -> None:
    whole = np.zeros(counts.shape[1], np.int32)  # Adding to a float in memory is much slower.
    for row in range(len(ends)):
        own = points[ends[row - 1] if row else 0 : ends[row]]
        _count(own, classes, lower, sign_columns, script_columns, whole)
        for column in range(len(whole)):
            counts[row, column], whole[column] = whole[column], 0


@helper
def _count(
    points: NDArray[np.uint32],
    classes: NDArray[np.uint8],
    lower: NDArray[np.uint32],
    sign_columns: NDArray[np.uint8],
    script_columns: NDArray[np.uint8],
    counts: NDArray[np.int32],
) -> None:
    word, letters, in_address = 0, 0, False
    for at in range(len(points) - _OVERHANG):
        point = points[at]
        kind = classes[point]
        # Names and links are spelled alike in all languages, so their letters are passed over.
        if (in_address and _SPACE < point < _ASCII) or kind == MARK:
            continue
        in_address = _starts_address(points, at)
        if letters and (in_address or kind != LETTER):
            counts[word * _WORD_HASHES >> 31] += letters <= _SHORT_WORD
            word = letters = 0
        if in_address:
            counts[ADDRESSES] += 1
        elif UNSPACED <= kind <= LETTER:
            word = ((word ^ word >> 15) + lower[point]) * 0x2C1B3C6D & 0x7FFFFFFF
            letters += 1
            counts[_CAPITAL] += lower[point] != point
            counts[script_columns[point >> 4]] += 1
        elif kind == DIGIT:
            counts[_DIGIT] += 1
        elif kind == EMOJI:
            counts[_EMOJI] += 1
        elif kind > INVISIBLE:
            counts[sign_columns[point if point < _ASCII else 0]] += 1
        elif point < _SPACE:
            counts[LINE_BREAKS] += point == _NEWLINE
            counts[DOCUMENT_BREAKS] += point == _BREAK
    counts[CHARACTERS] = len(points) - _OVERHANG - 1
