"""The fitted model of one language."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.parallel import slices_by_size, thread_count, thread_map
from sociolect.corpus import Corpus, Target
from sociolect.familiarity.detector import Familiarity, count_style
from sociolect.methods.base import Authors, Features, Method, Scores
from sociolect.profiler.dataset import authors_of, extract
from sociolect.profiler.fitted_target import FittedTarget, blank_predictions, record
from sociolect.profiler.recipe import Recipe
from sociolect.stats.measures import Measure

# Characters that one thread scores at a time.
_BATCH_SIZE = 1 << 20


class RawScores(NamedTuple):
    """What a model makes of some texts, before calibration."""

    scores: Scores
    sizes: Integers
    unfamiliar: Mask

    @classmethod
    def join(cls, parts: list["RawScores"]) -> "RawScores":
        scores = {name: np.concatenate([p.scores[name] for p in parts]) for name in parts[0].scores}
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(scores, sizes, np.concatenate([part.unfamiliar for part in parts]))


@dataclass(frozen=True)
class MonolingualModel:
    method: Method
    targets: dict[str, FittedTarget]
    familiarity: Familiarity | None
    authors: int
    characters: int
    measures: list[Measure]  # on held-out authors
    search: list[dict[str, Any]]  # the settings tried, if there was a grid

    def score(self, corpus: Corpus) -> RawScores:
        """Score authors who have text, batch by batch on all cores."""

        def score_batch(rows: slice) -> RawScores:
            batch = corpus.take(np.arange(rows.start, rows.stop))
            authors = authors_of(batch)
            style_counts = count_style(authors.texts) if authors.rates is None else None
            return self.score_features(extract(self.method, authors), batch.sizes, style_counts)

        limit = np.clip(corpus.sizes.sum() / thread_count(), _BATCH_SIZE / 8, _BATCH_SIZE)
        return RawScores.join(list(thread_map(score_batch, slices_by_size(corpus.sizes, limit))))

    def score_features(
        self, features: Features, sizes: NDArray, style_counts: NDArray | None
    ) -> RawScores:
        unfamiliar = np.zeros(len(sizes), np.bool_)
        if self.familiarity is not None and style_counts is not None:
            unfamiliar = self.familiarity.unfamiliar(style_counts, sizes)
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
            targets[name] = replace(target, calibration=target.calibration.adapted(scores, sizes))
        return replace(self, targets=targets)

    def state(self) -> dict[str, Any]:
        return {
            "language": self.method.context.language,
            "settings": asdict(self.method.settings),
            "method": self.method.state(),
            "targets": [target.state() for target in self.targets.values()],
            "familiarity": self.familiarity and self.familiarity.state(),
            "authors": self.authors,
            "characters": self.characters,
            "measures": [one._asdict() for one in self.measures],
            "search": self.search,
        }

    @classmethod
    def restore(
        cls, state: dict[str, Any], name: str, seed: int, device: str
    ) -> "MonolingualModel":
        stored = {k: tuple(v) if isinstance(v, list) else v for k, v in state["settings"].items()}
        recipe = Recipe.of(name, stored, seed, device)
        method = recipe.method(recipe.grid[0], state["language"])
        method.restore({"top_features": state["method"].get("named"), **state["method"]})
        model = cls(
            method,
            {target["name"]: FittedTarget.restore(target) for target in state["targets"]},
            state["familiarity"] and Familiarity.restore(state["familiarity"]),
            state["authors"],
            state["characters"],
            [Measure(**one) for one in state["measures"]],
            state["search"],
        )
        with np.errstate(invalid="raise"):
            model._try_out()
        return model

    def _try_out(self) -> None:
        """Answer one text, so that parts which do not fit together fail on loading."""
        if self.familiarity is not None:
            texts = ["A line, to try it."]
            features, sizes = self.method.extract(Authors(texts)), np.array([len(texts[0])])
            raw = self.score_features(features, sizes, count_style(texts))
            for name, estimates in self.estimate(raw).items():
                answers = blank_predictions(Target(name, self.targets[name].classes, np.zeros(1)))
                record(answers, np.arange(1), estimates, self.targets[name].calibration)
