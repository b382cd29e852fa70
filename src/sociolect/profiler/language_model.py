"""The fitted model of one language."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect.corpus import Corpus, Target
from sociolect.features.familiarity import Familiarity, style_profiles
from sociolect.methods.base import Authors, Features, Method, Scores
from sociolect.parallel import slices_by_size, thread_count, thread_map
from sociolect.profiler.fitted_target import FittedTarget, blank_answers, record
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sample import authors_of, extract
from sociolect.stats.measures import Measure

# Characters that one thread scores at a time.
_BATCH_SIZE = 1 << 20


class Reading(NamedTuple):
    """What a model makes of some texts, before calibration."""

    scores: Scores
    sizes: NDArray[np.int64]
    unfamiliar: NDArray[np.bool_]

    @classmethod
    def join(cls, parts: list["Reading"]) -> "Reading":
        scores = {name: np.concatenate([p.scores[name] for p in parts]) for name in parts[0].scores}
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(scores, sizes, np.concatenate([part.unfamiliar for part in parts]))


@dataclass(frozen=True)
class LanguageModel:
    method: Method
    targets: dict[str, FittedTarget]
    familiarity: Familiarity | None
    authors: int
    characters: int
    measures: list[Measure]  # on held-out authors
    search: list[dict[str, Any]]  # the settings tried, if there was a grid

    def read(self, corpus: Corpus) -> Reading:
        """Score authors who have text, batch by batch on all cores."""

        def read_batch(rows: slice) -> Reading:
            batch = corpus.take(np.arange(rows.start, rows.stop))
            authors = authors_of(batch)
            profiles = style_profiles(authors.texts) if authors.rates is None else None
            return self.read_features(extract(self.method, authors), batch.sizes, profiles)

        limit = np.clip(corpus.sizes.sum() / thread_count(), _BATCH_SIZE / 8, _BATCH_SIZE)
        return Reading.join(list(thread_map(read_batch, slices_by_size(corpus.sizes, limit))))

    def read_features(
        self, features: Features, sizes: NDArray, profiles: NDArray | None
    ) -> Reading:
        unfamiliar = np.zeros(len(sizes), np.bool_)
        if self.familiarity is not None and profiles is not None:
            unfamiliar = self.familiarity.unfamiliar(profiles, sizes)
        return Reading(self.method.score(features), sizes, unfamiliar)

    def estimate(self, reading: Reading) -> dict[str, NDArray[np.float64]]:
        """For each target, probabilities of its classes, or the estimate and its interval."""
        return {
            name: target.calibration.estimate(
                reading.scores[name], reading.sizes, reading.unfamiliar
            )
            for name, target in self.targets.items()
        }

    def adapted(self, reading: Reading, authors: int | None = None) -> "LanguageModel":
        """The model that finds the training class shares and means among the first authors read."""
        targets = {}
        for name, target in self.targets.items():
            scores, sizes = reading.scores[name][:authors], reading.sizes[:authors]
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
    def restore(cls, state: dict[str, Any], name: str, seed: int, device: str) -> "LanguageModel":
        stored = {k: tuple(v) if isinstance(v, list) else v for k, v in state["settings"].items()}
        recipe = Recipe.of(name, stored, seed, device)
        method = recipe.method(recipe.grid[0], state["language"])
        method.restore(state["method"])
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
            reading = self.read_features(features, sizes, style_profiles(texts))
            for name, estimates in self.estimate(reading).items():
                answers = blank_answers(Target(name, self.targets[name].classes, np.zeros(1)))
                record(answers, np.arange(1), estimates, self.targets[name].calibration)
