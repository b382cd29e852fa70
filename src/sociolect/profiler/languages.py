"""Which authors train, and are answered by, the model of which language."""

from collections.abc import Collection

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing, option
from sociolect.corpus import Corpus, Target

FEWEST_AUTHORS = 4
# A language other than the corpus's main one needs this many authors for a model.
FEWEST_FOR_A_LANGUAGE = 10

Routes = dict[str | None, Integers]


def is_learnable(target: Target) -> bool:
    known = target.values[target.known]
    return len(known) >= FEWEST_AUTHORS and bool(np.ptp(known) > 0)


def route(corpus: Corpus, languages: Collection[str | None]) -> Routes:
    """The authors with text whom each language's model answers.

    A single model also takes authors of no stated language, and everyone if it has none itself.
    """
    spoken, has_text = np.array(corpus.languages, object), corpus.sizes > 0
    routes = {}
    for language in languages:
        fits = spoken == language
        if len(languages) == 1:
            fits |= (spoken == None) | (language is None)  # noqa: E711 (compares each element)
        if (fits & has_text).any():
            routes[language] = np.flatnonzero(fits & has_text)
    return routes


def training_routes(corpus: Corpus) -> Routes:
    """The labelled authors of each language that has enough of them."""
    corpus.require_targets()
    if not corpus.sizes.any():
        raise SociolectError(
            f"{corpus.name} has no text: every document is empty. Give a copy with the texts, or "
            f"name the column that holds them with {option('text_column')}."
        )
    usable = (corpus.sizes > 0) & np.any([t.known for t in corpus.targets.values()], axis=0)
    spoken = np.array(corpus.languages, object)
    present = sorted(set(spoken[usable]), key=lambda language: language or "")
    everyone = {language: np.flatnonzero(usable & (spoken == language)) for language in present}
    most = max(map(len, everyone.values()), default=0)
    enough = [
        one for one, rows in everyone.items() if len(rows) >= min(most, FEWEST_FOR_A_LANGUAGE)
    ]
    if len(enough) == 2 and None in enough and len(everyone[None]) < most:
        enough.remove(None)  # A few authors with no language join the only one there is.
    routes = {language: rows[usable[rows]] for language, rows in route(corpus, enough).items()}
    routes = _with_learnable_targets(corpus, routes)
    left_out = usable.copy()
    left_out[np.concatenate(list(routes.values()))] = False
    if left_out.any():
        names = listing(sorted({one or "unknown" for one in spoken[left_out]}))
        log.warning(
            f"{counted(int(left_out.sum()), 'author')} left out: too few, or too alike in their "
            f"labels, for a model of their language ({names})."
        )
    return routes


def with_enough_groups(routes: Routes, groups: Integers, needed: int) -> Routes:
    """Without the languages whose authors cannot be split, since they are too few groups."""
    kept = {one: rows for one, rows in routes.items() if len(np.unique(groups[rows])) >= needed}
    problem = f"fewer than {needed} groups, too few to hold some out"
    if not kept:
        raise SociolectError(
            f"The authors are in {problem}. Give more groups, or use {option('group', 'none')}."
        )
    if lacking := [language or "unknown" for language in routes if language not in kept]:
        log.warning(f"Left out {listing(lacking)}, whose authors are in {problem}.")
    return kept


def _with_learnable_targets(corpus: Corpus, routes: Routes) -> Routes:
    for target in corpus.targets.values():
        lacking = [one for one, rows in routes.items() if not is_learnable(target.take(rows))]
        if len(lacking) == len(routes):
            raise SociolectError(f"{corpus.name}: {_why_not(target.take(corpus.sizes > 0))}")
        if lacking:
            names = listing(language or "unknown" for language in lacking)
            log.info(
                f"{target.name} has too few labels or only one value in {names}: not learned there."
            )
    return {
        language: rows
        for language, rows in routes.items()
        if any(is_learnable(target.take(rows)) for target in corpus.targets.values())
    }


def _why_not(target: Target) -> str:
    labels = [label for label in target.labels() if label is not None]
    other = f"or choose other targets with {option('targets')}."
    if len(set(labels)) == 1:
        return (
            f"{target.name} has only one {'value' if target.is_numeric else 'class'}, "
            f"{listing(labels[:1])}. Add authors with another, {other}"
        )
    return (
        f"{target.name} has {counted(len(labels), 'labelled author')} with text, and needs "
        f"{FEWEST_AUTHORS} in one language, not all alike. Label more authors, {other}"
    )
