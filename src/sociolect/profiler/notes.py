"""What a user must be told whenever a model is used."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.corpus import Corpus
from sociolect.profiler.predictions import UNFAMILIAR, Models, Predictions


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


@dataclass
class Tally:
    """The authors who got no full answer, added up over batches."""

    without_text: int = 0
    unfamiliar: int = 0
    languages: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, corpus: Corpus, estimates: Predictions) -> "Tally":
        unrouted = np.flatnonzero(~estimates.answered & (corpus.sizes > 0))
        languages = Counter(corpus.languages[row] or "not stated" for row in unrouted)
        return cls(int((corpus.sizes == 0).sum()), int(estimates.unfamiliar.sum()), languages)

    def add(self, other: "Tally") -> None:
        self.without_text += other.without_text
        self.unfamiliar += other.unfamiliar
        self.languages += other.languages

    def report(self, models: Models) -> None:
        if self.without_text:
            log.warning(f"No estimate for {counted(self.without_text, 'author')} without text.")
        if self.languages:
            log.warning(
                f"No estimate for {counted(self.languages.total(), 'author')} whose language "
                f"({listing(sorted(self.languages))}) is not the model's "
                f"({listing(language or 'not stated' for language in models)}). Train on that "
                f"language, or state theirs with a lang column or {option('lang')}."
            )
        if self.unfamiliar:
            log.warning(
                f"Text unlike the training data, so no confident answer, for "
                f"{counted(self.unfamiliar, 'author')}: see the column {UNFAMILIAR}."
            )
