"""The voters of the ensemble: a regression for one view, genre and target."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats32, positions, shaped
from sociolect._base.sparse import SparseRows
from sociolect.corpus import Target
from sociolect.methods import linear
from sociolect.methods.base import Scores, State
from sociolect.methods.ensemble.counts import LayeredCounts
from sociolect.methods.linear import Linear
from sociolect.solvers.logistic import fit_logistic
from sociolect.stats.levels import as_levels
from sociolect.text.ngrams.chi_square import ColumnSet, LazyTfidf
from sociolect.text.ngrams.tfidf import learn_idf

# The log odds of a class that a genre lacks.
_NEVER = -30.0

Layers = Sequence[SparseRows]


class Voter(NamedTuple):
    chosen: ColumnSet
    model: Linear
    effects: Floats32  # columns × outputs, for explanations

    def opinion(self, texts: LazyTfidf) -> NDArray[np.floating]:
        """A probability for each class, or the estimate of a number."""
        outputs = self.model.apply(texts.matrix(self.chosen)).astype(float)
        if outputs.shape[1] == 1:
            return outputs
        chances = 1 / (1 + np.exp(-outputs))
        return chances / chances.sum(axis=1, keepdims=True)


class Panel(NamedTuple):
    """The weighting of one view in one genre, and its voter for each target."""

    idf: Floats32
    voters: dict[str, Voter]

    @classmethod
    def fit(
        cls,
        counts: LayeredCounts,
        targets: Sequence[Target],
        min_df: int,
        keep: int | None,
        c: float,
    ) -> "Panel":
        """Weigh all n-grams, and only then `keep` the best for each target, as the paper does."""
        texts, voters = LazyTfidf(counts.layers, learn_idf(*counts.layers, min_df=min_df)), {}
        keys = counts.vocabulary.keys
        for alike in [[target] for target in targets] if keep else [targets]:
            classes = as_levels(alike[0])[0] if alike[0].is_numeric else alike[0]
            chosen = texts.best_columns(classes.values, keep or len(keys), keys)
            rows = texts.matrix(chosen)
            models = _logistic(rows, [target for target in alike if not target.is_numeric], c)
            for target in alike:
                model = _ridge(rows, target, c) if target.is_numeric else models[target.name]
                effects = linear.effects(model.weights, linear.label_slopes(rows, target.columns()))
                voters[target.name] = Voter(chosen, model, effects)
        return cls(texts.idf, voters)

    def opinions(self, counts: Layers) -> dict[str, NDArray[np.floating]]:
        texts = LazyTfidf(counts, self.idf)
        return {target: voter.opinion(texts) for target, voter in self.voters.items()}

    def state(self) -> State:
        voters = {
            target: {"columns": voter.chosen.columns, **voter.model.state()}
            for target, voter in self.voters.items()
        }
        return {"idf": self.idf, "voters": voters}

    @classmethod
    def restore(cls, state: State, width: int) -> "Panel":
        voters = {}
        for target, one in state["voters"].items():
            columns = positions(one["columns"], width)
            if (np.diff(columns) <= 0).any():
                raise ValueError("a voter's columns are out of order")
            model = Linear.restore(one, len(columns))
            voters[target] = Voter(ColumnSet.of(columns, width), model, np.empty(0, "f"))
        return cls(shaped(state["idf"], width).astype(np.float32), voters)


def opinions_of(panels: Sequence[Mapping[str, Panel]], counts: Mapping[str, Layers]) -> Scores:
    """For each target, texts × outputs × genres × views."""
    heard = [[panel.opinions(counts[view]) for view, panel in genre.items()] for genre in panels]
    return {
        target: np.transpose([[view[target] for view in genre] for genre in heard], (2, 3, 0, 1))
        for target in heard[0][0]
    }


def _logistic(rows: csr_array, targets: Sequence[Target], c: float) -> dict[str, Linear]:
    """Of each class against the rest. All the targets are solved together."""
    problems, models = {target.name: linear.OneAgainstRest(target) for target in targets}, {}
    signs = np.hstack([np.empty((rows.shape[0], 0)), *(one.signs for one in problems.values())])
    solved = fit_logistic(rows, signs, c)
    for name, problem in problems.items():
        own, solved = np.hsplit(solved, [problem.signs.shape[1]])
        odds = np.log(problem.sizes.clip(1) / (problem.sizes.sum() - problem.sizes).clip(1))
        models[name] = problem.model(own, np.where(problem.sizes, odds, _NEVER))
    return models


def _ridge(rows: csr_array, target: Target, c: float) -> Linear:
    values = target.values[target.known]
    # One author's number is not kept. Zero is the mean of all the authors.
    weights, bias = np.zeros(rows.shape[1]), values.mean() if len(values) > 1 else 0
    if len(values) > 1 and rows.shape[1]:
        from sklearn.linear_model import Ridge

        ridge = Ridge(alpha=1 / c).fit(rows[np.flatnonzero(target.known)].astype(float), values)
        weights, bias = ridge.coef_, ridge.intercept_
    return Linear(weights[:, None].astype(np.float32), np.array([bias], np.float32))
