"""What part of a population is in each class."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from sociolect._base.arrays import Floats
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log, track
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.population.by_labels import labelled_rows, shares_by_labels, were_trained_on
from sociolect.analysis.population.by_model import remedy, shares_by_model
from sociolect.analysis.population.census import Census
from sociolect.analysis.population.labels import KnownLabels
from sociolect.corpus import Corpus
from sociolect.corpus.labels.spelling import natural_order
from sociolect.profiler import Profiler

FEWEST_LABELS = 10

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
            f"{remedy()}"
        )
    reused = [name for name, own in known.items() if were_trained_on(parts.values(), own)]
    if reused:
        log.warning(
            f"The labels of {listing(reused)} are used without the model: it is surer of their "
            "authors than of the others, as if it had been trained on some of them. For narrower "
            "intervals, label a fresh random part of the authors."
        )
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    rows = []
    for value, census in parts.items():
        for name, classes in model.targets.items():
            if name in numbers:
                continue
            answers, own_notes = _estimate(census, name, classes, known.get(name), name in reused)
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
    census: Census, name: str, classes: tuple[str, ...], labels: KnownLabels | None, is_reused: bool
) -> tuple[Floats, list[str]]:
    """Rows of the share, low and high, and what the user should know about them."""
    if labels is not None and len(labelled_rows(census, labels)) >= FEWEST_LABELS:
        return shares_by_labels(census, name, labels, use_model=not is_reused), []
    too_few = f"fewer than {FEWEST_LABELS} authors have a label"
    if labels is not None and (not classes or labels.classes != classes):
        return np.full((len(labels.classes) or 1, 3), np.nan), [f"Cannot tell {name}: {too_few}."]
    answers, notes = shares_by_model(census, name, len(classes))
    if not np.isnan(answers).all():
        notes.append(_assumption(census))
    return answers, [f"The labels of {name} are not used: {too_few}."] * (
        labels is not None
    ) + notes


def _assumption(census: Census) -> str:
    models = [one.model for one in census.languages.values()]
    assumed = "Without labels, shares assume that each class writes as it did in the training data"
    if all(model.word_use for model in models):
        return f"{assumed}, but for any drift that shows in the commonest words."
    again = " Train the model again to allow that." if models[0].familiarity else ""
    return f"{assumed}. This model cannot check that against its training words.{again}"
