"""A member of `stack` that turns a source's columns into scores for this model's targets."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sociolect._base.arrays import Floats, Floats32, Integers, Mask, shaped
from sociolect._base.blas import one_blas_thread
from sociolect.corpus import Target
from sociolect.corpus.columns import column_key
from sociolect.methods.base import (
    Attribution,
    Authors,
    Features,
    Indicators,
    Scores,
    State,
    Training,
    output_count,
    weighted_sum,
)
from sociolect.methods.source import ColumnGroup, Source
from sociolect.methods.stack.member import Member, Settings, class_scales
from sociolect.solvers.bayesian_ridge import BayesianRidge

# In deviations. A lexicon gives a text of three words an age of 600.
_FARTHEST = 4


class _Mapping(NamedTuple):
    """From a source's columns to one target's scores, which are zero for the average author."""

    means: Floats32
    scales: Floats32
    weights: Floats32  # the source's columns × outputs × score columns

    def apply(self, rows: Floats32) -> Floats32:
        return np.tensordot(_standardised(rows, self.means, self.scales), self.weights, 1)


class SourceMember(Member):
    """One score column is learned from the labels, whatever the source is about.

    The other is the source's own answer if it has the same target, which costs no labels.
    """

    kind = "source"
    columns = 2

    def __init__(self, source: Source) -> None:
        self.source, self.name = source, f"source {source.name}"
        self.mappings: dict[str, _Mapping] = {}

    def extract(self, authors: Authors) -> Features:
        return {self.name: self.source.columns(authors.texts)}

    def fit(
        self,
        features: Features,
        owners: Integers,
        training: Training,
        folds: Sequence[int],
        settings: Settings,
    ) -> Scores:
        rows = features[self.name]
        held_out = {
            one.name: np.full((len(owners), output_count(one), self.columns), np.nan, np.float32)
            for one in training.targets
        }
        with one_blas_thread():
            self.mappings = self._learn(rows, training.targets, np.ones(len(training), np.bool_))
            for fold in folds:
                unseen, inside = training.folds[owners] == fold, training.folds != fold
                for name, one in self._learn(rows, training.targets, inside).items():
                    held_out[name][unseen] = one.apply(rows[unseen])
        return held_out

    def _learn(self, rows: Floats32, targets: list[Target], inside: Mask) -> dict[str, _Mapping]:
        groups, mappings, authors = self.source.groups, {}, None
        for target in targets:
            known = np.flatnonzero(inside & target.known)
            if authors is None or not np.array_equal(authors, known):
                authors = known
                own = rows[known] if len(known) else np.zeros_like(rows[:1])
                means, deviations = own.mean(axis=0), own.std(axis=0)
                varies = deviations > 1e-5 * np.abs(means)
                scales = (varies / np.where(varies, deviations, 1)).astype(np.float32)
                ridge = BayesianRidge(_standardised(own, means, scales), [g.width for g in groups])
            direct = _same_target(groups, target) * deviations[:, None]
            labels = target.columns()[known] * class_scales(target.take(known))
            learned = ridge.weights(labels) if len(known) else 0 * direct
            weights = np.stack([learned, direct], axis=2).astype(np.float32)
            mappings[target.name] = _Mapping(means, scales, weights)
        return mappings

    def name_features(self, texts: Sequence[str]) -> None:
        """A source is shown as a whole."""

    def score(self, features: Features) -> Scores:
        return {name: one.apply(features[self.name]) for name, one in self.mappings.items()}

    def attribute(self, text: str, features: Features, target: str, weights: Floats) -> Attribution:
        (whole,), nowhere = self.score(features)[target], np.zeros(0, np.int64)
        return Attribution(nowhere, nowhere, np.zeros(0), float(weighted_sum(whole, weights)))

    def indicators(self, target: str) -> Indicators:
        return Indicators([], self.mappings[target].weights[:0])

    def state(self) -> State:
        """The source itself is stored with the method's context."""
        mappings = {name: one._asdict() for name, one in self.mappings.items()}
        return {"source": self.source.name, "mappings": mappings}

    @classmethod
    def restore(cls, state: State) -> Self:
        member = cls({one.name: one for one in state["sources"]}[state["source"]])
        width = sum(group.width for group in member.source.groups)
        for name, one in state["mappings"].items():
            weights = shaped(one["weights"], width, one["weights"].shape[1], cls.columns)
            means, scales = shaped(one["means"], width), shaped(one["scales"], width)
            member.mappings[name] = _Mapping(means, scales, weights)
        return member


def _standardised(rows: Floats32, means: Floats32, scales: Floats32) -> Floats32:
    return np.clip((rows - means) * scales, -_FARTHEST, _FARTHEST)


def _same_target(groups: list[ColumnGroup], target: Target) -> Floats:
    """Columns × outputs, with 1 where a column is the source's own score for that output.

    Classes are known by their names, so `sex` finds `gender`. Numbers, and classes such as
    yes and no, say nothing of what they measure, so the targets' names must agree too.
    """
    table = np.zeros((sum(group.width for group in groups), output_count(target)))
    wanted, start = [name.casefold() for name in target.classes], 0
    for group in groups:
        classes = [name.casefold() for name in group.classes]
        same_name = column_key(group.name) == column_key(target.name)
        if wanted and set(wanted) <= set(classes) and (same_name or not _are_codes(wanted)):
            table[[start + classes.index(name) for name in wanted], range(len(wanted))] = 1
        elif same_name and not wanted and not classes and group.width == 1:
            table[start] = 1
        start += group.width
    return table


def _are_codes(classes: list[str]) -> bool:
    common = {"yes", "no", "y", "n", "true", "false", "high", "medium", "low"}
    return all(name in common or name.isdecimal() for name in classes)
