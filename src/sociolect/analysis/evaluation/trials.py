"""Training on some authors and predicting others."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus import Target
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.fitted_target import calibrate, record
from sociolect.profiler.languages import FEWEST_AUTHORS, is_learnable
from sociolect.profiler.predictions import Predictions
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.training import train
from sociolect.stats.calibration.calibrators import HeldOutScores
from sociolect.stats.measures import TargetPredictions


@dataclass(frozen=True)
class Trial:
    """One method's predictions for the tested authors, and after them for their excerpts."""

    language: str | None
    split: str
    method: str
    authors: list[str]
    groups: Integers
    folds: Integers
    owners: Integers
    sizes: Integers
    predictions: Predictions
    searches: list[dict[str, Any]] = field(default_factory=list)

    @property
    def key(self) -> dict[str, Any]:
        return {"language": self.language, "split": self.split, "method": self.method}

    @property
    def of_authors(self) -> list[TargetPredictions]:
        """For whole authors, a target at a time."""
        whole = np.arange(len(self.authors))
        return [one.take(whole) for one in self.predictions.targets.values()]


def blank_rows(tested: Dataset) -> Predictions:
    return Predictions.blank([target.take(tested.owners) for target in tested.targets])


def train_and_predict(
    training: Dataset, tested: Dataset, recipe: Recipe, language: str | None, adapt: bool = False
) -> tuple[Predictions, list[dict[str, Any]]]:
    """Predictions for every row of `tested`, and the settings tried on the way."""
    if len(training) < FEWEST_AUTHORS:
        raise SociolectError(
            f"A split leaves {len(training)} authors to train on, and {FEWEST_AUTHORS} are "
            "needed. Give more authors, use more folds, or keep fewer together with "
            f"{option('group', 'none')}."
        )
    predictions, search = blank_rows(tested), []
    rows = np.arange(len(tested.owners))
    if any(map(is_learnable, training.targets)):
        model = train(training, recipe, language, assess=False)
        tested = tested.masked(model.mask)
        raw = model.score_features(tested.features(model.method), tested.sizes, tested.style_counts)
        predictions.enter(rows, model.adapted(raw, len(tested)) if adapt else model, raw)
        search = model.search
    for target in training.targets:
        if target.known.any() and not is_learnable(target):
            _enter_guess(predictions.targets[target.name], target, training.groups)
    return predictions, search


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
