"""What a model makes of a population, gathered batch by batch in bounded memory."""

from collections import defaultdict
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
    """The authors of a corpus, or of one part of it. `labelled` are ids to keep estimates for.

    An author's margin is how far their raw scores lie from undecided.
    """

    def __init__(self, model: Profiler, labelled: set[str], seed: int) -> None:
        self._models, self._targets = model.models, model.targets
        self._labelled, self._seed = labelled, seed
        self.count = self.without_text = 0
        self.languages: dict[str | None, LanguageCensus] = {}
        self.totals = {name: np.zeros(len(classes) or 1) for name, classes in model.targets.items()}
        self.margin_sum = self.margin_squares = 0.0
        self.labelled: list[str] = []
        self.labelled_estimates: dict[str, list[Floats]] = defaultdict(list)
        self.labelled_margins: list[float] = []

    def add(self, corpus: Corpus) -> None:
        self.count += len(corpus)
        self.without_text += int((corpus.sizes == 0).sum())
        tables = {name: self._guesses(name, len(corpus)) for name in self.totals}
        margins = np.zeros(len(corpus))
        for language, rows in route(corpus, self._models).items():
            model, authors = self._models[language], corpus.take(rows)
            raw = model.score(authors)
            # Labels can correct any estimate, so those of unfamiliar text are not flattened.
            estimates = model.estimate(raw._replace(unfamiliar=np.zeros(len(rows), np.bool_)))
            own = self.languages.setdefault(language, LanguageCensus(model))
            own.add(authors, raw, estimates, self._seed)
            margins[rows] = np.mean([_margins(scores) for scores in raw.scores.values()], axis=0)
            for name, columns in estimates.items():
                tables[name][rows] = self.in_all_classes(model, name, columns)
        rows = np.flatnonzero([author in self._labelled for author in corpus.authors])
        self.labelled += [corpus.authors[row] for row in rows]
        self.labelled_margins += margins[rows].tolist()
        self.margin_sum += margins.sum()
        self.margin_squares += np.square(margins).sum()
        for name, table in tables.items():
            self.totals[name] += table.sum(axis=0)
            self.labelled_estimates[name].extend(table[rows])

    def in_all_classes(self, model: MonolingualModel, name: str, columns: NDArray) -> NDArray:
        """From a column per class of one language to a column per class of any language."""
        own, classes = model.targets[name].classes, self._targets[name]
        return columns @ np.equal.outer(own, classes) if own else columns[..., :1]

    def _guesses(self, name: str, authors: int) -> Floats:
        """What stands for authors who get no estimate. Any constant would do."""
        model = next(one for one in self._models.values() if name in one.targets)
        guess = self.in_all_classes(model, name, model.targets[name].calibration.guess())
        return np.tile(guess, (authors, 1))


def _margins(scores: NDArray) -> Floats:
    pooled = scores.mean(axis=2)
    return np.abs(pooled[:, 0]) if pooled.shape[1] == 1 else np.ptp(pooled, axis=1) / 2
