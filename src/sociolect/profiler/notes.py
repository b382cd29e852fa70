"""What a user must be told whenever a model is used."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from sociolect._base.progress import log
from sociolect._base.wording import counted, figure, listing, option
from sociolect.corpus import Corpus
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.profiler.languages import route
from sociolect.profiler.predictions import UNFAMILIAR, Models, Predictions
from sociolect.stats.lengths import band_of


def weak_target_notes(models: Models) -> list[str]:
    notes = []
    for language, model in models.items():
        if weak := [name for name, target in model.targets.items() if not target.beats_baseline]:
            where = f" in {language}" if language and len(models) > 1 else ""
            notes.append(
                f"Did not beat the baseline on held-out authors{where}: {listing(weak)}. "
                "These estimates are not shown to be better than a guess that ignores the text."
            )
    return notes


def length_note(target: FittedTarget, size: int) -> str:
    """How far an answer about one text can be trusted, given its length."""
    band = band_of(target.by_length, size)
    if band is None:
        return f"{target.name}: not measured on texts as short as {counted(size, 'character')}."
    measures = ", ".join(
        f"{one.measure} {figure(one.value)}"
        + (f" ({figure(one.low)} to {figure(one.high)})" if np.isfinite(one.low) else "")
        for one in band.measures
    )
    return (
        f"{target.name}, on {counted(band.measures[0].authors, 'held-out text')} of "
        f"{band.shortest:,} to {band.longest:,} characters: {measures}."
        + " That is not shown to beat the baseline."
        * (not band.beats_baseline)
    )


@dataclass
class Tally:
    """The authors who got no full answer, added up over batches."""

    without_text: int = 0
    unfamiliar: int = 0
    languages: Counter[str] = field(default_factory=Counter)
    authors: int = 0
    of_one_text: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, corpus: Corpus, estimates: Predictions, models: Models) -> "Tally":
        unrouted = np.flatnonzero(~estimates.answered & (corpus.sizes > 0))
        languages = Counter(corpus.languages[row] or "no stated language" for row in unrouted)
        without_text, unfamiliar = int((corpus.sizes == 0).sum()), int(estimates.unfamiliar.sum())
        tally = cls(without_text, unfamiliar, languages, len(corpus))
        for language in route(corpus, models) if len(corpus) == 1 and not unfamiliar else ():
            targets = models[language].targets.values()
            tally.of_one_text = [length_note(one, int(corpus.sizes[0])) for one in targets]
        return tally

    def add(self, other: "Tally") -> None:
        self.without_text += other.without_text
        self.unfamiliar += other.unfamiliar
        self.languages += other.languages
        self.authors += other.authors
        self.of_one_text += other.of_one_text

    def report(self, models: Models, evidence: bool) -> None:
        for note in self.of_one_text if self.authors == 1 else ():
            (log.warning if evidence else log.info)(note)
        if self.without_text:
            log.warning(f"No estimate for {counted(self.without_text, 'author')} without text.")
        if self.languages:
            log.warning(
                f"No estimate for {counted(self.languages.total(), 'author')} whose language "
                f"({listing(sorted(self.languages))}) is not the model's "
                f"({listing(language or 'no stated language' for language in models)}). Train on "
                f"that language, or state theirs with a lang column or {option('lang')}."
            )
        if self.unfamiliar:
            log.warning(
                f"Text unlike the training data, so no confident answer, for "
                f"{counted(self.unfamiliar, 'author')}: see the column {UNFAMILIAR}."
            )
