"""From a target's held-out scores to its calibration, and to honest measures of both."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Integers, Mask
from sociolect._base.parallel import thread_map
from sociolect.corpus import Target
from sociolect.methods.base import Method
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.fitted_target import FittedTarget, blank_predictions, calibrate, record
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.stats.calibration.blending import Columns
from sociolect.stats.calibration.calibrators import HeldOutScores
from sociolect.stats.evidence.held_out import HeldOutLikelihoods
from sociolect.stats.folds import assign_folds
from sociolect.stats.intervals import Bootstrap
from sociolect.stats.lengths import by_length
from sociolect.stats.measures import TargetPredictions, beats_baseline, measure
from sociolect.stats.prevalence import Reference

INNER_FOLDS = 5
# Authors × classes that one calibration uses; more would add time and no precision.
_MOST_CALIBRATION_CELLS = 60_000


class Calibrator:
    """One target's held-out scores, for authors and excerpts."""

    def __init__(
        self,
        target: Target,
        scores: NDArray,
        dataset: Dataset,
        allowed: Mask,
        method: Method,
    ) -> None:
        self.target, self.groups = target, dataset.groups
        self.truth = target.take(dataset.owners)
        usable = allowed & target.known & np.isfinite(scores[: len(dataset)]).all(axis=(1, 2))
        most = max(2000, _MOST_CALIBRATION_CELLS // max(scores.shape[1], 10))
        candidates = np.flatnonzero(usable)
        usable[np.random.default_rng(0).permutation(candidates)[most:]] = False
        self.rows = np.flatnonzero(usable[dataset.owners])
        self.owners = dataset.owners[self.rows]
        self.sources = method.source_columns(target.name)
        columns = Columns(method.usual_weights(target), list(self.sources.values()))
        texts = scores[self.rows], dataset.sizes[self.rows], target.values[self.owners]
        self.examples = HeldOutScores(*texts, self.owners, columns)
        self.of_authors = scores[: len(dataset)][usable]
        self.usual_size = float(np.quantile(dataset.sizes[: len(dataset)][target.known], 0.75))

    def fitted(self) -> FittedTarget:
        target = self.target
        calibration = calibrate(target, self.groups, self.examples, self.usual_size)
        parts = {
            name: calibration.blend.part_of(columns, self.of_authors, self.usual_size)
            for name, columns in self.sources.items()
            if len(self.of_authors)
        }
        authors = int(target.known.sum())
        return FittedTarget(target.name, target.classes, authors, calibration, sources=parts)

    def cross_fitted(self, folds: Integers, seed: int) -> TargetPredictions:
        """For authors and excerpts, each from a calibration fitted without the author's fold."""
        if len(np.unique(folds[self.owners])) < INNER_FOLDS:
            authors = np.unique(self.owners)
            folds = np.full(len(folds), -1)
            if len(authors):
                own = [self.target.take(authors)]
                folds[authors] = assign_folds(own, self.groups[authors], INNER_FOLDS, seed)
        answers = blank_predictions(self.truth)

        def answer(fold: int) -> None:
            outside, trained = folds[self.owners] == fold, self.target.take(folds != fold)
            if trained.known.any():
                groups, examples = self.groups[folds != fold], self.examples.take(~outside)
                calibration = calibrate(trained, groups, examples, self.usual_size)
                scores, sizes, *_ = self.examples.take(outside)
                estimates = calibration.estimate(scores, sizes, np.zeros(len(sizes), np.bool_))
                record(answers, self.rows[outside], estimates, calibration)

        list(thread_map(answer, np.unique(folds[self.owners]).tolist()))
        return answers


def assessed(
    model: MonolingualModel,
    held_out: list[TargetPredictions],
    dataset: Dataset,
    folds: Integers,
    seed: int,
) -> MonolingualModel:
    """The model with the measures of these predictions for the dataset's rows."""
    _choose_together(model, held_out)
    whole = [one.take(np.arange(len(dataset))) for one in held_out]
    bootstrap, targets = Bootstrap(dataset.groups, seed), {}
    for texts, authors in zip(held_out, whole, strict=True):
        targets[texts.truth.name] = replace(
            model.targets[texts.truth.name],
            beats_baseline=bool(beats_baseline(authors, bootstrap)),
            by_length=by_length(texts, dataset.sizes, dataset.groups[dataset.owners], seed),
            reference=Reference.of(authors, dataset.sizes[: len(dataset)]),
            held_out=HeldOutLikelihoods.of(texts, dataset.sizes, dataset.owners, dataset.groups),
        )
    return replace(model, targets=targets, measures=measure(whole, bootstrap, folds=folds))


def _choose_together(model: MonolingualModel, held_out: list[TargetPredictions]) -> None:
    classes = [one for one in held_out if not one.truth.is_numeric]
    if model.ruled_out:
        complete = ~np.isnan([one.estimates[:, 0] for one in classes]).any(axis=0)
        chosen = model.choose({one.truth.name: one.estimates[complete] for one in classes})
        for one in classes:
            one.chosen[complete] = chosen[one.truth.name]
