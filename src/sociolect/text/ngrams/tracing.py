"""From an n-gram's key back to its text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sociolect.text.ngrams.counting import Analyzer, Keys, blocks, keys_by_length
from sociolect.text.ngrams.streams import Block, Stream
from sociolect.text.ngrams.vocabulary import Vocabulary


def occurrences(block: Block, analyzer: Analyzer) -> tuple[Keys, NDArray, NDArray]:
    """Each n-gram's key, start and end in the text, by length and then by place."""
    stream = analyzer.stream(block)
    keys, firsts, lasts = _ngram_places(stream, analyzer)
    return keys, stream.starts[firsts], stream.ends[lasts]


def locate(text: str, analyzer: Analyzer, vocabulary: Vocabulary) -> tuple[NDArray, ...]:
    """The column, start and end of each known n-gram in the text."""
    keys, starts, ends = occurrences(Block([text]), analyzer)
    columns = vocabulary.columns(keys)
    return columns[columns >= 0], starts[columns >= 0], ends[columns >= 0]


def name_ngrams(keys: Keys, texts: Sequence[str], analyzer: Analyzer) -> list[str]:
    """The text of each key, from the first place where it stands in `texts`."""
    names: dict[int, str] = {}
    missing = np.unique(keys)
    glue = "" if analyzer.unit == "char" else " "
    for block in blocks(texts):
        if not len(missing):
            break
        stream = analyzer.stream(block)
        found, firsts, lasts = _ngram_places(stream, analyzer)
        # A coarse table rejects most n-grams before the costlier exact test.
        maybe = np.zeros(1 << 20, np.bool_)
        maybe[missing >> np.uint64(44)] = True
        hits = np.flatnonzero(maybe[(found >> np.uint64(44)).astype(np.intp)])
        met, hit, at = np.intersect1d(found[hits], missing, return_indices=True)
        for key, first, last in zip(met.tolist(), firsts[hits[hit]], lasts[hits[hit]], strict=True):
            names[key] = glue.join(analyzer.spell(block, stream, i) for i in range(first, last + 1))
        missing = np.delete(missing, at)
    return [names[key] for key in keys.tolist()]


def _ngram_places(stream: Stream, analyzer: Analyzer) -> tuple[Keys, NDArray, NDArray]:
    """Each n-gram's key, and the places of its first and last symbol in the stream."""
    text_end = np.repeat(stream.bounds[1:], np.diff(stream.bounds))
    places = np.arange(len(text_end))
    keys, firsts, lasts = [], [], []
    for length, own in enumerate(keys_by_length(stream, analyzer), analyzer.low):
        inside = np.flatnonzero(places + length <= text_end)
        keys.append(own[inside])
        firsts.append(inside)
        lasts.append(inside + length - 1)
    return np.concatenate(keys), np.concatenate(firsts), np.concatenate(lasts)
