"""A fitted model: that of each language, and what they have in common."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask, shaped
from sociolect._base.memory import reuse_freed_memory
from sociolect._base.parallel import slices_by_size, thread_count, thread_map
from sociolect.corpus import Corpus
from sociolect.familiarity.detector import Familiarity, count_style
from sociolect.familiarity.drift import WordUse
from sociolect.familiarity.masked import count_masked_style
from sociolect.methods.base import Authors, Context, Features, Method, Scores, concatenated
from sociolect.profiler.dataset import authors_of, extract
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.sources.sketch import AuthorSketch
from sociolect.stats.combinations import RuledOut, likeliest_allowed
from sociolect.stats.measures import Measure
from sociolect.text.masking import TopicMask

# Characters that one thread scores at a time.
_BATCH_SIZE = 1 << 20


class RawScores(NamedTuple):
    """What a model makes of some texts, before calibration."""

    scores: Scores
    sizes: Integers
    unfamiliar: Mask

    @classmethod
    def join(cls, parts: list["RawScores"]) -> "RawScores":
        scores = concatenated([part.scores for part in parts])
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(scores, sizes, np.concatenate([part.unfamiliar for part in parts]))


@dataclass(frozen=True)
class MonolingualModel:
    method: Method
    targets: dict[str, FittedTarget]
    familiarity: Familiarity | None
    word_use: WordUse | None
    ruled_out: list[RuledOut]
    authors: int
    characters: int
    measures: list[Measure]  # on held-out authors
    search: list[dict[str, Any]]  # the settings tried, if there was a grid
    mask: TopicMask | None = None
    sketch: AuthorSketch | None = None  # Format 1 has none.

    def masked(self, texts: list[str]) -> list[str]:
        """The texts as every part of the model must get them."""
        return texts if self.mask is None else self.mask.apply(texts)

    def score_authors(self, authors: Authors, sizes: NDArray) -> RawScores:
        """Score one batch."""
        originals, style_counts = authors.texts, None
        if authors.rates is None:
            authors = Authors(self.masked(list(originals)))
            if self.familiarity is not None and self.mask is not None:
                style_counts = count_masked_style(authors.texts, originals)
            elif self.familiarity is not None:
                style_counts = count_style(originals)
        return self.score_features(extract(self.method, authors), sizes, style_counts)

    def score(self, corpus: Corpus) -> RawScores:
        """Score authors who have text, batch by batch on all cores."""

        def score_batch(rows: slice) -> RawScores:
            batch = corpus.take(np.arange(rows.start, rows.stop))
            return self.score_authors(authors_of(batch), batch.sizes)

        limit = np.clip(corpus.sizes.sum() / thread_count(), _BATCH_SIZE / 8, _BATCH_SIZE)
        if any(source.uses_device for source in self.method.context.sources):
            limit = corpus.sizes.sum() + 1  # An encoder has its own threads, batches and progress.
        return RawScores.join(list(thread_map(score_batch, slices_by_size(corpus.sizes, limit))))

    def score_features(
        self, features: Features, sizes: NDArray, style_counts: NDArray | None
    ) -> RawScores:
        reuse_freed_memory()
        unfamiliar = np.zeros(len(sizes), np.bool_)
        if self.familiarity is not None and style_counts is not None:
            unfamiliar = self.familiarity.unfamiliar(style_counts, sizes, self.mask is not None)
        return RawScores(self.method.score(features), sizes, unfamiliar)

    def estimate(self, raw: RawScores) -> dict[str, Floats]:
        """For each target, probabilities of its classes, or the estimate and its interval."""
        return {
            name: target.calibration.estimate(raw.scores[name], raw.sizes, raw.unfamiliar)
            for name, target in self.targets.items()
        }

    def adapted(self, raw: RawScores, authors: int | None = None) -> "MonolingualModel":
        """The model that finds the training class shares and means among the first authors read."""
        targets = {}
        for name, target in self.targets.items():
            scores, sizes = raw.scores[name][:authors], raw.sizes[:authors]
            calibration = target.calibration.adapted(scores, sizes)
            targets[name] = replace(target, calibration=calibration, held_out=None)
        return replace(self, targets=targets)

    def choose(self, estimates: dict[str, Floats]) -> dict[str, Integers]:
        """For each target with classes, the one that is given as each text's answer."""
        classes = {name: one.classes for name, one in self.targets.items() if one.classes}
        return likeliest_allowed(
            {name: estimates[name] for name in classes}, classes, self.ruled_out
        )

    def check_parts(self) -> None:
        """Raise ValueError if a stored method and its calibration do not fit together."""
        scores = None
        if self.familiarity is not None:  # A model of rates reads no text.
            scores = self.method.score(self.method.extract(Authors(["A line, to try it."])))
        for name, target in self.targets.items():
            shape = len(target.classes) or 1, target.calibration.blend.weights.shape[1]
            names, amounts = self.method.indicators(name)
            shaped(amounts, len(names), *shape)
            if scores is not None:
                shaped(scores[name], 1, *shape)
        self.choose({name: one.calibration.guess()[None] for name, one in self.targets.items()})


@dataclass(frozen=True)
class FittedModel:
    """All that training gives, and all that a model file holds.

    Attributes:
        trained_by: The version of sociolect.
        edition: That of PAN, which decides the form of answer files.
        links: A sentence for each kind of link that was found between the training authors.
    """

    trained_by: str
    group: str | None
    edition: str | None
    links: list[str]
    languages: list[MonolingualModel]

    @property
    def models(self) -> dict[str | None, MonolingualModel]:
        return {model.method.context.language: model for model in self.languages}

    @property
    def context(self) -> Context:
        return self.languages[0].method.context
