"""What a model makes of a population, gathered batch by batch in bounded memory."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect.corpus import Corpus
from sociolect.familiarity.drift import Moments
from sociolect.familiarity.style import count_style
from sociolect.profiler.languages import route
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.profiler.predictions import Models

# Beyond this many authors, the model's own uncertainty is nearly all that is left.
MOST_KEPT = 20_000
# Beyond this many, a drift is measured as well as the training authors allow.
_MOST_MEASURED = 3000
# Batches share that work, but one may hold all the authors of a part.
_LEAST_OF_A_BATCH = 500


class Scored(NamedTuple):
    """One language's authors in one batch. The arrays are for the familiar ones."""

    authors: int
    hashes: NDArray[np.uint64]
    sizes: Integers
    estimates: dict[str, Floats]
    measured: int = 0
    style_counts: Floats | None = None
    word_use: Moments | None = None


class Observed(NamedTuple):
    authors: int
    without_text: int
    languages: dict[str | None, Scored]


def observe(models: Models, corpus: Corpus, seed: int, batches: int) -> Observed:
    """For one of so many batches."""
    most = max(_LEAST_OF_A_BATCH, -(-_MOST_MEASURED // batches))
    languages = {
        language: _scored(models[language], corpus.take(rows), seed, most)
        for language, rows in route(corpus, models).items()
    }
    return Observed(len(corpus), int((corpus.sizes == 0).sum()), languages)


def _scored(model: MonolingualModel, corpus: Corpus, seed: int, most_measured: int) -> Scored:
    raw = model.score(corpus)
    familiar = np.flatnonzero(~raw.unfamiliar)
    hashes = pl.Series(corpus.authors).hash(seed).to_numpy()[familiar]
    estimates = {name: own[familiar] for name, own in model.estimate(raw).items()}
    scored = Scored(len(corpus), hashes, corpus.sizes[familiar], estimates)
    if corpus.rates is not None or not len(familiar):
        return scored
    texts = model.masked(corpus.take(np.sort(familiar[np.argsort(hashes)[:most_measured]])).texts())
    return scored._replace(
        measured=len(texts),
        style_counts=count_style(texts).sum(axis=0, dtype=float),
        word_use=model.word_use.moments(texts) if model.word_use else None,
    )


@dataclass
class LanguageCensus:
    """The authors whom one language's model answers."""

    model: MonolingualModel
    count: int = 0
    unfamiliar: int = 0
    # A random part of the familiar authors: those whose ids have the lowest hashes.
    sizes: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    estimates: dict[str, Floats32] = field(default_factory=dict)
    _hashes: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    # Sums over the first of the familiar authors. Each batch is a random part of the corpus.
    word_use: Moments = field(default_factory=lambda: Moments(np.zeros(1), np.zeros(1), 0))
    _style_counts: Floats = field(default_factory=lambda: np.zeros(1))
    _measured: int = 0

    def add(self, scored: Scored) -> None:
        self.count += scored.authors
        self.unfamiliar += scored.authors - len(scored.hashes)
        hashes = np.append(self._hashes, scored.hashes)
        kept = np.argsort(hashes, kind="stable")[:MOST_KEPT]
        self._hashes, self.sizes = hashes[kept], np.append(self.sizes, scored.sizes)[kept]
        for name, new in scored.estimates.items():
            earlier = self.estimates.get(name, new[:0])
            self.estimates[name] = np.vstack([earlier, new], dtype=np.float32)[kept]
        if scored.style_counts is not None and self._measured < _MOST_MEASURED:
            self._style_counts = self._style_counts + scored.style_counts
            self._measured += scored.measured
            if scored.word_use is not None:
                self.word_use = self.word_use.plus(scored.word_use)

    @property
    def is_another_genre(self) -> bool:
        """Whether the authors who pass one by one are, as a whole, of another kind."""
        familiarity = self.model.familiarity
        if familiarity is None or not self._measured:
            return False
        return familiarity.shifted(self._style_counts, self._measured)


class Census:
    """The authors of a corpus, or of one part of it."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self.count = self.without_text = 0
        self.languages: dict[str | None, LanguageCensus] = {}

    def add(self, observed: Observed) -> None:
        self.count += observed.authors
        self.without_text += observed.without_text
        for language, scored in observed.languages.items():
            self.languages.setdefault(language, LanguageCensus(self._models[language])).add(scored)
