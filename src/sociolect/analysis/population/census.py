"""What a model makes of a population, gathered batch by batch in bounded memory."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect.corpus import Corpus
from sociolect.familiarity.drift import Moments
from sociolect.familiarity.style import count_style
from sociolect.profiler import Profiler
from sociolect.profiler.languages import route
from sociolect.profiler.monolingual import MonolingualModel, RawScores

# Beyond this many authors, the model's own uncertainty is nearly all that is left.
MOST_KEPT = 20_000
# Beyond this many, a drift is measured as well as the training authors allow.
_MOST_MEASURED = 3000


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

    def add(self, corpus: Corpus, raw: RawScores, estimates: dict[str, NDArray], seed: int) -> None:
        familiar = np.flatnonzero(~raw.unfamiliar)
        self.count += len(corpus)
        self.unfamiliar += len(corpus) - len(familiar)
        new_hashes = pl.Series(corpus.authors).hash(seed).to_numpy()[familiar]
        hashes = np.append(self._hashes, new_hashes)
        kept = np.argsort(hashes, kind="stable")[:MOST_KEPT]
        self._hashes, self.sizes = hashes[kept], np.append(self.sizes, corpus.sizes[familiar])[kept]
        for name, new in estimates.items():
            earlier = self.estimates.get(name, new[:0])
            self.estimates[name] = np.vstack([earlier, new[familiar]], dtype=np.float32)[kept]
        measured = familiar[np.argsort(new_hashes)[: _MOST_MEASURED - self._measured]]
        if corpus.rates is None and len(measured):
            texts = self.model.masked(corpus.take(np.sort(measured)).texts())
            self._style_counts = self._style_counts + count_style(texts).sum(axis=0, dtype=float)
            self._measured += len(texts)
            if self.model.word_use is not None:
                self.word_use = self.word_use.plus(self.model.word_use.moments(texts))

    @property
    def is_another_genre(self) -> bool:
        """Whether the authors who pass one by one are, as a whole, of another kind."""
        familiarity = self.model.familiarity
        if familiarity is None or not self._measured:
            return False
        return familiarity.shifted(self._style_counts, self._measured)


class Census:
    """The authors of a corpus, or of one part of it."""

    def __init__(self, model: Profiler, seed: int) -> None:
        self._models, self._seed = model.models, seed
        self.count = self.without_text = 0
        self.languages: dict[str | None, LanguageCensus] = {}

    def add(self, corpus: Corpus) -> None:
        self.count += len(corpus)
        self.without_text += int((corpus.sizes == 0).sum())
        for language, rows in route(corpus, self._models).items():
            model, authors = self._models[language], corpus.take(rows)
            raw = model.score(authors)
            own = self.languages.setdefault(language, LanguageCensus(model))
            own.add(authors, raw, model.estimate(raw), self._seed)
