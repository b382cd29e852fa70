"""Whom to label, and how many more a pilot shows to be needed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sociolect._base.arrays import Floats, Integers
from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing, option
from sociolect.analysis.study.labels import Labels, shortage
from sociolect.analysis.study.roster import Roster, Wanted
from sociolect.analysis.study.study import Study, UnknownColumn
from sociolect.cluster.batches import Batches
from sociolect.corpus.columns import NEVER_LABELS, column_key, split_target
from sociolect.corpus.labels.spelling import natural_order
from sociolect.io.sheets import OWN_COLUMNS, STRATUM, STRATUM_SIZE, WEIGHT
from sociolect.stats.prediction_powered import planning
from sociolect.stats.prediction_powered.imputation import impute
from sociolect.stats.prediction_powered.means import means

_NO_VALUE = "(none)"
_NEEDED = {"target": str, "class": str, "labels": int, "low": int, "high": int}


class Strata(NamedTuple):
    names: list[str]
    of_authors: Integers

    @classmethod
    def of(cls, roster: Roster, by: str | None) -> "Strata":
        if by is None:
            return cls([""], np.zeros(len(roster), np.int64))
        if column_key(by) not in roster.table:
            raise UnknownColumn(by)
        cells = roster.table[column_key(by)].fill_null(_NO_VALUE)
        names = sorted(cells.unique(), key=natural_order)
        return cls(names, cells.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64))

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.of_authors)


def labels_needed(
    study: Study, names: Sequence[str], strata: Strata, margin: float
) -> pl.DataFrame:
    """A row for each class or number, with the labels that give it an interval of ± `margin`."""
    targets, authors = list(map(study.labels.target, names)), len(study.roster)
    samplings = [study.sampling([target]) for target in targets]
    for target, sampling in zip(targets, samplings, strict=True):
        why = shortage(sampling)
        if why or np.ptp(study.for_everyone(target).values[sampling.labelled]) == 0:
            raise SociolectError(
                f"{study.labels.name} is too small a pilot for {target.name}: "
                f"{why or 'all its labels are alike'}. Label more authors; 100 are a good start."
            )
    predictions, rows = study.predict(targets), []
    learning = planning.LEARNING_WITH_SOURCES if study.learner.recipe.sources else planning.LEARNING
    roots = np.sqrt(strata.sizes)
    planned = _effect_of_weights(roots, roots)
    for own, sampling in zip(targets, samplings, strict=True):
        target = study.for_everyone(own)
        imputation = impute(target, predictions[own.name], sampling)
        pilot = means(target, imputation, sampling, np.arange(authors))
        design = planned / _effect_of_weights(sampling.weights)
        counts = planning.labels_needed(pilot, authors, margin, learning, design).astype(int)
        for label, count in zip(own.classes or [None], counts.tolist(), strict=True):
            rows.append((own.name, label, *count))
    return pl.DataFrame(rows, _NEEDED, orient="row")


def _effect_of_weights(weights: Floats, counts: Floats | None = None) -> float:
    """Kish's design effect, for a sample with so many authors of each weight."""
    return float(np.average(weights**2, weights=counts) / np.average(weights, weights=counts) ** 2)


def allocation(
    strata: Strata, earlier: Integers, count: int | None, needed: pl.DataFrame | None
) -> Integers:
    """The rows for each stratum: `count` in all, or else enough for every class."""
    authors = len(strata.of_authors)
    if count is not None and count > authors:
        raise SociolectError(
            f"The corpus has {counted(authors, 'author')}, fewer than {count:,}. Lower "
            f"{option('n')}."
        )
    wanted = count if count is not None else 0 if needed is None else max(needed["labels"])
    least = np.bincount(strata.of_authors[earlier], minlength=len(strata.names))
    counts = planning.allocate(strata.sizes, wanted, least)
    if count is not None and counts.sum() > count:
        raise SociolectError(
            f"{option('n', count)} is too few: the sheet holds any pilot's authors, and "
            f"{planning.FEWEST_IN_A_STRATUM} of every stratum. Give at least {counts.sum():,}."
        )
    return counts


def draw_sheet(
    batches: Batches,
    roster: Roster,
    strata: Strata,
    earlier: Integers,
    counts: Integers,
    names: Sequence[str],
    pilot: Labels | None,
    seed: int,
) -> pl.DataFrame:
    """The pilot's authors with their labels, and then new ones in a random order."""
    sizes = strata.sizes
    rows = planning.draw(strata.of_authors, counts, earlier, seed)
    ids, own = roster.authors.gather(rows), strata.of_authors[rows]
    documents = Roster.of(batches, Wanted(set(ids))).documents
    texts = documents.group_by("author").agg(pl.col("text").str.join("\n"))
    design: dict[str, Any] = {STRATUM_SIZE: sizes[own], WEIGHT: (sizes / counts)[own]}
    if strata.names != [""]:
        design = {STRATUM: pl.Series(strata.names).gather(own), **design}
    table = ids.to_frame().join(_labels(names, pilot), "author", "left", maintain_order="left")
    table = table.join(texts, "author", "left", maintain_order="left")
    return table.hstack(pl.DataFrame(design)).cast({"author": roster.id_type})


def pilot_rows(
    roster: Roster, strata: Strata, pilot: Labels | None, names: Sequence[str]
) -> Integers:
    """Only a pilot drawn at random, or by the same strata, is a random part of each stratum."""
    if pilot is None:
        return np.zeros(0, np.int64)
    rows = roster.rows_of(pilot.corpus.authors)
    if (rows < 0).any():
        raise SociolectError(
            f"{pilot.name} has authors who are not in {roster.name}: "
            f"{listing(np.array(pilot.corpus.authors)[rows < 0], 3)}. Give the corpus from which "
            "the pilot was drawn."
        )
    is_same = pilot.stratum_sizes is not None and np.array_equal(
        pilot.stratum_sizes, strata.sizes[strata.of_authors[rows]]
    )
    weights = pilot.weights(np.ones(len(rows), np.bool_))
    if not is_same and np.ptp(weights) > 1e-6 * weights.max():
        raise SociolectError(
            f"{pilot.name} was drawn by other strata, so its weights would be wrong. Give the same "
            f"corpus and {option('by')} as for the pilot."
        )
    if pilot.stratum_sizes is None:  # A survey's table may list everyone, and label few.
        return rows[np.any([pilot.target(name).known for name in names], axis=0)]
    return rows


def _labels(names: Sequence[str], pilot: Labels | None) -> pl.DataFrame:
    """All that the pilot's table says, and an empty column for each other name."""
    columns: dict[str, Sequence[str | None]] = {"author": pilot.corpus.authors if pilot else []}
    if pilot:
        columns |= {name: pilot.corpus.column(name) for name in pilot.columns}
    for name in (split_target(request)[0] for request in names):
        if column_key(name) in (*NEVER_LABELS, *OWN_COLUMNS):
            raise SociolectError(
                f"The sheet has its own column {name}. Choose another name for {option('targets')}."
            )
        if column_key(name) not in map(column_key, columns):
            columns[name] = [None] * len(columns["author"])
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
