"""Short excerpts of authors, which show how far a model can be trusted with little text."""

import math
import random
import zlib

from sociolect.corpus import DOCUMENT_BREAK

_SHORTEST, _LONGEST = 15, 100_000
# A document up to this length is a post, and is never cut.
_POST = 300


def excerpts(text: str, seed: int) -> list[str]:
    """Two random parts of a text, a shorter and a longer, from one post up to half of it."""
    longest = min(len(text) / 2, _LONGEST)
    if longest < 2 * _SHORTEST or (len(text) <= _POST and DOCUMENT_BREAK not in text):
        return []
    generator = random.Random(zlib.crc32(f"{seed} {len(text)} {text[:80]}".encode()))
    documents = text.split(DOCUMENT_BREAK)
    span = math.log(longest / _SHORTEST)
    lengths = [_SHORTEST * math.exp(span * (half + generator.random()) / 2) for half in (0, 1)]
    parts = [_excerpt(documents, round(length), generator) for length in lengths]
    return [part for part in parts if 0 < len(part) < len(text)]


def _excerpt(documents: list[str], length: int, generator: random.Random) -> str:
    chosen: list[str] = []
    for place in range(len(documents)):
        other = generator.randrange(place, len(documents))
        documents[place], documents[other] = documents[other], documents[place]
        document = documents[place]
        if len(document) > max(2 * length, _POST):
            start = generator.randrange(len(document) - length)
            document = document[
                _word_start(document, start) : _word_start(document, start + length)
            ]
        chosen.append(document.strip())
        length -= len(document) + 1
        if length <= 0:
            break
    return DOCUMENT_BREAK.join(sorted(filter(None, chosen)))


def _word_start(text: str, place: int) -> int:
    return text.find(" ", place, place + _SHORTEST) + 1 or place
