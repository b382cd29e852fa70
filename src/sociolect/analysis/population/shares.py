"""What part of a population is in each class."""

from collections import defaultdict
from collections.abc import Mapping, Sized
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from sociolect._base.arrays import Floats
from sociolect._base.progress import log
from sociolect._base.wording import counted, listing
from sociolect.analysis.population.by_labels import EVERYONE, LabelledShares, no_values
from sociolect.analysis.population.by_model import remedy, shares_by_model
from sociolect.analysis.population.census import Census, Observed, observe
from sociolect.analysis.study.results import LABELS_ONLY, MINUS, Shares
from sociolect.analysis.study.roster import no_authors
from sociolect.cluster.batches import Batches, map_batches
from sociolect.corpus import Corpus
from sociolect.corpus.covariate import split_by
from sociolect.corpus.labels.spelling import natural_order
from sociolect.profiler import Profiler
from sociolect.profiler.predictions import Models
from sociolect.stats.prediction_powered.means import Means, difference

# Differences are given from so many of the first values.
_MOST_REFERENCES = 12

_SCHEMA = {"target": str, "class": str, "share": float, "low": float, "high": float}
_OF_LABELS = {**dict.fromkeys(LABELS_ONLY, float), "labels": int, "effective_labels": int}


def estimate_shares(
    model: Profiler | None,
    names: list[str],
    batches: Batches,
    by: str | None,
    labelled: Mapping[str, LabelledShares],
    seed: int,
) -> Shares:
    """The shares of these targets: from the labels where they are enough, and else by the model."""
    known = model.targets if model else {}
    if numbers := [name for name in names if name not in labelled and not known[name]]:
        log.warning(
            f"No mean for {listing(numbers)}: estimates of a number lean to the training mean. "
            f"{remedy()}"
        )
    classes = {n: labelled[n].classes if n in labelled else known[n] for n in names}
    of_labels = {name: labelled[name].parts if name in labelled else {} for name in names}
    by_model = [
        name
        for name, parts in of_labels.items()
        if classes[name] and classes[name] == known.get(name)
        if not parts or any(isinstance(one, str) for one in parts.values())
    ]
    censuses = _gather(model, batches, by, seed) if model and (by_model or not labelled) else {}
    values = sorted(set(censuses).union(*of_labels.values()), key=natural_order)
    has_means = any(isinstance(one, Means) for own in of_labels.values() for one in own.values())
    references = values[:-1][:_MOST_REFERENCES] if has_means else []
    notes: dict[str, dict[str, None]] = defaultdict(dict)
    rows: list[list[Any]] = []
    for value in values:
        for name in (name for name in names if name not in numbers):
            found = of_labels[name].get(value)
            own_notes: list[str] = []
            if isinstance(found, Means):
                others = [of_labels[name].get(one) for one in references]
                answers = _from_labels(found, others)
            else:
                census = censuses.get(value) if name in by_model else None
                answers, own_notes = _from_model(census, name, classes[name], found)
            for label, answer in zip(classes[name] or [None], answers.tolist(), strict=True):
                rows.append([value, name, label, *answer])
            for note in own_notes:
                notes[note][value] = None
    for note, where in notes.items():
        log.warning(f"Where {by} is {listing(where)}: {note}" if by else note)
    return _table(rows, by, has_means, references)


def _table(rows: list[list[Any]], by: str | None, has_means: bool, references: list[str]) -> Shares:
    """Rows from the model alone end early."""
    differences = [f"{MINUS}{one}{end}" for one in references for end in ("", ".low", ".high")]
    schema = _SCHEMA | (_OF_LABELS | dict.fromkeys(differences, float) if has_means else {})
    first = f"by.{by}" if by in schema else by or ""
    padded = [row + [None] * (1 + len(schema) - len(row)) for row in rows]
    table = pl.DataFrame(padded, {first: str, **schema}, orient="row").fill_nan(None)
    return Shares.of(table if by else table.drop(first), first or None, references)


def _gather(model: Profiler, batches: Batches, by: str | None, seed: int) -> dict[str, Census]:
    parts: dict[str, Census] = defaultdict(lambda: Census(model.models))
    count = len(batches) if isinstance(batches, Sized) else 1
    work, without_value = partial(_observe_parts, model.models, by, seed, count), 0
    for observed, left_out in map_batches(work, batches, "Reading authors"):
        without_value += left_out
        for value, part in observed.items():
            parts[value].add(part)
    if not parts:
        raise no_values(by) if by else no_authors()
    if without_value:
        log.warning(f"Left out {counted(without_value, 'author')} with no text under any {by}.")
    return parts


def _observe_parts(
    models: Models, by: str | None, seed: int, batches: int, batch: Corpus
) -> tuple[dict[str, Observed], int]:
    """Each value's authors, and the number who have none."""
    split = split_by(batch, by) if by else {EVERYONE: batch}
    observed = {value: observe(models, part, seed, batches) for value, part in split.items()}
    return observed, len(batch) - len({a for part in split.values() for a in part.authors})


def _from_labels(own: Means, references: list[Means | str | None]) -> Floats:
    blank = np.full_like(own.intervals, np.nan)
    differences = [
        difference(own, other) if isinstance(other, Means) and other is not own else blank
        for other in references
    ]
    counts = np.full(len(blank), own.labels), own.effective_labels.round()
    return np.column_stack([own.intervals, own.labels_only, *counts, *differences])


def _from_model(
    census: Census | None, name: str, classes: tuple[str, ...], shortage: str | None
) -> tuple[Floats, list[str]]:
    """Rows of the share, low and high, and what the user should know about them."""
    if census is None:
        why = shortage or "no author has text"
        return np.full((len(classes) or 1, 3), np.nan), [f"Cannot tell {name}: {why}."]
    answers, notes = shares_by_model(census, name, classes)
    return answers, [f"The labels of {name} are not used: {shortage}."] * bool(shortage) + notes
