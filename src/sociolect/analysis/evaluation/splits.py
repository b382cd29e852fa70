"""Who is trained on and who is tested, in each way to evaluate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sociolect._base.arrays import Integers, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import listing, option
from sociolect.corpus import Corpus, Target
from sociolect.corpus.columns import map_option
from sociolect.corpus.covariate import split_by
from sociolect.corpus.labels.bands import check_bands
from sociolect.corpus.labels.spelling import natural_order
from sociolect.links.groups import AUTO, author_groups, group_column, is_ungrouped
from sociolect.links.pairs import components, pairs_within
from sociolect.stats.folds import assign_folds

LEAVE_ONE_OUT = "loo"
# Each is one more training per value. With three, a value that a third of the authors have can
# take its usual part of the training; a rarer one takes at least two thirds of that.
MATCHED_FOLDS = 3
PARTING_FOLDS = 2
_MANY_VALUES = 50
_POWERS = np.linspace(-4, 4, 33)

# The authors to train on, and those to test
Split = tuple[Integers, Integers]


@dataclass(frozen=True)
class TestSet:
    """Test authors who are not a fold of the corpus, and the corpus's authors to leave out."""

    name: str
    corpus: Corpus
    groups: Integers
    same_people: Mask
    is_another_corpus: bool = False

    def take(self, tested: Integers, trained: Integers) -> "TestSet":
        """For some of the test authors, and some of the corpus's."""
        corpus, same_people = self.corpus.take(tested), self.same_people[trained]
        return replace(self, corpus=corpus, groups=self.groups[tested], same_people=same_people)


def fold_count(folds: int | str) -> int:
    if str(folds).lower() == LEAVE_ONE_OUT:
        return np.iinfo(np.int64).max
    if not (str(folds).isdecimal() and int(folds) >= 2):
        raise SociolectError(
            f"{option('folds')} cannot be {folds!r}. Give a number from 2 up, or loo."
        )
    return int(folds)


def cross_validation(
    targets: list[Target], groups: Integers, folds: int | str, seed: int
) -> list[Split]:
    """The training and the test authors of each fold."""
    fold_of = assign_folds(targets, groups, fold_count(folds), seed)
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in np.unique(fold_of)
    ]


def parting_folds(
    folds: list[Split], groups: Integers, declared: Integers, linked: Mask
) -> list[Split]:
    """Folds that test just the linked authors, each after training on others of their group.

    Declared groups stay whole. Of the other authors, each trains on those that one of `folds` does.
    """
    rows = np.flatnonzero(linked)
    _, rank = np.unique(np.column_stack([groups, declared])[rows], axis=0, return_inverse=True)
    parts = [rows[rank.ravel() % PARTING_FOLDS == fold] for fold in range(PARTING_FOLDS)]
    return [
        (np.setdiff1d(np.union1d(training, rows), tested), tested)
        for (training, _), tested in zip(folds, parts, strict=False)
    ]


def left_out_parts(
    corpus: Corpus, column: str, groups: Integers, group: str | None
) -> Iterator[TestSet]:
    """Each value of a column in turn. Someone who wrote in it is not trained on at all.

    The parts' groups have the same numbers throughout, so that their scores can be pooled.
    """
    parts = split_by(corpus, column)
    if len(parts) < 2:
        raise SociolectError(
            f"{option('by', column)} needs two or more values, and {corpus.name} has "
            f"{listing(parts) or 'none'}. Give a corpus for each genre, or a {column} column."
        )
    if len(parts) > _MANY_VALUES:
        log.warning(
            f"{column} has {len(parts):,} values, and each needs its own models. To save time, "
            f"merge them in the table, or with {map_option(column, 'OLD=NEW')}."
        )
    rows = {name: corpus.positions(part.authors) for name, part in parts.items()}
    if not is_ungrouped(group):
        # One copied essay among many may link its authors only within its part.
        links = [rows[k][pairs_within(author_groups(one, AUTO).groups)] for k, one in parts.items()]
        groups = components(np.concatenate([pairs_within(groups), *links]), len(corpus))
    for name, part in parts.items():
        yield TestSet(name, part, groups[rows[name]], np.isin(np.arange(len(corpus)), rows[name]))


def matched_folds(
    corpus: Corpus, groups: Integers, left_out: Mask, test_set: TestSet, seed: int
) -> list[Split]:
    """Cross-validation of a left-out part, like its test in all but having seen the value.

    Each fold takes that test's training authors, and swaps some for authors who were `left_out`
    and are not linked to the fold, until these have their share of the corpus. The swap keeps the
    number of authors, and as nearly as it can the amount of text.
    """
    test, others = test_set.corpus, np.flatnonzero(~left_out)
    generator, folds = np.random.default_rng(seed), []
    targets = list(test.targets.values())
    for _, tested in cross_validation(targets, test_set.groups, MATCHED_FOLDS, seed):
        is_tested = np.isin(corpus.authors, np.take(test.authors, tested))
        allowed = np.flatnonzero(left_out & ~np.isin(groups, groups[is_tested]))
        added = generator.permutation(allowed)[: int(len(others) * left_out.mean())]
        removed = _sample_like(corpus.sizes[added], corpus.sizes[others], generator)
        folds.append((np.union1d(np.delete(others, removed), added), tested))
    return folds


def _sample_like(wanted: Integers, sizes: Integers, generator: np.random.Generator) -> Integers:
    """As many positions as `wanted` has, with chances by the power of size that gives its sum."""
    noise, logs = generator.gumbel(size=len(sizes)), np.log(sizes)
    samples = (np.argsort(-noise - power * logs)[: len(wanted)] for power in _POWERS)
    return min(samples, key=lambda sample: abs(sizes[sample].sum() - wanted.sum()))


def test_corpus(corpus: Corpus, test: Corpus, group: str | None) -> TestSet:
    """A second corpus. Its authors, and their groups, are not trained on."""
    same = np.isin(corpus.authors, test.authors)
    if column := group_column(group):
        tested = {value for _, value in test.all_values(column)}
        same[[row for row, value in corpus.all_values(column) if value in tested]] = True
    return TestSet("test", test, author_groups(test, group).groups, same, is_another_corpus=True)


def shared_targets(corpus: Corpus, test: Corpus) -> list[Target]:
    """The test authors' labels for the corpus's targets, over the classes of both."""
    targets = []
    for name, trained in corpus.targets.items():
        if name not in test.targets or not test.targets[name].known.any():
            continue
        tested = test.targets[name]
        if trained.is_numeric:
            targets.append(test.target(f"{name}:number") if tested.classes else tested)
            continue
        if tested.is_numeric:
            check_bands(test.name, name, trained.classes, set(tested.values[tested.known]))
            tested = test.target(f"{name}:class")
        if not set(tested.classes) & set(trained.classes):
            raise SociolectError(
                f"{name} has the classes {listing(trained.classes)} in {corpus.name}, but "
                f"{listing(tested.classes)} in {test.name}. Make them agree with {option('maps')}."
            )
        classes = tuple(sorted({*trained.classes, *tested.classes}, key=natural_order))
        check_bands(f"{corpus.name} and {test.name}", name, classes)
        values = [np.nan if one is None else classes.index(one) for one in tested.labels()]
        targets.append(Target(name, classes, np.array(values, float)))
    return targets
