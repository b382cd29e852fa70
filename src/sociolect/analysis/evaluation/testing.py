"""Training on some authors and predicting others, as a whole and in slices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import track
from sociolect._base.wording import option
from sociolect.analysis.evaluation.splits import Split
from sociolect.analysis.evaluation.trials import SliceKey, Trial
from sociolect.cluster.connection import Spread
from sociolect.corpus import Corpus, Target
from sociolect.corpus.covariate import split_by
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.fitted_target import calibrate, record
from sociolect.profiler.languages import FEWEST_AUTHORS, is_learnable
from sociolect.profiler.predictions import Predictions
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.training import train
from sociolect.stats.calibration.calibrators import HeldOutScores
from sociolect.stats.measures import TargetPredictions

_Searches = list[dict[str, Any]]


@dataclass(frozen=True)
class Tested:
    """The authors to predict.

    Attributes:
        slices: The positions of the authors who have each value of a column.
        parts: For a slice that holds just some of an author's documents, those documents. They are
            predicted anew, by the model that predicts the whole author.
    """

    authors: list[str]
    dataset: Dataset
    slices: dict[SliceKey, Integers]
    parts: dict[SliceKey, Dataset]

    @classmethod
    def of(cls, corpus: Corpus, dataset: Dataset, columns: Sequence[str], seed: int) -> "Tested":
        slices, parts = {}, {}
        for column in columns:
            for value, part in split_by(corpus, column, missing="(empty)").items():
                rows = slices[column, value] = corpus.positions(part.authors)
                if part.sizes.sum() < corpus.sizes[rows].sum():
                    parts[column, value] = Dataset.of(part, dataset.groups[rows], seed)
        return cls(corpus.authors, dataset, slices, parts)

    def trial(
        self,
        name: str,
        source: Dataset,
        splits: Sequence[Split],
        recipe: Recipe,
        language: str | None,
        spread: Spread,
        adapt: bool = False,
    ) -> Trial:
        """Train on each split's authors of `source`, and predict its share of the tested ones."""
        datasets = self.dataset, *self.parts.values()
        # Here, so that the workers of a cluster do not each repeat it. Each fold has its own mask.
        if recipe.sources and not recipe.mask_topics:
            for dataset in source, *datasets:
                dataset.features(recipe.method(recipe.grid[0], language))
        authors = [self.authors, *([self.authors[n] for n in self.slices[k]] for k in self.parts)]
        trials = [
            Trial(
                *(language, name, recipe.name, ids, one.groups, np.zeros_like(one.groups)),
                *(one.owners, one.sizes, _blank_rows(one)),
            )
            for ids, one in zip(authors, datasets, strict=True)
        ]
        whole = trials[0]
        found = spread(partial(_predict_split, recipe, language, adapt), (source, self), splits)
        if source is self.dataset:  # Test sets have a progress bar of their own.
            found = iter(track(found, f"Evaluating {recipe.name}", len(splits)))
        for number, (predicted, search) in enumerate(found):
            training, test = splits[number]
            for trial, rows, part in zip(trials, self.rows(test), predicted, strict=True):
                trial.predictions.paste(np.flatnonzero(np.isin(trial.owners, rows)), part)
                trial.folds[rows] = number
            fold = {"fold": number + 1} if len(splits) > 1 else {}
            whole.searches.extend(fold | row for row in search)
            whole.training_sizes.append((len(training), int(source.sizes[training].sum())))
        parts = dict(zip(self.parts, trials[1:], strict=True))
        slices = {key: parts.get(key) or whole.take(rows) for key, rows in self.slices.items()}
        return replace(whole, slices=slices)

    def rows(self, authors: Integers) -> list[Integers]:
        """Where some authors are in the dataset, and then in each of the parts."""
        return [authors, *(np.flatnonzero(np.isin(self.slices[k], authors)) for k in self.parts)]


def _predict_split(
    recipe: Recipe, language: str | None, adapt: bool, shared: tuple[Dataset, Tested], split: Split
) -> tuple[list[Predictions], _Searches]:
    (source, tested), (training, test) = shared, split
    datasets = map(Dataset.take, [tested.dataset, *tested.parts.values()], tested.rows(test))
    return train_and_predict(source.take(training), list(datasets), recipe, language, adapt)


def _blank_rows(tested: Dataset) -> Predictions:
    return Predictions.blank([target.take(tested.owners) for target in tested.targets])


def train_and_predict(
    training: Dataset,
    tested: Sequence[Dataset],
    recipe: Recipe,
    language: str | None,
    adapt: bool = False,
) -> tuple[list[Predictions], _Searches]:
    """Predictions for every row of each dataset, and the settings tried on the way.

    With `adapt`, the model adapts to the first dataset.
    """
    if len(training) < FEWEST_AUTHORS:
        raise SociolectError(
            f"A split leaves {len(training)} authors to train on, and {FEWEST_AUTHORS} are "
            "needed. Give more authors, use more folds, or keep fewer together with "
            f"{option('group', 'none')}."
        )
    found, search = list(map(_blank_rows, tested)), []
    if any(map(is_learnable, training.targets)):
        model = answering = train(training, recipe, language, assess=False, names_features=False)
        search = model.search
        for dataset, predictions in zip(tested, found, strict=True):
            if len(dataset):
                one = dataset.masked(model.mask)
                raw = model.score_features(one.features(model.method), one.sizes, one.style_counts)
                if adapt and dataset is tested[0]:
                    answering = model.adapted(raw, len(one))
                predictions.enter(np.arange(len(one.owners)), answering, raw)
    for target in training.targets:
        if target.known.any() and not is_learnable(target):
            for predictions in found:
                _enter_guess(predictions.targets[target.name], target, training.groups)
    return found, search


def _enter_guess(predictions: TargetPredictions, target: Target, groups: NDArray) -> None:
    """Where nothing can be learned, the constant answer counts: skipping would flatter a method."""
    nothing = np.zeros(0, np.int64)
    examples = HeldOutScores(
        np.zeros((0, len(target.classes) or 1, 1)), nothing, np.zeros(0), nothing
    )
    calibration = calibrate(target, groups, examples, 1.0)
    rows = np.arange(len(predictions.estimates))
    columns = [predictions.truth.classes.index(label) for label in target.classes] or None
    record(predictions, rows, np.tile(calibration.guess(), (len(rows), 1)), calibration, columns)
