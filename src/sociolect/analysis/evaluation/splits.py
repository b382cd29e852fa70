"""Who is trained on and who is tested, in each way to evaluate."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sociolect._base.arrays import Integers, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus import Corpus, Target
from sociolect.corpus.labels.bands import check_bands
from sociolect.corpus.labels.spelling import natural_order
from sociolect.links.groups import group_column
from sociolect.stats.folds import assign_folds

LEAVE_ONE_OUT = "loo"


@dataclass(frozen=True)
class TestSet:
    """Test authors who are not a fold of the corpus, and the corpus's authors to leave out."""

    name: str
    corpus: Corpus
    same_people: Mask
    is_another_corpus: bool = False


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
) -> list[tuple[Integers, Integers]]:
    """The training and the test authors of each fold."""
    fold_of = assign_folds(targets, groups, fold_count(folds), seed)
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in np.unique(fold_of)
    ]


def left_out_parts(corpus: Corpus, column: str) -> Iterator[TestSet]:
    """Each value of a column in turn. Someone who wrote in it is not trained on at all."""
    parts = corpus.split_by(column)
    if len(parts) < 2:
        raise SociolectError(
            f"{option('by', column)} needs two or more values, and {corpus.name} has "
            f"{listing(parts) or 'none'}. Give a corpus for each genre, or a {column} column."
        )
    for name, part in parts.items():
        yield TestSet(name, part, np.isin(corpus.authors, part.authors))


def test_corpus(corpus: Corpus, test: Corpus, group: str | None) -> TestSet:
    """A second corpus. Its authors, and their groups, are not trained on."""
    same = np.isin(corpus.authors, test.authors)
    if column := group_column(group):
        tested = set(test.column(column)) - {None}
        same |= np.array([value in tested for value in corpus.column(column)])
    return TestSet("test", test, same, is_another_corpus=True)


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
