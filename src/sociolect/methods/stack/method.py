"""The default method: ridge regressions on words and characters, each weighting them its own way.

Weighted by how unevenly the classes use them, rare words such as place names decide. Unweighted,
frequent words and signs carry the style. The calibration blends the regressions' scores.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.parallel import thread_map
from sociolect._base.progress import track
from sociolect.corpus import Target
from sociolect.methods import linear
from sociolect.methods.base import (
    Attribution,
    Authors,
    Features,
    Indicators,
    Method,
    Scores,
    State,
    Training,
    held_out_folds,
)
from sociolect.methods.outputs import Outputs
from sociolect.methods.stack.ngram_member import FittedView, Matrices, fit_view
from sociolect.methods.stack.problems import Problems, Regression
from sociolect.text.ngrams.counting import Analyzer, CountsOnDemand


class Part(NamedTuple):
    view: Analyzer
    regressions: tuple[Regression, ...]
    rarest: int  # an n-gram counts if one author in so many uses it, and at least two do


# The largest comes first, while memory is emptiest.
PARTS = {
    "stems": Part(
        Analyzer("char", 4, 4, once_per_document=True),
        (
            Regression(rarity=0, supervision=2, penalty=0.7),
            Regression(rarity=1, supervision=0, penalty=0.15),
        ),
        rarest=400,
    ),
    "signs": Part(
        Analyzer("char", 3, 3, lowercase=False),
        (Regression(rarity=0.8, supervision=0, penalty=0.05),),
        rarest=800,
    ),
    "phrases": Part(
        Analyzer("word", 1, 2, once_per_document=True),
        (
            Regression(rarity=0, supervision=2, penalty=0.7),
            Regression(rarity=1, supervision=0.5, penalty=0.15),
        ),
        rarest=1000,
    ),
    "words": Part(
        Analyzer("word"), (Regression(rarity=0, supervision=0, penalty=0.1),), rarest=1500
    ),
}
# Held-out authors cost little here, and the blend gains from more of them.
_ENOUGH_HELD_OUT = 2000


@dataclass(frozen=True)
class Settings:
    penalty: float = 1.0  # multiplies each regression's own
    steps: int = 16


class Stack(Method):
    Settings = Settings

    def extract(self, authors: Authors) -> Features:
        return CountsOnDemand(authors.texts, {name: part.view for name, part in PARTS.items()})

    def fit(self, features: Features, training: Training) -> None:
        self._fit(features, np.arange(len(training)), training, folds=[])

    def fit_and_hold_out(self, features: Features, owners: NDArray, training: Training) -> Scores:
        folds = held_out_folds(training, _ENOUGH_HELD_OUT)
        return self._fit(features, owners, training, folds)

    def _fit(
        self, features: Features, owners: NDArray, training: Training, folds: list[int]
    ) -> Scores:
        self.outputs = Outputs.of(training.targets)
        self.ordered = [target.name for target in training.targets if _is_ordered(target)]
        self.views, effects, held_out = {}, {}, []
        for name, (_, regressions, rarest) in track(PARTS.items(), "Fitting views"):
            scaled = [
                one._replace(penalty=one.penalty * self.settings.penalty) for one in regressions
            ]
            problems = Problems(training, scaled, rarest, folds)
            matrices = Matrices.of(features, name, problems)
            fit = fit_view(matrices, owners, problems, self.settings.steps)
            del matrices  # before the next view's are made
            self.views[name] = fit.view
            held_out.append(fit.held_out)
            effects[name] = fit.effects

        def top_features(part: str) -> dict[str, dict[str, Any]]:
            own, vocabulary = self.outputs.scores(effects[part]), self.views[part].vocabulary
            return linear.top_ngrams(own, vocabulary, PARTS[part].view, training.texts)

        self.top_features = dict(zip(PARTS, thread_map(top_features, list(PARTS)), strict=True))
        return self._scores(held_out)

    def score(self, features: Features) -> Scores:
        return self._scores([self.views[name].score(bags) for name, bags in features.items()])

    def _scores(self, tables: list[NDArray]) -> Scores:
        scores = self.outputs.scores(np.hstack(tables))
        return {target: self._with_trends(own, target) for target, own in scores.items()}

    def _with_trends(self, scores: NDArray, target: str) -> NDArray:
        """For ordered classes, each regression also gives the straight line through its scores.

        Most of what tells age bands apart is one direction, from young to old, and the line keeps
        that while it averages out the noise of single bands.
        """
        if target not in self.ordered:
            return scores
        ranks = np.linspace(-1, 1, scores.shape[1], dtype=np.float32)[:, None]
        slopes = (scores * ranks).sum(axis=1, keepdims=True) / np.square(ranks).sum()
        return np.concatenate([scores, slopes * ranks], axis=2)

    def attribute(self, text: str, target: str) -> Attribution:
        features, parts = self.extract(Authors([text])), []
        for name, fitted in self.views.items():
            row = fitted.rows(features[name])
            starts, ends, sums = linear.spread(
                text, PARTS[name].view, fitted.vocabulary, row, fitted.weights
            )
            amounts = self.outputs.scores(sums * fitted.sums_and_scales(row)[1])[target]
            parts.append((starts, ends, _among_all_regressions(amounts, name)))
        base = self._scores([fitted.biases[None] for fitted in self.views.values()])[target][0]
        starts, ends, amounts = map(np.concatenate, zip(*parts, strict=True))
        return Attribution(starts, ends, self._with_trends(amounts, target), base)

    def indicators(self, target: str) -> Indicators:
        top_features = {part: by_target[target] for part, by_target in self.top_features.items()}
        amounts = [
            _among_all_regressions(one["amounts"], part) for part, one in top_features.items()
        ]
        names = [name for one in top_features.values() for name in one["names"]]
        return Indicators(names, self._with_trends(np.vstack(amounts), target))

    def state(self) -> State:
        views = {name: fitted.state() for name, fitted in self.views.items()}
        targets = {"outputs": self.outputs.classes, "ordered": self.ordered}
        return {**targets, "views": views, "top_features": self.top_features}

    def restore(self, state: State) -> None:
        self.outputs, self.ordered = Outputs(state["outputs"]), state["ordered"]
        self.top_features = state["top_features"]
        self.views = {name: FittedView.restore(**state["views"][name]) for name in PARTS}


def _is_ordered(target: Target) -> bool:
    """Three or more classes named by numbers, such as 18-24 and 25-34, which sort as numbers."""
    return len(target.classes) > 2 and all(name[:1].isdecimal() for name in target.classes)


def _among_all_regressions(amounts: NDArray, part: str) -> NDArray:
    """Pad the last axis, which has one part's regressions, with zeros for those of the others."""
    counts, place = [len(one.regressions) for one in PARTS.values()], list(PARTS).index(part)
    return np.pad(amounts, [(0, 0), (0, 0), (sum(counts[:place]), sum(counts[place + 1 :]))])
