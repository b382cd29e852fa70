"""Running the trials of an evaluation, one language at a time."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.progress import track
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.audit import overlap
from sociolect.analysis.evaluation import splits
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.evaluation.trials import Trial, blank_rows, train_and_predict
from sociolect.cluster.connection import Spread
from sociolect.corpus import Corpus
from sociolect.links.groups import author_groups, declared_groups, is_ungrouped
from sociolect.profiler.adaptation import check_enough_to_adapt
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.languages import FEWEST_AUTHORS, route
from sociolect.profiler.predictions import Predictions
from sociolect.profiler.recipe import Recipe


@dataclass(frozen=True)
class Run:
    corpus: Corpus
    recipes: list[Recipe]
    folds: int | str
    group: str | None
    adapt: bool
    seed: int
    spread: Spread
    result: Evaluation

    def language(
        self,
        language: str | None,
        rows: Integers,
        groups: Integers,
        test_sets: list[splits.TestSet],
        languages: list[str | None],
    ) -> None:
        own = self.corpus.take(rows)
        dataset = Dataset.of(own, groups, self.seed)
        plain = replace(dataset, groups=declared_groups(self.corpus, self.group)[rows])
        has_links = len(np.unique(plain.groups)) > len(np.unique(groups))
        if not test_sets:
            for recipe in self.recipes:
                self.result.trials.append(self._cross_validate(own, dataset, recipe, language))
                if has_links:
                    self.result.plain_trials.append(
                        self._cross_validate(own, plain, recipe, language)
                    )
        for test_set in track(test_sets, "Evaluating"):
            tested = route(test_set.corpus, languages).get(language)
            if tested is not None:
                part = replace(
                    test_set,
                    corpus=test_set.corpus.take(tested),
                    same_people=test_set.same_people[rows],
                )
                self._test(own, dataset, plain, part, language)

    def _cross_validate(
        self, corpus: Corpus, dataset: Dataset, recipe: Recipe, language: str | None
    ) -> Trial:
        folds = splits.cross_validation(dataset.targets, dataset.groups, self.folds, self.seed)
        predictions = blank_rows(dataset)
        trial = Trial(
            language,
            "all",
            recipe.name,
            corpus.authors,
            dataset.groups,
            np.zeros(len(dataset), np.int64),
            dataset.owners,
            dataset.sizes,
            predictions,
        )
        # Here, so that the workers of a cluster do not each repeat it. Each fold has its own mask.
        if recipe.sources and not recipe.mask_topics:
            dataset.features(recipe.method(recipe.grid[0], language))
        predicted = self.spread(partial(_predict_fold, recipe, language), dataset, folds)
        for number, (part, search) in enumerate(
            track(predicted, f"Evaluating {recipe.name}", len(folds))
        ):
            predictions.paste(np.flatnonzero(np.isin(dataset.owners, folds[number][1])), part)
            trial.folds[folds[number][1]] = number
            trial.searches.extend({"fold": number + 1} | row for row in search)
        return trial

    def _test(
        self,
        own: Corpus,
        dataset: Dataset,
        plain: Dataset,
        test_set: splits.TestSet,
        language: str | None,
    ) -> None:
        where = f"{test_set.name} ({language})" if language else test_set.name
        test = test_set.corpus.with_targets(splits.shared_targets(own, test_set.corpus))
        if not test.targets:
            self.result.notes.append(
                f"{where} cannot be tested: it has no labels for {listing(own.targets)}."
                + f" Give them with {option('test_labels')}." * test_set.is_another_corpus
            )
            return
        if self.adapt:
            check_enough_to_adapt(len(test))
        tested = Dataset.of(test, author_groups(test, self.group).groups, self.seed)
        declared = np.isin(plain.groups, plain.groups[test_set.same_people])
        linked = test_set.same_people.copy()
        if test_set.is_another_corpus and not is_ungrouped(self.group):
            found = overlap(own, test)
            linked[found.rows] = True
            self.result.links.extend(found.reasons)
        linked = np.isin(dataset.groups, dataset.groups[linked])
        if np.count_nonzero(~linked) < FEWEST_AUTHORS:
            self.result.notes.append(
                f"{where} cannot be tested: without the tested people and those linked to them, "
                f"too few are left to train on. Give other authors; {option('group', 'none')} "
                "ignores links."
            )
            return
        if test_set.is_another_corpus and linked.any():
            self.result.notes.append(
                f"{counted(int(linked.sum()), 'training author')} left out for {where}: "
                "the same person or group is among the tested authors."
            )
        runs, one_fold = [(dataset, linked, self.result.trials)], np.zeros(len(test), np.int64)
        if linked.sum() > declared.sum():
            runs.append((plain, declared, self.result.plain_trials))
        for source, left_out, trials in runs:
            wanted = [target for target in source.targets if target.name in test.targets]
            training = replace(source, targets=wanted).take(np.flatnonzero(~left_out))
            lacking = [target.name for target in training.targets if not target.known.any()]
            if lacking and source is dataset:
                self.result.notes.append(
                    f"{where} cannot be tested on {listing(lacking)}: nobody else has such labels."
                )
            if len(lacking) == len(wanted):
                return
            for recipe in self.recipes:
                predictions, search = train_and_predict(
                    training, tested, recipe, language, self.adapt
                )
                layout = test.authors, tested.groups, one_fold, tested.owners, tested.sizes
                trials.append(
                    Trial(language, test_set.name, recipe.name, *layout, predictions, search)
                )


def _predict_fold(
    recipe: Recipe, language: str | None, dataset: Dataset, fold: tuple[Integers, Integers]
) -> tuple[Predictions, list[dict[str, Any]]]:
    return train_and_predict(dataset.take(fold[0]), dataset.take(fold[1]), recipe, language)
