"""Shares and means from the labels of a random part of the authors, sharpened by their texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.study.labels import shortage
from sociolect.analysis.study.study import Study
from sociolect.corpus import Target
from sociolect.stats.prediction_powered.imputation import impute
from sociolect.stats.prediction_powered.means import Means, means

# The value of the one part that there is without a column to divide by.
EVERYONE = ""


class LabelledShares(NamedTuple):
    """One target in each part of the corpus. A text says why a part's labels are too few."""

    classes: tuple[str, ...]
    parts: dict[str, Means | str]


def shares_by_labels(
    study: Study, targets: Sequence[Target], by: str | None
) -> dict[str, LabelledShares]:
    """The targets have a row for each row of the labels."""
    parts = _parts(study, by)
    samplings = {target.name: study.sampling([target]) for target in targets}
    lacking = {name: why for name, one in samplings.items() if (why := shortage(one))}
    if study.learner.model is None and len(lacking) == len(targets):
        name, why = next(iter(lacking.items()))
        raise SociolectError(
            f"{study.labels.name} has too few labels of {name}: {why}. Label more authors, whom "
            "sample can draw."
        )
    predictions = study.predict([one for one in targets if one.name not in lacking])
    found = {}
    for own in targets:
        target, sampling = study.for_everyone(own), samplings[own.name]
        results: dict[str, Means | str] = dict.fromkeys(parts, lacking.get(own.name, ""))
        if own.name not in lacking:
            _note_unseen_classes(target)
            imputation = impute(target, predictions[own.name], sampling)
            for value, authors in parts.items():
                why = shortage(sampling.take(authors))
                results[value] = why or means(target, imputation, sampling, authors)
        found[own.name] = LabelledShares(own.classes, results)
    return found


def _parts(study: Study, by: str | None) -> dict[str, Integers]:
    if by is None:
        return {EVERYONE: np.arange(len(study.roster))}
    parts = study.members(by)
    if not parts:
        raise no_values(by)
    if without := len(study.roster) - len(np.unique(np.concatenate([*parts.values()]))):
        log.warning(f"The labels leave out {counted(without, 'author')} with no {by}.")
    return parts


def no_values(by: str) -> SociolectError:
    return SociolectError(
        f"No author has a value of {by}. Choose another column for {option('by')}."
    )


def _note_unseen_classes(target: Target) -> None:
    if target.is_numeric:
        return
    sizes = dict(zip(target.classes, target.class_sizes(), strict=True))
    if unseen := [label for label, size in sizes.items() if not size]:
        log.warning(
            f"No labelled author has the {target.name} {listing(unseen)}, so that share is 0 with "
            "only an upper bound."
        )
    elif len(sizes) == 1:
        log.warning(
            f"Every labelled author has the {target.name} {listing(sizes)}, so that share is 1 "
            "with only a lower bound. Label more authors to find any other class."
        )
