"""A corpus in numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.corpus import Corpus
from sociolect.corpus.summary import tally
from sociolect.text.ngrams.counting import BLOCK_SIZE, pieces, runs
from sociolect.text.ngrams.streams import Block
from sociolect.text.scanner import Kind

Words = Integers | None


@dataclass(frozen=True)
class Description:
    """The size and balance of a corpus. One that holds rates has no documents and no words.

    Attributes:
        words_per_author: The `min`, `median` and `max`.
        languages: Authors per language.
        genres: Authors per genre.
        targets: For each label: its `kind`, how many authors are `labelled` and `missing`, and
            the authors in each of its `classes`, or its `min`, `mean` and `max`.
    """

    name: str
    authors: int
    documents: int | None
    words: int | None
    words_per_author: dict[str, int]
    languages: dict[str, int]
    genres: dict[str, int]
    targets: dict[str, dict[str, Any]]


def describe(corpus: Corpus, words: Words) -> Description:
    spread = {}
    if words is not None and len(words):
        quantiles = np.quantile(words, [0, 0.5, 1]).round().astype(int).tolist()
        spread = dict(zip(("min", "median", "max"), quantiles, strict=True))
    return Description(
        name=corpus.name,
        authors=len(corpus),
        documents=None if words is None else corpus.documents.height,
        words=None if words is None else int(words.sum()),
        words_per_author=spread,
        languages=tally(corpus.languages),
        genres=tally(corpus.genres),
        targets={name: target.describe() for name, target in corpus.targets.items()},
    )


def count_words(corpus: Corpus) -> Words:
    """Each author's words, or None for a corpus of rates."""
    if corpus.rates is not None:
        return None

    def count(rows: slice) -> Integers:
        cut = [list(pieces(text)) for text in corpus.take(np.arange(rows.start, rows.stop)).texts()]
        counts = [_words_in(Block(run)) for run in runs([piece for own in cut for piece in own])]
        return np.add.reduceat(np.concatenate(counts), np.cumsum([0, *map(len, cut[:-1])]))

    counts = thread_map(count, slices_by_size(corpus.sizes, BLOCK_SIZE))
    return np.concatenate([np.zeros(0, np.int64), *counts])


def _words_in(block: Block) -> Integers:
    kinds, starts, _ = block.tokens
    return np.diff(np.searchsorted(starts[kinds == Kind.WORD], block.offsets))


def languages(corpus: Corpus) -> NDArray[np.str_]:
    return np.array([language or "unknown" for language in corpus.languages], np.str_)
