"""Score methods on authors that they were not trained on."""

from dataclasses import dataclass
from operator import is_
from typing import Any

import numpy as np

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
from sociolect.profiler.languages import training_routes, with_enough_groups
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sources import without_overlap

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
    protocol = _name(plan, test, groups, len(np.unique(linked.groups)) < len(corpus))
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
            f"({listing(language or 'no stated language' for language in routes)}). Check the "
            "languages."
        )
    # Where each value is a single group, cross-validation is the very same test.
    if all(map(is_, result.matched_trials, result.trials)):
        result.matched_trials.clear()
    result.notes.extend(notes_on_scores(result, slices))
    return result


def _name(plan: Protocol, test: Corpus | None, groups: int, has_links: bool) -> str:
    if test is not None:
        return f"test on {test.name}"
    if plan.by is not None:
        return f"leave one {plan.by} out"
    if splits.fold_count(folds := plan.folds or DEFAULT_FOLDS) < groups:
        return f"{folds}-fold cross-validation"
    return "leave one group out" if has_links else "leave-one-out"
