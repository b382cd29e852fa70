"""Texts as sequences of embedding rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect._base.parallel import thread_map
from sociolect.text.ngrams.counting import Analyzer, Keys, blocks
from sociolect.text.ngrams.tracing import occurrences
from sociolect.text.ngrams.vocabulary import Vocabulary

# Rows of the embedding. Column c of the vocabulary is row FIRST_WORD + c.
PADDING, UNKNOWN, FIRST_WORD = range(3)

# An array with an element per text: the keys of its tokens, in order.
TokenKeys = NDArray[np.object_]


def read_tokens(texts: Sequence[str], analyzer: Analyzer) -> TokenKeys:
    """For an analyzer of one n-gram length."""

    def keys_in_order(text: str) -> Keys:
        return np.concatenate([occurrences(block, analyzer)[0] for block in blocks([text])])

    return np.fromiter(thread_map(keys_in_order, texts), object, len(texts))


def learn_vocabulary(tokens: TokenKeys, min_df: int) -> Vocabulary:
    once_per_text = _joined([np.unique_counts(keys).values for keys in tokens])
    keys, texts = np.unique_counts(once_per_text)
    return Vocabulary(keys[texts >= min_df])


@dataclass(frozen=True)
class Sequences:
    """Sequence s is `words[starts[s]:][:lengths[s]]`, and is part of text `owners[s]`."""

    words: NDArray[np.int32]
    starts: Integers
    lengths: Integers
    owners: Integers

    @classmethod
    def cut(cls, tokens: TokenKeys, vocabulary: Vocabulary, length: int) -> "Sequences":
        """Cut each text evenly into the fewest sequences of at most `length`, and at least one."""
        sizes = np.array([len(keys) for keys in tokens], np.int64)
        counts = np.maximum(1, -(-sizes // length))
        owners = np.repeat(np.arange(len(sizes)), counts)
        ordinals = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
        lengths = (sizes[owners] + ordinals) // counts[owners]
        # An unknown word's column, -1, becomes the row before the first word's.
        words = vocabulary.columns(_joined(list(tokens))) + np.int32(FIRST_WORD)
        return cls(np.append(words, np.int32(PADDING)), lengths.cumsum() - lengths, lengths, owners)

    def __len__(self) -> int:
        return len(self.starts)

    def padded(self, rows: NDArray[np.integer] | slice) -> NDArray[np.int32]:
        """Some sequences as the rows of a matrix, filled up with PADDING."""
        starts, lengths = self.starts[rows, None], self.lengths[rows, None]
        places = np.arange(lengths.max(initial=1))
        return self.words[np.where(places < lengths, starts + places, -1)]


def _joined(keys: list[Keys]) -> Keys:
    return np.concatenate([np.empty(0, np.uint64), *keys])
