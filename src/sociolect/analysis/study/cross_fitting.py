"""Models trained on the labels, none of which predicts an author whom it saw.

Every author, labelled or not, belongs to one fold, and is predicted by the model that was trained
without that fold. So the labelled authors' errors are those of all the others.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.progress import track
from sociolect.corpus import Corpus, Target
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.languages import FEWEST_FOR_A_LANGUAGE, is_learnable, route
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.profiler.predictions import Models
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.training import train
from sociolect.stats.folds import assign_folds

FOLDS = 5


def folds_for_all(
    targets: Sequence[Target], labelled: Integers, groups: Integers, seed: int
) -> Integers:
    """A fold for every author. Groups are numbered from 0, and stay whole."""
    of_groups = np.random.default_rng(seed).integers(FOLDS, size=groups.max() + 1)
    own = [target.take(labelled) for target in targets]
    of_groups[groups[labelled]] = assign_folds(own, groups[labelled], FOLDS, seed)
    return of_groups[groups]


def fold_models(
    corpus: Corpus, groups: Integers, folds: Integers, recipe: Recipe
) -> Sequence[Models]:
    """For each fold, a model of each language in which the other folds can teach something."""
    spoken = [one for one, size in zip(corpus.languages, corpus.sizes, strict=True) if size]
    languages = [one for one in dict.fromkeys(spoken) if spoken.count(one) >= FEWEST_FOR_A_LANGUAGE]
    models: list[dict[str | None, MonolingualModel]] = [{} for _ in range(FOLDS)]
    for language, rows in route(corpus, languages).items():
        dataset = Dataset.of(corpus.take(rows), groups[rows], recipe.seed)
        # With no style counts, no text is judged unfamiliar: the labels correct any estimate.
        dataset = replace(dataset, style_counts=None)
        for fold in track(range(FOLDS), "Cross-fitting"):
            others = dataset.take(folds[rows] != fold)
            if any(map(is_learnable, others.targets)) and len(np.unique(others.groups)) > 1:
                models[fold][language] = train(
                    others, recipe, language, assess=False, names_features=False
                )
    return models
