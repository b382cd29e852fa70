"""The one scanner: typed tokens with their offsets, made for social media in any script."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.kernels import helper, kernel
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.text import characters as char

Points = NDArray[np.uint32]
Classes = NDArray[np.uint8]


class Kind(IntEnum):
    """What a token is. In scripts without spaces, each character is a WORD."""

    WORD = 0
    NUMBER = 1
    PUNCTUATION = 2
    SYMBOL = 3
    EMOTICON = 4
    EMOJI = 5
    HASHTAG = 6
    MENTION = 7
    LINK = 8
    BREAK = 9  # between two documents


class Tokens(NamedTuple):
    """Token i is `text[starts[i]:ends[i]]`."""

    kinds: NDArray[np.uint8]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]


class Token(NamedTuple):
    text: str
    kind: Kind
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    """The tokens of one text, as Python objects. `scan` gives the same as arrays."""
    rows = zip(*(column.tolist() for column in scan(text)), strict=True)
    return [Token(text[start:end], Kind(kind), start, end) for kind, start, end in rows]


def scan(text: str) -> Tokens:
    return scan_points(padded_points(text))


def padded_points(text: str) -> Points:
    """Code points with spaces after them, so that the scanner can look ahead unchecked."""
    return char.code_points(text + " " * 8)


def scan_points(points: Points) -> Tokens:
    size = len(points)
    tokens = Tokens(np.empty(size, np.uint8), np.empty(size, np.int32), np.empty(size, np.int32))
    count = _scan(points, char.character_classes(), _ROLES, *tokens)
    return Tokens._make(column[:count] for column in tokens)


_BREAK = ord(DOCUMENT_BREAK)
_DOT, _SLASH, _COLON, _HYPHEN, _UNDERSCORE, _HASH, _AT, _LESS, _THREE, _CARET = b"./:-_#@<3^"
_APOSTROPHE, _CURLY_APOSTROPHE, _JOINER, _KEYCAP = ord("'"), ord("’"), 0x200D, 0x20E3
_LOWER = 0x20
_W, _X, _D = b"wxd"
_LONGEST_HOST = 64

_EYES, _NOSE, _MOUTH, _LEFT_MOUTH, _WIDE_EYE, _SEPARATOR, _AFTER_LINK, _NEVER_IN_LINK = (
    1 << bit for bit in range(8)
)
_ROLES = np.zeros(129, np.uint8)
for _role, _members in {
    _EYES: ":;=",
    _NOSE: "-'^",
    _MOUTH: ")(][DPpOoSs3/\\|*$",
    _LEFT_MOUTH: "()",
    _WIDE_EYE: "^-><*TOoUu;",
    _SEPARATOR: ".,:",
    _AFTER_LINK: ".,:;!?)]'",
    _NEVER_IN_LINK: '"<>',
}.items():
    _ROLES[list(_members.encode())] |= _role


@helper
def _has(roles: Classes, point: int, role: int) -> bool:
    return bool(roles[min(point, 128)] & role)


@helper
def _is_alphanumeric(kind: int) -> bool:
    return char.LETTER <= kind <= char.DIGIT


@helper
def _link_end(text: Points, classes: Classes, roles: Classes, start: int) -> int:
    """Where a link ends: `scheme://…`, `www.…` or `host.tld/…`. `start` if there is none."""
    end, last_dot = start, -1
    while end - start < _LONGEST_HOST and text[end] < 128:
        if text[end] == _DOT and classes[text[end + 1]] == char.LETTER:
            last_dot = end
        elif not (_is_alphanumeric(classes[text[end]]) or text[end] == _HYPHEN):
            break
        end += 1
    scheme = text[end] == _COLON and text[end + 1] == _SLASH and text[end + 2] == _SLASH
    path = last_dot > 0 and 2 < end - last_dot <= 5 and text[end] == _SLASH
    www = text[start + 3] == _DOT and end > start + 4
    for place in range(start, start + 3):
        www = www and text[place] | _LOWER == _W
    if not ((scheme and last_dot < 0) or path or www):
        return start
    while classes[text[end]] >= char.LETTER or (32 < text[end] < 127):
        if _has(roles, text[end], _NEVER_IN_LINK):
            break
        end += 1
    while _has(roles, text[end - 1], _AFTER_LINK):
        end -= 1
    return end


@helper
def _emoticon_end(text: Points, classes: Classes, roles: Classes, start: int) -> int:
    """Where an emoticon ends, or `start` if there is none."""
    first, second, third = text[start], text[start + 1], text[start + 2]
    before = classes[text[start - 1]]  # at the start of the text, this is the padding
    end = start
    if _has(roles, first, _WIDE_EYE) and second == _UNDERSCORE and _has(roles, third, _WIDE_EYE):
        return start if _is_alphanumeric(classes[text[start + 3]]) else start + 3  # ^_^
    if _has(roles, first, _EYES):
        mouth = start + 2 if _has(roles, second, _NOSE) else start + 1
        glued_digit = text[mouth] == _THREE and _is_alphanumeric(before)
        if _has(roles, text[mouth], _MOUTH) and not glued_digit:
            end = mouth + 1  # :-)
    elif first == _LESS and before != char.DIGIT:
        heart = start + 2 if second == _SLASH else start + 1
        end = heart + 1 if text[heart] == _THREE else start  # <3
    elif (first == _CARET and second == _CARET) or (first | _LOWER == _X and second | _LOWER == _D):
        end = start + 2  # ^^ xD
    elif _has(roles, first, _LEFT_MOUTH) and second == _COLON:
        return start + 2 if before == classes[third] == char.SPACE else start  # (:
    if end == start:
        return start
    last = text[end - 1]
    while text[end] == last:
        end += 1
    unmistakable = last == _CARET or _has(roles, last, _LEFT_MOUTH)
    return end if unmistakable or not _is_alphanumeric(classes[text[end]]) else start


@helper
def _word_end(text: Points, classes: Classes, roles: Classes, start: int) -> int:
    """Letters and digits, with the apostrophes, hyphens and decimal marks between them."""
    end = start + 1
    while True:
        while classes[text[end]] >= char.LETTER:
            end += 1
        point, after = text[end], classes[text[end + 1]]
        if point == _HYPHEN or point == _UNDERSCORE:  # noqa: SIM109 (tuples compile slowly)
            joins = _is_alphanumeric(after)
        elif point == _APOSTROPHE or point == _CURLY_APOSTROPHE:  # noqa: SIM109
            joins = after == char.LETTER
        else:
            joins = _has(roles, point, _SEPARATOR) and after == classes[text[end - 1]] == char.DIGIT
        if not joins:
            return end
        end += 1


@helper
def _emoji_end(text: Points, classes: Classes, start: int) -> int:
    """One picture: a flag's two letters, or emoji with their modifiers and joiners."""
    end = start + 1
    if 0x1F1E6 <= text[start] <= 0x1F1FF and 0x1F1E6 <= text[end] <= 0x1F1FF:
        end += 1
    while classes[text[end]] == char.MARK or (
        text[end - 1] == _JOINER and classes[text[end]] == char.EMOJI
    ):
        end += 1
    return end


