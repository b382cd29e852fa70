"""Training the model of one language: search, fit, calibrate, and assess."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from sociolect._base.arrays import Integers, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_map
from sociolect._base.wording import option
from sociolect.corpus import Target
from sociolect.familiarity.detector import Familiarity
from sociolect.methods.base import Training
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.fitted_target import (
    FittedTarget,
    HeldOut,
    blank_predictions,
    calibrate,
    record,
)
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.profiler.recipe import Recipe
from sociolect.stats.calibration.calibrators import HeldOutScores
from sociolect.stats.folds import assign_folds
from sociolect.stats.intervals import Bootstrap
from sociolect.stats.measures import TargetPredictions, beats_baseline, measure

INNER_FOLDS = 5
FEWEST_AUTHORS = 4
# Authors × classes that one calibration uses; more would add time and no precision.
_MOST_CALIBRATION_CELLS = 60_000


def is_learnable(target: Target) -> bool:
    known = target.values[target.known]
    return len(known) >= FEWEST_AUTHORS and bool(np.ptp(known) > 0)


def train(dataset: Dataset, recipe: Recipe, language: str | None, assess: bool) -> MonolingualModel:
    """A model of the targets that can be learned from this dataset."""
    targets = [_without_empty_classes(t) for t in dataset.targets if is_learnable(t)]
    if len(np.unique(dataset.groups)) < 2:
        raise SociolectError(
            "The authors to train on are all one group, so none can be held out to calibrate the "
            f"model. Give more groups, or use {option('group', 'none')}."
        )
    folds = assign_folds(targets, dataset.groups, INNER_FOLDS, recipe.seed)
    training = Training(
        list(map(_standardised, targets)), dataset.texts, dataset.groups, dataset.genres, folds
    )
    search: list[dict[str, Any]] = []
    settings, chose_settings = recipe.grid[0], np.zeros(len(dataset), np.bool_)
    if len(recipe.grid) > 1:
        chose_settings = folds == folds.max()
        settings, search = recipe.search(dataset, training, chose_settings, language)
    method = recipe.method(settings, language)
    scores = method.fit_and_hold_out(dataset.features(method), dataset.owners, training)
    # Authors who chose the settings flatter them, so they neither calibrate nor score the model.
    calibrators = [_Calibrator(t, scores[t.name], dataset, ~chose_settings) for t in targets]
    familiarity = None
    if dataset.style_counts is not None:
        familiarity = Familiarity.fit(
            dataset.style_counts, dataset.sizes, dataset.owners, dataset.genres
        )
    # The matrices are small, so BLAS's own threads would only wait on each other.
    with threadpool_limits(1, "blas"):
        fitted = {one.name: one for one in thread_map(_Calibrator.fitted, calibrators)}
        answers = [one.cross_fitted(folds, recipe.seed) for one in calibrators] if assess else []
        bootstrap = Bootstrap(dataset.groups, recipe.seed)
        measures = measure(answers, bootstrap)
        for one in answers:
            fitted[one.truth.name] = replace(
                fitted[one.truth.name],
                held_out=HeldOut.of(one, dataset.sizes, dataset.groups),
                beats_baseline=bool(beats_baseline(one, bootstrap)),
            )
    characters = int(dataset.sizes[: len(dataset)].sum())
    return MonolingualModel(method, fitted, familiarity, len(dataset), characters, measures, search)


def _standardised(target: Target) -> Target:
    """Methods get a number with mean 0 and deviation 1, be it a trait, a year or an income."""
    if not target.is_numeric:
        return target
    centred = target.values - np.nanmean(target.values)
    return replace(target, values=centred / np.nanstd(centred))


def _without_empty_classes(target: Target) -> Target:
    if target.is_numeric:
        return target
    present = np.unique(target.values[target.known])
    values = np.where(target.known, np.searchsorted(present, target.values), np.nan)
    return Target(target.name, tuple(target.classes[int(index)] for index in present), values)


class _Calibrator:
    """One target's held-out scores, for authors and excerpts."""

    def __init__(self, target: Target, scores: NDArray, dataset: Dataset, allowed: Mask) -> None:
        self.target, self.groups = target, dataset.groups
        usable = allowed & target.known & np.isfinite(scores[: len(dataset)]).all(axis=(1, 2))
        most = max(2000, _MOST_CALIBRATION_CELLS // max(scores.shape[1], 10))
        candidates = np.flatnonzero(usable)
        usable[np.random.default_rng(0).permutation(candidates)[most:]] = False
        self.rows = np.flatnonzero(usable[dataset.owners])
        self.owners = dataset.owners[self.rows]
        columns = scores[self.rows], dataset.sizes[self.rows], target.values[self.owners]
        self.examples = HeldOutScores(*columns, self.owners)
        self.usual_size = float(np.quantile(dataset.sizes[: len(dataset)][target.known], 0.75))

    def fitted(self) -> FittedTarget:
        target = self.target
        calibration = calibrate(target, self.groups, self.examples, self.usual_size)
        return FittedTarget(target.name, target.classes, int(target.known.sum()), calibration)

    def cross_fitted(self, folds: Integers, seed: int) -> TargetPredictions:
        """For whole authors, each from a calibration fitted without the author's fold."""
        if len(np.unique(folds[self.owners])) < INNER_FOLDS:
            authors = np.unique(self.owners)
            folds = np.full(len(folds), -1)
            if len(authors):
                own = [self.target.take(authors)]
                folds[authors] = assign_folds(own, self.groups[authors], INNER_FOLDS, seed)
        answers = blank_predictions(self.target)

        def answer(fold: int) -> None:
            outside, trained = folds[self.owners] == fold, self.target.take(folds != fold)
            if trained.known.any():
                groups, examples = self.groups[folds != fold], self.examples.take(~outside)
                calibration = calibrate(trained, groups, examples, self.usual_size)
                whole = outside & (self.rows == self.owners)
                scores, sizes, *_ = self.examples.take(whole)
                estimates = calibration.estimate(scores, sizes, np.zeros(len(sizes), np.bool_))
                record(answers, self.owners[whole], estimates, calibration)

        list(thread_map(answer, np.unique(folds[self.owners]).tolist()))
        return answers
