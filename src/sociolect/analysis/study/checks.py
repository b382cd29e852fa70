"""Why the labelled authors cannot support a regression."""

from collections.abc import Sequence

import numpy as np

from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.study.formula import Design, Formula
from sociolect.analysis.study.labels import shortage
from sociolect.corpus import Target
from sociolect.corpus.columns import map_option
from sociolect.stats.prediction_powered import glm
from sociolect.stats.prediction_powered.estimator import Sampling
from sociolect.stats.prediction_powered.imputation import scenario_count

# Labelled authors for each term, and with each outcome of a logistic regression.
_FEWEST_EACH = 5
# The time for each author grows with the combinations of the labels' values.
_MOST_SCENARIOS = 500


def check_sample(
    formula: Formula, labels: Sequence[Target], covariates: Sequence[Target], sampling: Sampling
) -> None:
    if why := shortage(sampling):
        names = " and ".join(one.name for one in labels)
        raise SociolectError(
            f"There are too few labels of {names}: {why}. Label more authors, whom sample can draw."
        )
    for target in (*labels, *covariates):
        own = target.take(sampling.labelled)
        if np.ptp(own.values) == 0:
            raise SociolectError(
                f"Every labelled author has the same {target.name}, {listing(own.labels()[:1])}, "
                "so nothing shows what goes with it. Label authors who differ in it, or take it "
                "out of the formula."
            )
    for target in labels:
        if unseen := _unseen_classes(target, sampling):
            log.warning(
                f"No labelled author has the {target.name} {listing(unseen)}, so the regression "
                "says nothing of that class."
            )
    for target in covariates:
        if unseen := _unseen_classes(target, sampling):
            authors = np.isin(target.values, list(map(target.classes.index, unseen[:1]))).sum()
            raise SociolectError(
                f"No labelled author has the {target.name} {listing(unseen)}; the corpus has "
                f"{counted(int(authors), 'author')} with {listing(unseen[:1])}. Label some, whom "
                f"sample with {option('by', target.name)} would draw, or merge the class with "
                f"another or leave it out, as with {map_option(target.name, unseen[0] + '=NA')}."
            )
    if (count := scenario_count(labels)) > _MOST_SCENARIOS:
        raise formula.error(
            f"has labels with {count:,} combinations of values, and the limit is "
            f"{_MOST_SCENARIOS}. Use fewer labels, or merge classes with {option('maps')}"
        )


def _unseen_classes(target: Target, sampling: Sampling) -> list[str]:
    if target.is_numeric:
        return []
    sizes = target.take(sampling.labelled).class_sizes()
    return [label for label, size in zip(target.classes, sizes, strict=True) if not size]


def check_design(formula: Formula, design: Design, labels: glm.Chunk) -> None:
    rows, outcome, terms = labels.design[0], labels.outcome[0], design.terms
    if len(rows) < _FEWEST_EACH * len(terms):
        raise formula.error(
            f"has {len(terms)} terms, which need {_FEWEST_EACH * len(terms):,} labelled authors, "
            f"but there are {len(rows):,}. Label more authors, or use fewer terms"
        )
    is_new = np.abs(np.diag(np.linalg.qr(rows, "r"))) > 1e-7 * np.linalg.norm(rows, axis=0)
    if not is_new.all():
        raise formula.error(
            f"has the term {terms[is_new.argmin()]}, which among the labelled authors never "
            "varies or follows from the terms before it. Take it out, or label authors who tell "
            "them apart"
        )
    if design.event is None:
        return
    events = int(outcome.sum())
    if min(events, len(rows) - events) < _FEWEST_EACH:
        raise SociolectError(
            f"There are too few labels for a logistic regression: {design.event} holds for "
            f"{events:,} of the {len(rows):,} labelled authors, and {_FEWEST_EACH} are needed on "
            "each side. Check its spelling, or label more authors."
        )
    if glm.fit([labels], True, np.zeros(len(terms))) is None:
        raise SociolectError(
            f"Perfect separation: for some or all of the labelled authors, {design.event} follows "
            f"from {listing(_separating(labels, terms)) or 'the predictors'} "
            "without error, so a coefficient would be infinite. Label more authors, merge rare "
            f"classes with {option('maps')}, or take the term out."
        )


def _separating(labels: glm.Chunk, terms: list[str]) -> list[str]:
    """The terms that do so by themselves."""
    yes, no = (labels.design[0, labels.outcome[0] == value] for value in (1, 0))
    apart = (yes.max(axis=0) <= no.min(axis=0)) | (no.max(axis=0) <= yes.min(axis=0))
    return np.array(terms)[apart & (np.ptp(labels.design[0], axis=0) > 0)].tolist()