@helper
def _tag_end(text: Points, classes: Classes, start: int) -> int:
    """Where a hashtag or mention ends, or `start` if there is none."""
    if _is_alphanumeric(classes[text[start - 1]]):
        return start
    lowest = char.UNSPACED if text[start] == _HASH else char.LETTER
    end, named = start + 1, text[start] == _AT
    while classes[text[end]] >= lowest or text[end] == _UNDERSCORE:
        named = named or classes[text[end]] <= char.LETTER
        end += 1
    return end if named and end > start + 1 else start


@kernel
def _scan(
    text: Points,
    classes: Classes,
    roles: Classes,
    kinds: NDArray[np.uint8],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
) -> int:
    count = 0
    start: Any = np.int64(0)  # A literal 0 would have each helper compiled twice.
    while start < len(text):
        point = text[start]
        first = classes[point]
        if first <= char.INVISIBLE and point != _BREAK:
            start += 1
            continue
        end = start
        if point == _BREAK:
            kind, end = Kind.BREAK, start + 1
        elif first == char.EMOJI:
            kind, end = Kind.EMOJI, _emoji_end(text, classes, start)
        elif point == _HASH or point == _AT:  # noqa: SIM109
            kind = Kind.HASHTAG if point == _HASH else Kind.MENTION
            end = _tag_end(text, classes, start)
        elif first < char.EMOJI or point | _LOWER == _X or text[start + 1] == _UNDERSCORE:
            kind, end = Kind.EMOTICON, _emoticon_end(text, classes, roles, start)
        if end == start and _is_alphanumeric(first):
            kind, end = Kind.WORD, _word_end(text, classes, roles, start)
            if _has(roles, text[end], _SEPARATOR) and classes[text[end + 1]] != char.SPACE:
                link_end = _link_end(text, classes, roles, start)
                if link_end > end:
                    kind, end = Kind.LINK, link_end
            if kind == Kind.WORD and first == char.DIGIT and classes[text[end - 1]] == char.DIGIT:
                kind = Kind.NUMBER
        elif end == start:
            kind, end = Kind.SYMBOL, start + 1
            if first == char.UNSPACED:
                kind = Kind.WORD
            elif first == char.PUNCTUATION:
                kind = Kind.PUNCTUATION
            while classes[text[end]] == char.MARK:
                end += 1
        if text[end - 1] == _KEYCAP:
            kind = Kind.EMOJI
        kinds[count], starts[count], ends[count] = kind.value, start, end
        count += 1
        start = end
    return count
