"""A model's estimates about a corpus, and the table of predictions made from them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sociolect._base.arrays import Mask
from sociolect._base.errors import SociolectError
from sociolect.corpus import Corpus, Target
from sociolect.corpus.labels.spelling import natural_order
from sociolect.profiler.fitted_target import blank_predictions, record
from sociolect.profiler.monolingual import MonolingualModel, RawScores
from sociolect.stats.measures import TargetPredictions

UNFAMILIAR = "unfamiliar"

Models = Mapping[str | None, MonolingualModel]


def all_classes(models: Models) -> dict[str, tuple[str, ...]]:
    """Each target's classes in any language; none for a number."""
    found: dict[str, set[str]] = {}
    for model in models.values():
        for name, target in model.targets.items():
            found.setdefault(name, set()).update(target.classes)
    return {name: tuple(sorted(classes, key=natural_order)) for name, classes in found.items()}


def column_names(name: str, classes: tuple[str, ...], evidence: bool) -> list[str]:
    """The columns that follow a target's own."""
    if not classes:
        return [f"{name}.low", f"{name}.high"]
    suffixes = ("", ".log10_lr") if evidence else ("",)
    return [f"{name}.{label}{suffix}" for suffix in suffixes for label in classes]


def check_column_names(corpus: Corpus) -> None:
    taken = {"author", UNFAMILIAR}
    for name, target in corpus.targets.items():
        for column in name, *column_names(name, target.classes, evidence=True):
            if column in taken:
                raise SociolectError(
                    f"The predictions for {name!r} would have a second column {column!r}. "
                    f"Rename that column of {corpus.name}."
                )
            taken.add(column)


@dataclass(frozen=True)
class Predictions:
    """Arrays with a row per text. `targets[name].estimates` is NaN where there is no answer."""

    targets: dict[str, TargetPredictions]
    answered: Mask
    unfamiliar: Mask

    @classmethod
    def blank(cls, targets: list[Target]) -> "Predictions":
        flags = np.zeros((2, len(targets[0].values)), np.bool_)
        return cls({target.name: blank_predictions(target) for target in targets}, *flags)

    def enter(self, rows: NDArray, model: MonolingualModel, raw: RawScores) -> None:
        self.answered[rows], self.unfamiliar[rows] = True, raw.unfamiliar
        found = model.estimate(raw)
        chosen = model.choose(found)
        for name, estimates in found.items():
            answers, fitted = self.targets[name], model.targets[name]
            columns = [answers.truth.classes.index(label) for label in fitted.classes] or None
            record(answers, rows, estimates, fitted.calibration, columns, chosen.get(name))

    def take(self, rows: NDArray) -> "Predictions":
        answers = {name: one.take(rows) for name, one in self.targets.items()}
        return Predictions(answers, self.answered[rows], self.unfamiliar[rows])

    def paste(self, rows: NDArray, part: "Predictions") -> None:
        self.answered[rows], self.unfamiliar[rows] = part.answered, part.unfamiliar
        for ours, theirs in zip(self.targets.values(), part.targets.values(), strict=True):
            ours.estimates[rows], ours.guesses[rows] = theirs.estimates, theirs.guesses
            ours.chosen[rows] = theirs.chosen
            if ours.evidence is not None:
                ours.evidence[rows] = theirs.evidence

    def table(self, ids: pl.Series, min_confidence: float, evidence: bool) -> pl.DataFrame:
        columns = [ids]
        for name, answers in self.targets.items():
            classes, values = answers.truth.classes, answers.estimates
            names = column_names(name, classes, evidence)
            if classes:
                confident = answers.confidence >= min_confidence
                best = np.where(confident, answers.chosen, len(classes))
                columns.append(pl.Series(name, [*classes, None], pl.String).gather(best))
            else:
                names.insert(0, name)
            if evidence and answers.evidence is not None:
                # No ratio holds for unfamiliar text, or for a class that its language lacks.
                unsupported = self.unfamiliar[:, None] | (answers.guesses == 0)
                values = np.hstack([values, np.where(unsupported, np.nan, answers.evidence)])
            pairs = zip(names, np.ascontiguousarray(values.T), strict=True)
            columns += [pl.Series(column, cells, nan_to_null=True) for column, cells in pairs]
        flags = np.ma.masked_array(self.unfamiliar, ~self.answered).tolist()
        return pl.DataFrame([*columns, pl.Series(UNFAMILIAR, flags, pl.Boolean)])
