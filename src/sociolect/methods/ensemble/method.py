"""The cross-genre ensemble (Zahid et al., PAN 2016): three views of each genre, and two votes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers, shaped
from sociolect._base.parallel import thread_map
from sociolect.methods import linear
from sociolect.methods.base import (
    Attribution,
    Authors,
    Context,
    Features,
    Scores,
    State,
    Training,
    output_count,
    take,
)
from sociolect.methods.ensemble import voting
from sociolect.methods.ensemble.counts import LayeredCounts
from sociolect.methods.ensemble.views import Reader
from sociolect.methods.ensemble.voters import Layers, Panel, Voter, opinions_of
from sociolect.methods.ngram_method import CountMatrixMethod
from sociolect.stats.folds import assign_folds
from sociolect.text.ngrams.chi_square import LazyTfidf
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.ngrams.vocabulary import Vocabulary

_VALIDATION_FOLDS = 3
_LEAST_PROBABILITY = 1e-3


@dataclass(frozen=True)
class Settings:
    views: tuple[Literal["words", "characters", "tags"], ...] = ("words", "characters", "tags")
    weights: Literal["uniform", "validated"] = "uniform"
    by_genre: bool = True
    tagger: str | None = None
    remove_stop_words: bool = True
    keep: int = 5000
    min_df: int = 2
    c: float = 1.0


class Ensemble(CountMatrixMethod[LayeredCounts]):
    Settings = Settings
    extraction_settings = frozenset({"views", "tagger", "remove_stop_words"})

    def __init__(self, settings: Any, context: Context) -> None:
        super().__init__(settings, context)
        self.reader = Reader(settings, context.language)
        self.analyzers = self.reader.views

    def extract(self, authors: Authors) -> Features:
        return self.reader.read(authors.texts)

    def count(self, texts: Sequence[str], analyzer: Analyzer) -> LayeredCounts:
        return LayeredCounts.learn(texts, analyzer, self.settings.min_df)

    def fit(self, features: Features, training: Training) -> None:
        counts = self.counts(features, len(training))
        self.vocabularies = {view: own.vocabulary for view, own in counts.items()}
        genres = training.genres * self.settings.by_genre
        present, genres = np.unique(genres, return_inverse=True)
        self.panels = self._fit_panels(counts, training, genres, len(present))
        able = {t.name: voting.voting_genres(t, genres, len(present)) for t in training.targets}
        self.weights = {t: voting.uniform_weights(able[t], len(self.analyzers)) for t in able}
        if self.settings.weights == "validated" and len(np.unique(training.groups)) > 1:
            held_out = self._validate(counts, training, genres)
            self.weights = {
                t.name: voting.validated_weights(held_out[t.name], t, genres, able[t.name])
                for t in training.targets
            }
        self.numbers = [target.name for target in training.targets if target.is_numeric]
        if self.names_features:
            name = partial(self._top_ngrams, features, training)
            views = list(self.analyzers)
            self.top_features = dict(zip(views, thread_map(name, views), strict=True))

    def _fit_panels(
        self, counts: Features, training: Training, genres: Integers, count: int
    ) -> list[dict[str, Panel]]:
        """A regression for each genre, view and target. Only character n-grams are selected."""

        def fit_panel(task: tuple[int, str]) -> Panel:
            rows, view = np.flatnonzero(genres == task[0]), task[1]
            targets = [target.take(rows) for target in training.targets]
            keep = self.settings.keep if view == "characters" else None
            return Panel.fit(
                counts[view][rows], targets, self.settings.min_df, keep, self.settings.c
            )

        panels = thread_map(fit_panel, [(g, view) for g in range(count) for view in self.analyzers])
        return [{view: next(panels) for view in self.analyzers} for _ in range(count)]

    def _validate(self, counts: Features, training: Training, genres: NDArray) -> Scores:
        """Every voter's opinion of each author, from folds that leave the author out."""
        seed, voters = self.context.seed, (len(self.panels), len(self.analyzers))
        folds = assign_folds(training.targets, training.groups, _VALIDATION_FOLDS, seed)
        held_out: Scores = {
            t.name: np.zeros((len(training), output_count(t), *voters)) for t in training.targets
        }
        for fold in np.unique(folds):
            inside, outside = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            panels = self._fit_panels(
                take(counts, inside), training.take(inside), genres[inside], len(self.panels)
            )
            unseen = {view: own[outside].layers for view, own in counts.items()}
            for target, opinions in opinions_of(panels, unseen).items():
                held_out[target][outside] = opinions
        return held_out

    def _rows(self, features: Features) -> dict[str, Layers]:
        return {
            view: [known.rows(self.bags(features, view))]
            for view, known in self.vocabularies.items()
        }

    def score(self, features: Features) -> Scores:
        scores = {}
        for target, opinions in opinions_of(self.panels, self._rows(features)).items():
            votes = np.einsum("togv,gv->to", opinions, self.weights[target])
            if target not in self.numbers:
                votes = np.log(votes.clip(_LEAST_PROBABILITY))
            scores[target] = votes[..., None]
        return scores

    def attribute(self, text: str, target: str, weights: Floats) -> Attribution | None:
        """Only the mean of regressions is linear; that of probabilities is not."""
        if target not in self.numbers:
            return None
        features, parts, base = self._rows(self.extract(Authors([text]))), [], 0.0
        for view, counts in features.items():
            amounts = np.zeros(len(self.vocabularies[view]))
            for weight, idf, (chosen, model, _) in self._voters(view, target):
                row, own = LazyTfidf(counts, idf).matrix(chosen), weight * weights[0]
                amounts[chosen.columns] += linear.feature_parts(row, model.weights, own)
                base += model.bias @ own
            parts.append(self.reader.spread(text, view, self.vocabularies[view], amounts))
        return linear.attribution(parts, base)

    def _voters(self, view: str, target: str) -> Iterator[tuple[float, Floats32, Voter]]:
        """Each genre's weight, idf and voter."""
        weights = self.weights[target][:, list(self.analyzers).index(view)]
        for weight, genre in zip(weights, self.panels, strict=True):
            yield weight, genre[view].idf, genre[view].voters[target]

    def _top_ngrams(self, features: Features, training: Training, view: str) -> dict[str, State]:
        """Among the columns that some voter uses, by their effects on the vote."""
        in_use, effects = np.zeros(len(self.vocabularies[view]), np.bool_), {}
        for genre in self.panels:
            for voter in genre[view].voters.values():
                in_use[voter.chosen.columns] = True
        columns = np.flatnonzero(in_use)
        for target, first in self.panels[0][view].voters.items():
            effects[target] = np.zeros((len(columns), len(first.model.bias)), np.float32)
            for weight, _, voter in self._voters(view, target):
                places = np.searchsorted(columns, voter.chosen.columns)
                effects[target][places] += weight * voter.effects
        used, analyzer = Vocabulary(self.vocabularies[view].keys[columns]), self.analyzers[view]
        if view == "tags":
            return linear.top_ngrams(effects, used, analyzer, features[view])
        return linear.top_ngrams(effects, used, analyzer, training.texts, self.reader.content)

    def details(self) -> dict[str, Any]:
        weights = {
            target: [dict(zip(self.analyzers, row, strict=True)) for row in table.round(4).tolist()]
            for target, table in self.weights.items()
        }
        read = self.reader.state()
        tagger = "{name} {version}".format(**read["tagger"]) if read["tagger"] else "none"
        return {"tagger": tagger, "stop words": len(read["stop_words"]), "votes": weights}

    def state(self) -> State:
        return super().state() | {
            "reader": self.reader.state(),
            "keys": {view: known.keys for view, known in self.vocabularies.items()},
            "panels": [{view: one[view].state() for view in one} for one in self.panels],
            "weights": self.weights,
            "numbers": self.numbers,
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self.vocabularies = {view: Vocabulary(state["keys"][view]) for view in self.analyzers}
        self.panels = [
            {view: Panel.restore(one[view], len(own)) for view, own in self.vocabularies.items()}
            for one in state["panels"]
        ]
        voters = len(self.panels), len(self.analyzers)
        self.weights = {target: shaped(own, *voters) for target, own in state["weights"].items()}
        self.numbers = state["numbers"]
        self.reader.restore(state["reader"], self.analyzers)
