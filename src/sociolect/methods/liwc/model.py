"""What `liwc` learns for one target."""

from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Floats, Integers, positions, shaped
from sociolect.corpus import Target
from sociolect.methods.base import State, output_count
from sociolect.methods.liwc.settings import Settings
from sociolect.solvers.discriminant import Discriminant
from sociolect.solvers.landmarks import LandmarkSvm
from sociolect.stats.levels import as_levels
from sociolect.text.privacy import FEWEST_AUTHORS


class Model(NamedTuple):
    """One target's chosen columns and classifier. With a single class there is no classifier."""

    columns: Integers
    classifier: LandmarkSvm | Discriminant | None
    meanings: Floats  # the target's class, or the number, that each class of the classifier is
    outputs: int
    is_numeric: bool

    @classmethod
    def fit(
        cls,
        z_scores: Floats,
        candidates: Integers,
        target: Target,
        groups: Integers,
        settings: Settings,
        seed: int,
    ) -> "Model":
        rows, groups, target = (
            z_scores[target.known],
            groups[target.known],
            target.take(target.known),
        )
        if target.is_numeric:
            levels, meanings = as_levels(target, FEWEST_AUTHORS)
            labels = levels.values.astype(np.int64)
        else:
            meanings, labels = np.unique(target.values, return_inverse=True)
        columns = candidates[(rows[:, candidates] != rows[:1, candidates]).any(axis=0)]
        classifier: LandmarkSvm | Discriminant | None = None
        if len(meanings) < 2 or not len(columns):
            commonest = meanings[np.bincount(labels).argmax()] if len(labels) else 0.0
            columns, meanings = columns[:0], np.array([commonest])
        else:
            if selector := settings.selector(target.is_numeric, seed):
                y = meanings[labels] if target.is_numeric else labels
                columns = columns[selector.fit(rows[:, columns], y, groups).columns_]
            if settings.classifier == "lda":
                classifier = Discriminant.fit(rows[:, columns], labels)
            else:
                classifier = LandmarkSvm.fit(rows[:, columns], labels, settings.nu, seed)
        return cls(columns, classifier, meanings, output_count(target), target.is_numeric)

    def score(self, z_scores: Floats) -> Floats:
        rows = z_scores[:, self.columns]
        if self.is_numeric:
            levels = self.classifier.predict(rows) if self.classifier else [0] * len(rows)
            return self.meanings[levels][:, None]
        seen = self.classifier.scores(rows) if self.classifier else np.zeros((len(rows), 1))
        # A class with no training author comes last.
        scores = np.repeat(seen.min(axis=1, keepdims=True) - 1, self.outputs, axis=1)
        scores[:, self.meanings.astype(int)] = seen
        return scores

    def state(self) -> State:
        return {
            "columns": self.columns,
            "classifier": self.classifier and self.classifier.state(),
            "meanings": self.meanings,
            "outputs": self.outputs,
            "is_numeric": self.is_numeric,
        }

    @classmethod
    def restore(cls, state: State, settings: Settings, features: int) -> "Model":
        kind = Discriminant if settings.classifier == "lda" else LandmarkSvm
        columns, stored = positions(state["columns"], features), state["classifier"]
        meanings = shaped(state["meanings"], len(state["meanings"]) if stored else 1)
        if not state["is_numeric"]:
            positions(meanings.astype(int), state["outputs"])
        classifier = stored and kind.restore(stored, len(columns), len(meanings))
        return cls(columns, classifier, meanings, state["outputs"], state["is_numeric"])
