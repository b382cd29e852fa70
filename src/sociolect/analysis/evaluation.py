"""Score methods on authors that they were not trained on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sociolect import methods as method_table
from sociolect.analysis import splits
from sociolect.analysis.audit import overlap
from sociolect.analysis.cluster import mapper
from sociolect.analysis.results import Evaluation
from sociolect.analysis.trials import Trial, answer, blank_estimates
from sociolect.corpus import Corpus, read_corpus
from sociolect.corpus.columns import counted, listing
from sociolect.errors import SociolectError
from sociolect.methods.settings import field_name, setting_names
from sociolect.profiler.estimates import Estimates
from sociolect.profiler.groups import AUTO, author_groups, declared_groups, is_ungrouped
from sociolect.profiler.languages import route, training_routes
from sociolect.profiler.profiler import check_enough_to_adapt
from sociolect.profiler.recipe import Recipe
from sociolect.profiler.sample import Sample
from sociolect.profiler.training import FEWEST_AUTHORS
from sociolect.progress import track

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
        raise SociolectError("Give only one of --folds, --test and --by.")
    if adapt and test is None and by is None:
        raise SociolectError("--adapt is for another population. Use it with --test or --by.")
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
    for recipe in recipes:
        trainings = len(outsides) or min(splits.fold_count(folds), len(np.unique(linked.groups)))
        recipe.announce(int(corpus.sizes.sum()), len(corpus.targets), trainings)
    protocol = f"leave one {by} out" if by else f"{folds}-fold cross-validation"
    protocol = "leave-one-out" if str(folds).lower() == splits.LEAVE_ONE_OUT else protocol
    protocol = protocol if test is None else f"test on {tested.name}"
    result = Evaluation(
        corpus, tested, protocol, recipes, group, adapt, subgroups, [*linked.reasons]
    )
    with mapper(cluster) as spread:
        run = _Run(corpus, recipes, folds, group, adapt, seed, spread, result)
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


@dataclass(frozen=True)
class _Run:
    corpus: Corpus
    recipes: list[Recipe]
    folds: int | str
    group: str | None
    adapt: bool
    seed: int
    spread: Any
    result: Evaluation

    def language(
        self,
        language: str | None,
        rows: splits.Rows,
        groups: splits.Rows,
        outsides: list[splits.Outside],
        languages: list[str | None],
    ) -> None:
        own = self.corpus.take(rows)
        sample = Sample.of(own, groups, self.seed)
        plain = replace(sample, groups=declared_groups(self.corpus, self.group)[rows])
        has_links = len(np.unique(plain.groups)) > len(np.unique(groups))
        if not outsides:
            for recipe in self.recipes:
                self.result.trials.append(self._cross_validate(own, sample, recipe, language))
                if has_links:
                    self.result.plain_trials.append(
                        self._cross_validate(own, plain, recipe, language)
                    )
        for outside in track(outsides, "Evaluating"):
            tested = route(outside.corpus, languages).get(language)
            if tested is not None:
                part = replace(
                    outside,
                    corpus=outside.corpus.take(tested),
                    same_people=outside.same_people[rows],
                )
                self._test(own, sample, plain, part, language)

    def _cross_validate(
        self, corpus: Corpus, sample: Sample, recipe: Recipe, language: str | None
    ) -> Trial:
        folds = splits.cross_validation(sample.targets, sample.groups, self.folds, self.seed)
        estimates = blank_estimates(sample)
        trial = Trial(
            language,
            "all",
            recipe.name,
            corpus.authors,
            sample.groups,
            sample.owners,
            sample.sizes,
            estimates,
        )
        answered = self.spread(partial(_answer_fold, recipe, language), sample, folds)
        for number, (part, search) in enumerate(
            track(answered, f"Evaluating {recipe.name}", len(folds))
        ):
            estimates.paste(np.flatnonzero(np.isin(sample.owners, folds[number][1])), part)
            trial.searches.extend({"fold": number + 1} | row for row in search)
        return trial

    def _test(
        self,
        own: Corpus,
        sample: Sample,
        plain: Sample,
        outside: splits.Outside,
        language: str | None,
    ) -> None:
        test = outside.corpus.with_targets(splits.shared_targets(own, outside.corpus))
        if self.adapt:
            check_enough_to_adapt(len(test))
        tested = Sample.of(test, author_groups(test, self.group).groups, self.seed)
        declared = np.isin(plain.groups, plain.groups[outside.same_people])
        linked = outside.same_people.copy()
        if outside.is_another_corpus and not is_ungrouped(self.group):
            found = overlap(own, test)
            linked[found.rows] = True
            self.result.links.extend(found.reasons)
        linked = np.isin(sample.groups, sample.groups[linked])
        where = f"{outside.name} ({language})" if language else outside.name
        if np.count_nonzero(~linked) < FEWEST_AUTHORS:
            self.result.notes.append(
                f"{where} cannot be tested: without the tested people and those linked to them, "
                "too few are left to train on. Give other authors; --group none ignores links."
            )
            return
        if outside.is_another_corpus and linked.any():
            self.result.notes.append(
                f"{counted(int(linked.sum()), 'training author')} left out for {where}: "
                "the same person or group is among the tested authors."
            )
        runs = [(sample, linked, self.result.trials)]
        if linked.sum() > declared.sum():
            runs.append((plain, declared, self.result.plain_trials))
        for source, left_out, trials in runs:
            wanted = [target for target in source.targets if target.name in test.targets]
            training = replace(source, targets=wanted).take(np.flatnonzero(~left_out))
            for recipe in self.recipes:
                estimates, search = answer(training, tested, recipe, language, self.adapt)
                layout = test.authors, tested.groups, tested.owners, tested.sizes
                trials.append(
                    Trial(language, outside.name, recipe.name, *layout, estimates, search)
                )


def _answer_fold(
    recipe: Recipe, language: str | None, sample: Sample, fold: tuple[splits.Rows, splits.Rows]
) -> tuple[Estimates, list[dict[str, Any]]]:
    return answer(sample.take(fold[0]), sample.take(fold[1]), recipe, language)


def _as_list(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))


def _recipes(names: list[str], settings: Mapping[str, Any], seed: int, device: str) -> list[Recipe]:
    if not names:
        raise SociolectError(f"No method was given. Choose from: {listing(method_table.NAMES)}.")
    own: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in settings.items():
        method, _, setting = key.rpartition(".")
        if method and method not in names:
            raise SociolectError(f"The setting {key} is for {method}. Add --method {method}.")
        takers = [method] if method else list(_having(names, field_name(setting))) or names
        for name in takers:
            own[name][setting] = value
    return [Recipe.of(name, own[name], seed, device) for name in names]


def _having(names: list[str], setting: str) -> Iterator[str]:
    return (n for n in names if setting in setting_names(method_table.method_class(n).Settings))
