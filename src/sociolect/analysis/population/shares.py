"""What part of a population is in each class."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Floats
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log, track
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.population.census import Census, LanguageCensus, shares_by_model
from sociolect.analysis.population.labels import KnownLabels
from sociolect.corpus import Corpus
from sociolect.corpus.labels.spelling import natural_order
from sociolect.profiler import Profiler
from sociolect.stats.prevalence import Prevalence, corrected_mean, corrected_shares, pooled

FEWEST_LABELS = 10
# Up to this share of authors, or two, may be left out as unfit for the model.
_MOST_LEFT_OUT = 0.1

_SCHEMA = {"target": str, "class": str, "share": float, "low": float, "high": float}


def estimate_shares(
    model: Profiler,
    batches: Iterable[Corpus],
    by: str | None,
    labels: dict[str, KnownLabels] | None,
    seed: int,
) -> pl.DataFrame:
    known = labels or {}
    labelled = {author for one in known.values() for author in one.of}
    parts = _gather(model, batches, by, labelled, seed)
    if labels is not None:
        _check_labelled(labelled, parts.values())
    if numbers := [name for name, own in model.targets.items() if not own and name not in known]:
        log.warning(
            f"No mean for {listing(numbers)}: estimates of a number lean to the training mean. "
            f"{_remedy()}"
        )
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    rows = []
    for value, population in parts.items():
        for name, classes in model.targets.items():
            if name in numbers:
                continue
            answers, own_notes = _estimate(population, name, classes, known.get(name))
            every = known[name].classes if name in known else classes
            for label, answer in zip(every or [None], answers.tolist(), strict=True):
                rows.append((value, name, label, *answer))
            for note in own_notes:
                notes[note][value] = None
    for note, values in notes.items():
        log.warning(f"Where {by} is {listing(values)}: {note}" if by else note)
    first = f"by.{by}" if by in _SCHEMA else by or ""
    table = pl.DataFrame(rows, {first: str, **_SCHEMA}, orient="row").fill_nan(None)
    return table if by else table.drop(first)


def _check_labelled(labelled: set[str], parts: Iterable[Census]) -> None:
    absent = sorted(labelled.difference(*(part.labelled for part in parts)))
    if len(absent) == len(labelled):
        raise SociolectError(
            "No author of the corpus has a label; the labelled ids are: "
            f"{listing(absent, 3) or 'none'}. Write the ids alike in both, and check "
            f"{option('author_column')}."
        )
    if absent:
        log.warning(
            f"Labels left out for {counted(len(absent), 'author')} not in the corpus: "
            f"{listing(absent, 3)}."
        )


def _gather(
    model: Profiler, batches: Iterable[Corpus], by: str | None, labelled: set[str], seed: int
) -> dict[str, Census]:
    parts: dict[str, Census] = defaultdict(lambda: Census(model, labelled, seed))
    without_value = 0
    for batch in track(batches, "Reading authors"):
        if not isinstance(batch, Corpus):
            raise SociolectError(
                f"The batches hold a {type(batch).__name__}, not a Corpus. Give one source, "
                "or join several with read_corpus."
            )
        split = batch.split_by(by) if by else {"": batch}
        without_value += len(batch) - len({a for part in split.values() for a in part.authors})
        for value, part in split.items():
            parts[value].add(part)
    if not parts:
        raise SociolectError(
            f"No author has a value of {by}. Choose another column for {option('by')}."
            if by
            else "There are no authors. Give a corpus, or batches that have not been used up."
        )
    if without_value:
        log.warning(f"Left out {counted(without_value, 'author')} with no text under any {by}.")
    return {value: parts[value] for value in sorted(parts, key=natural_order)}


def _estimate(
    population: Census, name: str, classes: tuple[str, ...], labels: KnownLabels | None
) -> tuple[Floats, list[str]]:
    """Rows of the share, low and high, and what the user should know about them."""
    if labels is None:
        return _from_model(population, name, len(classes))
    rows = [row for row, author in enumerate(population.labelled) if author in labels.of]
    if len(rows) >= FEWEST_LABELS:
        return _from_labels(population, name, labels, rows), []
    too_few = f"fewer than {FEWEST_LABELS} authors have a label"
    if not classes or labels.classes != classes:
        return np.full((len(labels.classes) or 1, 3), np.nan), [f"Cannot tell {name}: {too_few}."]
    answers, notes = _from_model(population, name, len(classes))
    return answers, [f"The labels of {name} are not used: {too_few}.", *notes]


def _from_labels(population: Census, name: str, labels: KnownLabels, rows: list[int]) -> NDArray:
    values = np.array([labels.of[population.labelled[row]] for row in rows])
    estimates = np.array(population.labelled_estimates[name])[rows]
    overall = population.totals[name] / population.count
    if not labels.classes:
        return corrected_mean(values, estimates[:, 0], overall[0], population.count)[None]
    widen = np.eye(len(overall), len(labels.classes))
    return corrected_shares(values, estimates @ widen, overall @ widen, population.count)


def _from_model(population: Census, name: str, classes: int) -> tuple[NDArray, list[str]]:
    answering = [one for one in population.speakers.values() if name in one.model.targets]
    unfit: dict[str, int] = defaultdict(int)
    fit = []
    for one in answering:
        if one.shifted or one.unfamiliar == one.count:
            unfit["the text is unlike the training data"] += one.count
        elif not one.model.targets[name].beats_baseline:
            unfit["the model did not beat its baseline"] += one.count
        else:
            unfit["the text is unlike the training data"] += one.unfamiliar
            fit.append(one)
    authors = sum(one.count for one in answering)
    reasons = [reason for reason, count in unfit.items() if count]
    if not fit or sum(unfit.values()) > max(_MOST_LEFT_OUT * authors, 2):
        why = " and ".join(reasons) or "no author has text in a language for which it was learned"
        return np.full((classes, 3), np.nan), [f"Cannot tell {name}: {why}. {_remedy()}"]
    parts = [_adjusted(population, one, name) for one in fit]
    answers = pooled(parts, [one.count - one.unfamiliar for one in fit]).intervals()
    unfit["they have no text"] = population.without_text
    unfit["it was not learned in their language"] = (
        population.count - population.without_text - authors
    )
    left_out = [f"{count:,} because {why}" for why, count in unfit.items() if count]
    about = f"The shares of {name} leave out some of the {population.count:,} authors"
    return answers, [f"{about}: {'; '.join(left_out)}."] if left_out else []


def _adjusted(population: Census, speakers: LanguageCensus, name: str) -> Prevalence:
    model, familiar = speakers.model, speakers.count - speakers.unfamiliar
    own = shares_by_model(model.targets[name], speakers.estimates[name], speakers.sizes, familiar)
    return Prevalence(*population.in_all_classes(model, name, np.array(own)))


def _remedy() -> str:
    return f"Label a random part of these authors, and give the labels with {option('labels')}."
