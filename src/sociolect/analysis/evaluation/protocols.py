"""Score methods on authors that they were not trained on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import is_
from typing import Any

import numpy as np

from sociolect import methods as method_table
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.analysis.evaluation import splits
from sociolect.analysis.evaluation.notes import notes_on_scores
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.evaluation.runs import Run
from sociolect.cluster.connection import mapper
from sociolect.corpus import Corpus
from sociolect.corpus.columns import column_key
from sociolect.links.groups import author_groups
from sociolect.methods.settings import field_name, setting_names
from sociolect.profiler.languages import training_routes, with_enough_groups
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sources import sources_for, without_overlap
from sociolect.sources.opening import Use

DEFAULT_FOLDS = 10


@dataclass(frozen=True)
class Protocol:
    """How to split the authors, as `evaluate` is told. Mistakes show before any reading."""

    folds: int | str | None
    has_test: bool
    by: str | None
    group: str | None
    adapt: bool
    cluster: Any

    def __post_init__(self) -> None:
        others = f"{option('test')} or {option('by')}"
        if (self.folds is not None) + self.has_test + (self.by is not None) > 1:
            raise SociolectError(f"Give only one of {option('folds')}, {others}.")
        has_folds = not self.has_test and self.by is None
        if self.adapt and has_folds:
            raise SociolectError(
                f"{option('adapt', True)} is for another population. Use it with {others}."
            )
        if self.cluster is not None and not has_folds:
            raise SociolectError(
                f"{option('cluster')} spreads only folds. With {others}, leave it out."
            )
        splits.fold_count(DEFAULT_FOLDS if self.folds is None else self.folds)


def run_evaluation(
    corpus: Corpus, test: Corpus | None, recipes: list[Recipe], plan: Protocol, slices: list[str]
) -> Evaluation:
    folds, by, group, adapt = plan.folds or DEFAULT_FOLDS, plan.by, plan.group, plan.adapt
    routes = training_routes(corpus)
    linked = author_groups(corpus, group)
    test_sets = [] if by is None else list(splits.left_out_parts(corpus, by, linked.groups, group))
    if test is not None:
        test_sets = [splits.test_corpus(corpus, test, group)]
    tested = corpus if test is None else test
    # A model that has seen the left-out value of its only target is no comparison.
    is_matched = by is not None and set(map(column_key, corpus.targets)) != {column_key(by)}
    routes = with_enough_groups(routes, linked.groups, 2 if test_sets else 3)
    groups = max(len(np.unique(linked.groups[rows])) for rows in routes.values())
    checked = [without_overlap(one, corpus, *([] if test is None else [tested])) for one in recipes]
    recipes = [recipe for recipe, _ in checked]
    for recipe in recipes:
        trainings = len(test_sets) * (1 + is_matched * splits.MATCHED_FOLDS)
        trainings = trainings or min(splits.fold_count(folds), groups)
        recipe.announce(int(corpus.sizes.sum()), len(corpus.targets), trainings)
    protocol = f"leave one {by} out" if by else f"{folds}-fold cross-validation"
    if by is None and splits.fold_count(folds) >= groups:
        alone = len(np.unique(linked.groups)) == len(corpus)
        protocol = "leave-one-out" if alone else "leave one group out"
    protocol = protocol if test is None else f"test on {tested.name}"
    result = Evaluation(corpus, tested, protocol, recipes, group, adapt, by, [*linked.reasons])
    result.notes.extend(note for _, notes in checked for note in notes)
    with mapper(plan.cluster) as spread:
        run = Run(result, folds, slices, is_matched, spread)
        for language, rows in routes.items():
            run.language(language, rows, linked.groups[rows], test_sets, list(routes))
    if not result.trials:
        raise SociolectError(
            " ".join(result.notes)
            or f"No tested author has text in a language that the others could train "
            f"({listing(language or 'not stated' for language in routes)}). Check the languages."
        )
    # Where each value is a single group, cross-validation is the very same test.
    if all(map(is_, result.matched_trials, result.trials)):
        result.matched_trials.clear()
    result.notes.extend(notes_on_scores(result, slices))
    return result


def recipes_of(
    names: list[str], settings: Mapping[str, Any], seed: int, device: str, use: Use = None
) -> list[Recipe]:
    if not names:
        raise SociolectError(f"No method was given. Choose from: {listing(method_table.NAMES)}.")
    own: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in settings.items():
        method, _, setting = key.rpartition(".")
        if method and method not in names:
            raise SociolectError(
                f"The setting {key} is for {method}. Add {option('methods', method)}."
            )
        takers = [method] if method else list(_having(names, field_name(setting))) or names
        for name in takers:
            own[name][setting] = value
    # The device is for the methods that can use one. If there are none, a recipe refuses it.
    kinds = {name: method_table.method_class(name) for name in names}
    opened = sources_for(names, use, device)
    sources = {name: opened if kind.uses_sources else () for name, kind in kinds.items()}
    users = [n for n in names if kinds[n].uses_device_with(sources[n])] or names
    return [Recipe.of(n, own[n], seed, device if n in users else "auto", sources[n]) for n in names]


def _having(names: list[str], setting: str) -> Iterator[str]:
    return (n for n in names if setting in setting_names(method_table.method_class(n).Settings))
