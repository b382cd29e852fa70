"""Word vectors in the text format of fastText and word2vec."""

import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats32, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.files import user_path
from sociolect._base.progress import log
from sociolect._base.wording import counted

_HEADER = re.compile(r"(\d{1,18})[ \t]+(\d{1,18})")
# Only these part a word from its numbers: fastText's words may hold any other white space.
_WORD_AND_REST = re.compile(r"([^ \t]+)[ \t]*(.*)")
_LARGEST = 1e6
_FORMAT = (
    "Give a fastText or word2vec text file (not .bin) in UTF-8, with a word and then its numbers "
    "on each line, parted by spaces."
)


class Vectors(NamedTuple):
    """`values[i]` is the vector of word i, if `found[i]`."""

    values: Floats32
    found: Mask


def read_vectors(path: str | Path, words: Sequence[str]) -> Vectors:
    """The vectors of some words. A word that the file lacks takes that of its lower case."""
    opener = gzip.open if Path(path).suffix.lower() == ".gz" else open
    wanted = {*words, *(word.lower() for word in words)}
    try:
        with opener(user_path(path), "rt", encoding="utf-8-sig", errors="replace") as lines:
            vectors, size = _parse(lines, wanted, str(path))
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SociolectError(f"Cannot read the vectors {path}: {cause}. {_FORMAT}") from error
    if words and not vectors:
        raise SociolectError(
            f"{path} has none of the words of the corpus. Give vectors for its language."
        )
    result = Vectors(np.zeros((len(words), size), np.float32), np.zeros(len(words), np.bool_))
    for row, word in enumerate(words):
        if (vector := vectors.get(word, vectors.get(word.lower()))) is not None:
            result.values[row], result.found[row] = vector, True
    return result


def _parse(lines: Iterable[str], wanted: set[str], path: str) -> tuple[dict[str, NDArray], int]:
    """Of millions of lines, only the first and those of wanted words are turned into numbers."""
    vectors: dict[str, NDArray] = {}
    promised = size = count = broken = 0
    for number, line in enumerate(lines, 1):
        line = line.strip(" \t\n")
        if not (count or size) and (header := _HEADER.fullmatch(line)):
            promised, size = map(int, header.groups())
        elif parts := _WORD_AND_REST.fullmatch(line):
            if "\ufffd" in line:
                if "\ufffd" in parts[2]:
                    raise SociolectError(f"{path}, line {number} is not UTF-8 text. {_FORMAT}")
                broken += 1  # word2vec cuts long words, even inside a character.
            word = unicodedata.normalize("NFC", parts[1])
            if not count or (word in wanted and word not in vectors):
                vector = _numbers(parts[2], size, f"{path}, line {number}")
                size = len(vector)
                if word in wanted:
                    vectors[word] = vector
            count += 1
    if not count:
        raise SociolectError(f"{path} holds no vectors. {_FORMAT}")
    if count < promised:
        raise SociolectError(
            f"{path} announces {promised:,} words but holds {count:,}. Fetch it again or, if you "
            "shortened it on purpose, remove its first line."
        )
    if broken:
        log.warning(f"{path}: {counted(broken, 'word')} with a broken character, of {count:,}.")
    return vectors, size


def _numbers(text: str, size: int, place: str) -> Floats32:
    try:
        numbers = np.array(text.split(), np.float64)
    except ValueError:
        raise SociolectError(f"{place}: {text[:40]!r} is not a row of numbers. {_FORMAT}") from None
    if not len(numbers) or (size and len(numbers) != size):
        raise SociolectError(
            f"{place}: expected {size or 'some'} numbers after the word, but found "
            f"{len(numbers)}. {_FORMAT}"
        )
    if not (np.abs(numbers) < _LARGEST).all():
        raise SociolectError(f"{place}: a number is NaN or huge. Mend or remove the line.")
    return numbers.astype(np.float32)
