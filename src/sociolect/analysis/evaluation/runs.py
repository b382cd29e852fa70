"""Running the trials of an evaluation, one language at a time."""

from dataclasses import dataclass, replace

import numpy as np

from sociolect._base.arrays import Integers, Mask
from sociolect._base.progress import track
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.audit import overlap
from sociolect.analysis.evaluation import splits
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.evaluation.testing import Tested
from sociolect.cluster.connection import Spread
from sociolect.corpus import Corpus, Target
from sociolect.links.groups import declared_groups, is_ungrouped
from sociolect.links.pairs import group_sizes
from sociolect.profiler.adaptation import check_enough_to_adapt
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.languages import FEWEST_AUTHORS, route

# Up to this share of linked authors, the plain figure keeps the predictions of all the others.
_FEW_LINKED = 0.05


@dataclass(frozen=True)
class Run:
    """Fills the trials and notes of `result`."""

    result: Evaluation
    folds: int | str
    slices: list[str]
    is_matched: bool
    spread: Spread

    def language(
        self,
        language: str | None,
        rows: Integers,
        groups: Integers,
        test_sets: list[splits.TestSet],
        languages: list[str | None],
    ) -> None:
        result = self.result
        own = result.corpus.take(rows)
        dataset = Dataset.of(own, groups, result.seed)
        plain = replace(dataset, groups=declared_groups(result.corpus, result.group)[rows])
        if not test_sets:
            self._cross_validate(Tested.of(own, dataset, self.slices, result.seed), plain, language)
        for test_set in track(test_sets, "Evaluating"):
            tested = route(test_set.corpus, languages).get(language)
            if tested is not None:
                self._test(own, dataset, plain, test_set.take(tested, rows), language)

    def _cross_validate(self, everyone: Tested, plain: Dataset, language: str | None) -> None:
        result, dataset, seed = self.result, everyone.dataset, self.result.seed
        folds = splits.cross_validation(dataset.targets, dataset.groups, self.folds, seed)
        linked = group_sizes(dataset.groups) > group_sizes(plain.groups)
        if len(folds) > splits.PARTING_FOLDS and linked.mean() <= _FEW_LINKED:
            plain_folds = splits.parting_folds(folds, dataset.groups, plain.groups, linked)
        else:
            plain_folds = splits.cross_validation(plain.targets, plain.groups, self.folds, seed)
        retested = np.concatenate([tested for _, tested in plain_folds])
        unlinked = Tested(everyone.authors, plain, {}, {})
        for recipe in result.recipes:
            how = recipe, language, self.spread
            result.trials.append(everyone.trial("all", dataset, folds, *how))
            if linked.any():
                trial = unlinked.trial("all", plain, plain_folds, *how)
                trial.adopt(result.trials[-1], np.delete(np.arange(len(plain)), retested))
                result.plain_trials.append(trial)

    def _test(
        self,
        own: Corpus,
        dataset: Dataset,
        plain: Dataset,
        test_set: splits.TestSet,
        language: str | None,
    ) -> None:
        result = self.result
        where = f"{test_set.name} ({language})" if language else test_set.name
        test = test_set.corpus.with_targets(splits.shared_targets(own, test_set.corpus))
        if not test.targets:
            result.notes.append(
                f"{where} cannot be tested: it has no labels for {listing(own.targets)}."
                + f" Give them with {option('test_labels')}." * test_set.is_another_corpus
            )
            return
        if result.adapt:
            check_enough_to_adapt(len(test))
        test_set, linked = replace(test_set, corpus=test), self._linked(own, dataset, test_set)
        if not (targets := self._learnable(dataset, test_set, linked, where)):
            return
        of_test = _dataset_of(test_set, own, dataset, result.seed)
        tested = Tested.of(test, of_test, self.slices, result.seed)
        unsliced = replace(tested, slices={}, parts={})
        dataset, plain = (replace(one, targets=targets) for one in (dataset, plain))
        declared = np.isin(plain.groups, plain.groups[test_set.same_people])
        for recipe in result.recipes:
            how = recipe, language, self.spread
            split = [(np.flatnonzero(~linked), np.arange(len(test)))]
            trial = tested.trial(test_set.name, dataset, split, *how, result.adapt)
            result.trials.append(trial)
            if self.is_matched:
                folds = splits.matched_folds(own, dataset.groups, linked, test_set, result.seed)
                # Cross-validation too would hold out a single group as a whole.
                if len(folds) > 1:
                    trial = unsliced.trial(test_set.name, dataset, folds, *how)
                result.matched_trials.append(trial)
            if linked.sum() > declared.sum():
                split = [(np.flatnonzero(~declared), np.arange(len(test)))]
                trial = unsliced.trial(test_set.name, plain, split, *how, result.adapt)
                result.plain_trials.append(trial)

    def _learnable(
        self, dataset: Dataset, test_set: splits.TestSet, linked: Mask, where: str
    ) -> list[Target]:
        """The test's targets that the authors who are not `linked` can teach. Notes say why not."""
        notes = self.result.notes
        if np.count_nonzero(~linked) < FEWEST_AUTHORS:
            notes.append(
                f"{where} cannot be tested: without the tested people and those linked to them, "
                f"too few are left to train on. Give other authors; {option('group', 'none')} "
                "ignores links."
            )
            return []
        if test_set.is_another_corpus and linked.any():
            notes.append(
                f"{counted(int(linked.sum()), 'training author')} left out for {where}: "
                "the same person or group is among the tested authors."
            )
        wanted = [target for target in dataset.targets if target.name in test_set.corpus.targets]
        if lacking := [target.name for target in wanted if not target.known[~linked].any()]:
            notes.append(
                f"{where} cannot be tested on {listing(lacking)}: nobody else has such labels."
            )
        return [target for target in wanted if target.name not in lacking]

    def _linked(self, own: Corpus, dataset: Dataset, test_set: splits.TestSet) -> Mask:
        """The training authors who are tested, or are not independent of someone who is."""
        linked = test_set.same_people.copy()
        if test_set.is_another_corpus and not is_ungrouped(self.result.group):
            found = overlap(own, test_set.corpus)
            linked[found.rows] = True
            self.result.links.extend(found.reasons)
        return np.isin(dataset.groups, dataset.groups[linked])


def _dataset_of(test_set: splits.TestSet, own: Corpus, dataset: Dataset, seed: int) -> Dataset:
    """A left-out part that holds whole authors of `own` shares the features of their `dataset`."""
    test, rows = test_set.corpus, np.flatnonzero(test_set.same_people)
    is_whole = not test_set.is_another_corpus and test.authors == [own.authors[n] for n in rows]
    if is_whole and np.array_equal(test.sizes, own.sizes[rows]):
        return replace(dataset.take(rows), targets=[*test.targets.values()], groups=test_set.groups)
    return Dataset.of(test, test_set.groups, seed)
