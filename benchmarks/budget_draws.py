"""Draws of a labelled sample from a real corpus, each with its cross-fitted predictions.

The product's own functions draw, fold, train and predict. Two things make thousands of trainings
affordable: raw features are extracted once for the whole corpus (so excerpts do not follow the
seed), and the habits of a text are measured once.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import polars as pl
from harness import data

import sociolect
from sociolect.analysis.study.cross_fitting import fold_models, folds_for_all
from sociolect.analysis.study.predicting import Predictor, predict_all
from sociolect.corpus import Target
from sociolect.links.groups import link_authors
from sociolect.methods.stack.habits_member import HabitsMember
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.profiler.recipe import Recipe
from sociolect.stats.prediction_powered.estimator import Sampling
from sociolect.stats.prediction_powered.planning import draw

# For each corpus, the labels that are learned, and other columns.
CORPORA = {
    "pan17/en": (["gender"], ["variety"]),
    "studies/worry.csv": (["gender", "age"], ["worry"]),
    "studies/chat.csv": (["gender", "extroverted"], ["age"]),
    "studies/learners.csv": (["l1"], ["gender"]),
}
# A weighted sample takes half of its authors from this part of the corpus, the longest texts.
OVERSAMPLED = 0.2


class Draw(NamedTuple):
    """One sample, seen two ways.

    For `shares`, the corpus is the population, and `sampling` its labelled authors. For `regress`,
    it is the wider population, from which a corpus as large is drawn with replacement: `resampled`
    has those authors, and `resampling` the labelled among them, who are all in `sampling`.
    """

    sampling: Sampling
    resampled: np.ndarray
    resampling: Sampling
    predictions: dict[str, np.ndarray]


@dataclass
class Pool:
    """The authors of a corpus who have text and every label."""

    name: str
    sources: tuple = ()

    def __post_init__(self) -> None:
        learned, others = CORPORA[self.name]
        corpus = sociolect.read_corpus(data(self.name), targets=[*learned, *others])
        is_whole = np.all([corpus.sizes > 0, *(t.known for t in corpus.targets.values())], axis=0)
        corpus = corpus.take(is_whole)
        self.columns = corpus.targets | {"length": Target("length", (), 1.0 * corpus.sizes)}
        self.corpus = corpus.with_targets(corpus.targets[name] for name in learned)
        self.strata = 1 * (corpus.sizes > np.quantile(corpus.sizes, 1 - OVERSAMPLED))

    def draws(
        self, count: int, labels: int, is_weighted: bool, folder: Path, trained: int
    ) -> Iterator[Draw]:
        """The first `trained` draws have predictions, as do any that the folder holds already."""
        strata = self.strata * is_weighted
        counts = np.full(2, labels // 2) if is_weighted else np.array([labels])
        for seed in range(count):
            generator = np.random.default_rng([seed, labels, is_weighted])
            resampled = generator.integers(len(strata), size=len(strata))
            own = np.sort(draw(strata[resampled], counts, resampled[:0], generator.integers(2**32)))
            rows = np.sort(draw(strata, counts, np.unique(resampled[own]), seed))
            parts = Path(self.name).stem, labels, is_weighted, len(self.sources), seed
            path = folder / f"{'-'.join(map(str, parts))}.npz"
            if seed < trained and not path.exists():
                np.savez(path, **self.cross_fitted(rows, seed))
            sampling, resampling = _sampling(strata, rows), _sampling(strata[resampled], own)
            yield Draw(
                sampling, resampled, resampling, dict(np.load(path)) if path.exists() else {}
            )

    def cross_fitted(self, rows: np.ndarray, seed: int) -> dict[str, np.ndarray]:
        labelled, groups = self.corpus.take(rows), np.arange(len(self.corpus))
        linked = link_authors(labelled, groups[rows]).groups
        groups[rows] = rows[np.unique(linked, return_index=True)[1]][linked]
        groups = np.unique(groups, return_inverse=True)[1]
        folds = folds_for_all(list(self.corpus.targets.values()), rows, groups, seed)
        classes = {name: target.classes for name, target in self.corpus.targets.items()}
        with self._economies():
            models = fold_models(labelled, groups[rows], folds[rows], self._recipe(seed))
            predictor = Predictor(models, pl.Series(self.corpus.authors), folds, classes)
            return predict_all(predictor, [self.corpus]).columns

    def _recipe(self, seed: int) -> Recipe:
        return Recipe.of("stack", None, seed, "cpu", self.sources)

    @cached_property
    def _dataset(self) -> Dataset:
        return Dataset.of(self.corpus, np.arange(len(self.corpus)), 0)

    @cached_property
    def _habits(self) -> dict:
        return {}

    @contextmanager
    def _economies(self) -> Iterator[None]:
        whole, measure, habits = self._dataset, HabitsMember._rows, self._habits

        def part(corpus: sociolect.Corpus) -> Dataset:
            return whole.take(np.searchsorted(self.corpus.authors, corpus.authors))

        def score(model: MonolingualModel, corpus: sociolect.Corpus):
            features = part(corpus).features(model.method, excerpts=False)
            return model.score_features(features, corpus.sizes, None)

        def habit_rows(member: HabitsMember, features: dict) -> np.ndarray:
            known, texts = habits.setdefault(len(member.dictionary.columns), {}), features["habits"]
            if new := [text for text in texts if text not in known]:
                known.update(zip(new, measure(member, {"habits": new}), strict=True))
            return np.array([known[text] for text in texts])

        with ExitStack() as stack:
            for owner, name, stand_in in [
                (Dataset, "of", lambda corpus, groups, _: replace(part(corpus), groups=groups)),
                (MonolingualModel, "score", score),
                (HabitsMember, "_rows", habit_rows),
            ]:
                stack.enter_context(patch.object(owner, name, stand_in))
            yield


def _sampling(strata: np.ndarray, rows: np.ndarray) -> Sampling:
    weights = np.bincount(strata) / np.bincount(strata[rows])
    return Sampling(rows, weights[strata[rows]], np.arange(len(strata)))
