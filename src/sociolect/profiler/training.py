"""Training the model of each language: search, fit, calibrate, and assess."""

from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.blas import one_blas_thread
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_map
from sociolect._base.progress import track
from sociolect._base.wording import option
from sociolect.corpus import Corpus, Target
from sociolect.familiarity.detector import Familiarity
from sociolect.familiarity.drift import WordUse
from sociolect.methods.base import Training
from sociolect.profiler.calibrating import INNER_FOLDS, Calibrator, assessed
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.languages import Routes, is_learnable, with_enough_groups
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.profiler.recipe import Recipe
from sociolect.sources.sketch import AuthorSketch
from sociolect.stats.combinations import ruled_out
from sociolect.stats.folds import assign_folds
from sociolect.text.masking import TopicMask

Datasets = dict[str | None, Dataset]


def datasets_of(corpus: Corpus, routes: Routes, groups: Integers, seed: int) -> Datasets:
    """One for each of the `training_routes` in which authors can be held out."""
    usable = with_enough_groups(routes, groups, 2).items()
    return {one: Dataset.of(corpus.take(rows), groups[rows], seed) for one, rows in usable}


def train_languages(datasets: Datasets, recipe: Recipe, assess: bool) -> list[MonolingualModel]:
    """Each dataset is taken out, so that its features leave memory with it."""
    return [train(datasets.pop(one), recipe, one, assess) for one in track([*datasets], "Training")]


def train(
    dataset: Dataset,
    recipe: Recipe,
    language: str | None,
    assess: bool,
    names_features: bool = True,
) -> MonolingualModel:
    """A model of the targets that can be learned from this dataset."""
    targets = [t.without_empty_classes() for t in dataset.targets if is_learnable(t)]
    if len(np.unique(dataset.groups)) < 2:
        raise SociolectError(
            "The authors to train on are all one group, so none can be held out to calibrate the "
            f"model. Give more groups, or use {option('group', 'none')}."
        )
    labelled = np.any([target.known for target in targets], axis=0)
    sketch = AuthorSketch.of(compress(dataset.texts, labelled)) if assess else None
    mask = TopicMask.learn(dataset.texts) if recipe.mask_topics else None
    dataset = dataset.masked(mask)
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
    method.names_features = names_features
    scores = method.fit_and_hold_out(dataset.features(method), dataset.owners, training)
    # Authors who chose the settings flatter them, so they neither calibrate nor score the model.
    calibrators = [Calibrator(t, scores[t.name], dataset, ~chose_settings, method) for t in targets]
    familiarity = None
    if dataset.style_counts is not None:
        familiarity = Familiarity.fit(
            dataset.style_counts, dataset.sizes, dataset.owners, dataset.genres
        )
    with one_blas_thread():
        model = MonolingualModel(
            method,
            {one.name: one for one in thread_map(Calibrator.fitted, calibrators)},
            familiarity,
            WordUse.fit(training.texts, targets, dataset.groups)
            if assess and familiarity
            else None,
            list(ruled_out(targets, dataset.groups)),
            len(dataset),
            int(dataset.sizes[: len(dataset)].sum()),
            [],
            search,
            mask,
            sketch,
        )
        if not assess:
            return model
        held_out = [one.cross_fitted(folds, recipe.seed) for one in calibrators]
        return assessed(model, held_out, dataset, folds, recipe.seed)


def _standardised(target: Target) -> Target:
    """Methods get a number with mean 0 and deviation 1, be it a trait, a year or an income."""
    if not target.is_numeric:
        return target
    centred = target.values - np.nanmean(target.values)
    return replace(target, values=centred / np.nanstd(centred))
