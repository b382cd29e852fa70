"""What a model makes of a population, gathered batch by batch in bounded memory."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect.corpus import Corpus
from sociolect.familiarity.detector import count_style
from sociolect.profiler import Profiler
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.profiler.languages import route
from sociolect.profiler.monolingual import MonolingualModel, RawScores
from sociolect.stats.calibration.calibrators import ClassCalibration
from sociolect.stats.prevalence import Prevalence, adjusted_shares

# Beyond this many authors, the model's own uncertainty is nearly all that is left.
MOST_KEPT = 20_000
_MOST_PROFILED = 500  # of a batch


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
    _profiles: Floats = field(default_factory=lambda: np.zeros(1))
    _profiled: int = 0

    def add(self, corpus: Corpus, raw: RawScores, estimates: dict[str, NDArray], seed: int) -> None:
        familiar = np.flatnonzero(~raw.unfamiliar)
        self.count += len(corpus)
        self.unfamiliar += len(corpus) - len(familiar)
        hashes = np.append(self._hashes, pl.Series(corpus.authors).hash(seed).to_numpy()[familiar])
        kept = np.argsort(hashes, kind="stable")[:MOST_KEPT]
        self._hashes, self.sizes = hashes[kept], np.append(self.sizes, corpus.sizes[familiar])[kept]
        for name, new in estimates.items():
            earlier = self.estimates.get(name, new[:0])
            self.estimates[name] = np.vstack([earlier, new[familiar]], dtype=np.float32)[kept]
        if corpus.rates is None and len(familiar):
            some = familiar[:: -(-len(familiar) // _MOST_PROFILED)]
            self._profiles = self._profiles + count_style(corpus.take(some).texts()).sum(axis=0)
            self._profiled += len(some)

    @property
    def shifted(self) -> bool:
        """Whether the authors who pass one by one are, as a whole, of another kind."""
        familiarity = self.model.familiarity
        if familiarity is None or not self._profiled:
            return False
        return familiarity.shifted(self._profiles, self._profiled)


def shares_by_model(
    target: FittedTarget, chances: NDArray, sizes: NDArray, authors: int
) -> Prevalence:
    """The class shares among some authors, from the probabilities of a random part of them."""
    calibration, reference = target.calibration, target.reference
    assert isinstance(calibration, ClassCalibration) and reference is not None
    prior, as_long = calibration.prior, float(np.mean(sizes >= reference.shortest))
    return adjusted_shares(
        chances / prior,
        calibration.support,
        authors,
        lambda shares: as_long * reference.bias(shares, prior),
    )


class Census:
    """The authors of a corpus, or of one part of it. `labelled` are ids to keep estimates for."""

    def __init__(self, model: Profiler, labelled: set[str], seed: int) -> None:
        self._model, self._labelled, self._seed = model, labelled, seed
        self.count = self.without_text = 0
        self.speakers: dict[str | None, LanguageCensus] = {}
        self.totals = {name: np.zeros(len(classes) or 1) for name, classes in model.targets.items()}
        self.labelled: list[str] = []
        self.labelled_estimates: dict[str, list[Floats]] = defaultdict(list)

    def add(self, corpus: Corpus) -> None:
        self.count += len(corpus)
        self.without_text += int((corpus.sizes == 0).sum())
        tables = {name: self._guesses(name, len(corpus)) for name in self.totals}
        for language, rows in route(corpus, self._model.models).items():
            model, authors = self._model.models[language], corpus.take(rows)
            raw = model.score(authors)
            # Labels can correct any estimate, so those of unfamiliar text are not flattened.
            estimates = model.estimate(raw._replace(unfamiliar=np.zeros(len(rows), np.bool_)))
            speakers = self.speakers.setdefault(language, LanguageCensus(model))
            speakers.add(authors, raw, estimates, self._seed)
            for name, own in estimates.items():
                tables[name][rows] = self.in_all_classes(model, name, own)
        rows = np.flatnonzero([author in self._labelled for author in corpus.authors])
        self.labelled += [corpus.authors[row] for row in rows]
        for name, table in tables.items():
            self.totals[name] += table.sum(axis=0)
            self.labelled_estimates[name].extend(table[rows])

    def in_all_classes(self, model: MonolingualModel, name: str, columns: NDArray) -> NDArray:
        """From a column per class of one language to a column per class of any language."""
        own, classes = model.targets[name].classes, self._model.targets[name]
        return columns @ np.equal.outer(own, classes) if own else columns[..., :1]

    def _guesses(self, name: str, authors: int) -> Floats:
        """What stands for authors who get no estimate. Any constant would do."""
        model = next(one for one in self._model.models.values() if name in one.targets)
        guess = self.in_all_classes(model, name, model.targets[name].calibration.guess())
        return np.tile(guess, (authors, 1))
