"""Score methods on authors that they were not trained on."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sociolect import methods as method_table
from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.evaluation import splits
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.evaluation.runs import Run
from sociolect.cluster.connection import mapper
from sociolect.io import read_corpus
from sociolect.links.groups import AUTO, author_groups
from sociolect.methods.settings import field_name, setting_names
from sociolect.profiler.languages import training_routes, with_enough_groups
from sociolect.profiler.recipe import Recipe

DEFAULT_FOLDS = 10


def evaluate(
    corpus: Any,
    methods: Sequence[str] | str = (method_table.DEFAULT,),
    folds: int | str | None = None,
    *,
    test: Any = None,
    by: str | None = None,
    group: str | None = AUTO,
    settings: Mapping[str, Any] | None = None,
    slices: Sequence[str] | str = (),
    adapt: bool = False,
    seed: int = 0,
    device: str = "auto",
    cluster: Any = None,
) -> Evaluation:
    """Compare methods on the same splits. All that is learned is learned inside each split.

    Args:
        folds: A number of stratified folds (10 by default), or "loo" to leave out one at a time.
        test: Test on this corpus instead.
        by: Instead, leave out each value of this column, such as "genre", in turn.
        group: As for `Profiler`.
        settings: Each goes to the methods that have it; `liwc.selector` goes to one.
        slices: Also score each value of these columns.
        adapt: Adapt to each test corpus or left-out genre; see `Profiler.adapted`.
        cluster: A Dask scheduler's address, "local" or a client, to spread the folds over.
    """
    if sum(choice is not None for choice in (folds, test, by)) > 1:
        raise SociolectError(
            f"Give only one of {option('folds')}, {option('test')} and {option('by')}."
        )
    if adapt and test is None and by is None:
        raise SociolectError(
            f"{option('adapt', True)} is for another population. Use it with {option('test')} or "
            f"{option('by')}."
        )
    folds = DEFAULT_FOLDS if folds is None else folds
    splits.fold_count(folds)
    recipes = _recipes(_as_list(methods), settings or {}, seed, device)
    corpus = read_corpus(corpus)
    routes = training_routes(corpus)
    outsides = [] if by is None else list(splits.left_out_parts(corpus, by))
    if test is not None:
        outsides = [splits.test_corpus(corpus, read_corpus(test), group)]
    tested = outsides[0].corpus if test is not None else corpus
    subgroups = {
        name: dict(zip(tested.authors, tested.column(name), strict=True))
        for name in _as_list(slices)
    }
    linked = author_groups(corpus, group)
    routes = with_enough_groups(routes, linked.groups, 2 if outsides else 3)
    groups = max(len(np.unique(linked.groups[rows])) for rows in routes.values())
    for recipe in recipes:
        trainings = len(outsides) or min(splits.fold_count(folds), groups)
        recipe.announce(int(corpus.sizes.sum()), len(corpus.targets), trainings)
    protocol = f"leave one {by} out" if by else f"{folds}-fold cross-validation"
    if by is None and splits.fold_count(folds) >= groups:
        alone = len(np.unique(linked.groups)) == len(corpus)
        protocol = "leave-one-out" if alone else "leave one group out"
    protocol = protocol if test is None else f"test on {tested.name}"
    result = Evaluation(
        corpus, tested, protocol, recipes, group, adapt, subgroups, [*linked.reasons]
    )
    with mapper(cluster) as spread:
        run = Run(corpus, recipes, folds, group, adapt, seed, spread, result)
        for language, rows in routes.items():
            run.language(language, rows, linked.groups[rows], outsides, list(routes))
    if not result.trials:
        raise SociolectError(
            " ".join(result.notes)
            or f"No tested author has text in a language that the others could train "
            f"({listing(language or 'not stated' for language in routes)}). Check the languages."
        )
    if untested := len(set(tested.authors).difference(*(one.authors for one in result.trials))):
        result.notes.append(
            f"{counted(untested, 'author')} not tested: no text, label or model of the language."
        )
    return result


def _as_list(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _recipes(names: list[str], settings: Mapping[str, Any], seed: int, device: str) -> list[Recipe]:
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
    return [Recipe.of(name, own[name], seed, device) for name in names]


def _having(names: list[str], setting: str) -> Iterator[str]:
    return (n for n in names if setting in setting_names(method_table.method_class(n).Settings))
