"""A second pass over a corpus: a prediction of the labels for everyone."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect.cluster.batches import Batches, map_batches
from sociolect.corpus import Corpus
from sociolect.corpus.author_rows import rows_among
from sociolect.profiler.languages import route
from sociolect.profiler.predictions import Models
from sociolect.stats.prediction_powered.estimator import Sampling

# In standard errors. A false alarm, once in a hundred times, only puts the model aside.
_REUSE_SIGNIFICANCE = 2.33


class Predictor(NamedTuple):
    """Author `authors[i]` is predicted by `models[folds[i]]`. A ready model is the only fold."""

    models: Sequence[Models]
    authors: pl.Series
    folds: Integers
    classes: Mapping[str, tuple[str, ...]]


class Predicted(NamedTuple):
    """NaN stands where no model answers.

    Attributes:
        columns: For each target, the probabilities of its classes, or the number.
        margins: How far each author's raw scores lie from undecided.
    """

    rows: Integers
    columns: dict[str, Floats32]
    margins: Floats32

    @classmethod
    def blank(cls, rows: Integers, classes: Mapping[str, tuple[str, ...]]) -> "Predicted":
        def unknown(*shape: int) -> Floats32:
            return np.full((len(rows), *shape), np.nan, np.float32)

        return cls(rows, {name: unknown(len(own) or 1) for name, own in classes.items()}, unknown())


def predict_batch(predictor: Predictor, batch: Corpus) -> Predicted:
    found = Predicted.blank(rows_among(predictor.authors, batch.authors), predictor.classes)
    folds = predictor.folds[found.rows]
    for fold, models in enumerate(predictor.models):
        for language, speakers in route(batch, models).items():
            model, rows = models[language], speakers[folds[speakers] == fold]
            if not len(rows):
                continue
            raw = model.score(batch.take(rows))
            found.margins[rows] = np.mean(list(map(_margins, raw.scores.values())), axis=0)
            # Labels can correct any estimate, so those of unfamiliar text are not flattened.
            estimates = model.estimate(raw._replace(unfamiliar=np.zeros(len(rows), np.bool_)))
            for name in estimates.keys() & predictor.classes.keys():
                own, classes = model.targets[name].classes, predictor.classes[name]
                found.columns[name][rows] = in_classes(estimates[name], own, classes)
    return found


def predict_all(predictor: Predictor, batches: Batches) -> Predicted:
    everyone = Predicted.blank(np.arange(len(predictor.authors)), predictor.classes)
    for part in map_batches(partial(predict_batch, predictor), batches, "Predicting"):
        everyone.margins[part.rows] = part.margins
        for name, columns in part.columns.items():
            everyone.columns[name][part.rows] = columns
    return everyone


def in_classes(columns: NDArray, own: tuple[str, ...], classes: tuple[str, ...]) -> Floats:
    """From a column for each of a model's own classes to one for each of some others."""
    return columns @ np.equal.outer(own, classes) if own else columns[..., :1]


def _margins(scores: NDArray) -> Floats:
    pooled = scores.mean(axis=2)
    return np.abs(pooled[:, 0]) if pooled.shape[1] == 1 else np.ptp(pooled, axis=1) / 2


def were_trained_on(margins: Floats32, sampling: Sampling) -> bool:
    """Whether a model is surer of the labelled authors than of a random part of the corpus.

    A model fits its training authors too well, which makes their errors look small. The same
    overfitting gives them wider margins, so it shows without any record of who they were.
    """
    answered = np.flatnonzero(~np.isnan(margins))
    own, margins = sampling.take(answered), margins[answered].astype(np.float64)
    if not len(own.labelled):
        return False
    weights = own.weights / own.weights.sum()
    variance = margins.var() * (np.square(weights).sum() - 1 / len(margins))
    excess = weights @ margins[own.labelled] - margins.mean()
    return bool(variance > 1e-18 and excess > _REUSE_SIGNIFICANCE * np.sqrt(variance))
