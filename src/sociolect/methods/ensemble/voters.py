"""The voters of the ensemble: a regression for one view, genre and target."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Floats32, positions, shaped
from sociolect._base.sparse import SparseRows
from sociolect.corpus import Target
from sociolect.methods import linear
from sociolect.methods.base import Scores, State
from sociolect.methods.linear import Linear
from sociolect.stats.levels import as_levels
from sociolect.text.ngrams.chi_square import LazyTfidf
from sociolect.text.ngrams.tfidf import learn_idf

# The log odds of a class that a genre lacks.
_NEVER = -30.0


class Voter(NamedTuple):
    columns: NDArray[np.int32]
    model: Linear
    effects: Floats32  # columns × outputs, for explanations

    def opinion(self, texts: LazyTfidf) -> NDArray[np.floating]:
        """A probability for each class, or the estimate of a number."""
        outputs = self.model.apply(texts.matrix(self.columns)).astype(float)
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
        cls, counts: SparseRows, targets: Sequence[Target], min_df: int, keep: int | None, c: float
    ) -> "Panel":
        """Weigh all n-grams, and only then `keep` the best for each target, as the paper does."""
        texts, voters = LazyTfidf(counts, learn_idf(counts, min_df)), {}
        for target in targets:
            classes = as_levels(target)[0] if target.is_numeric else target
            columns = texts.best_columns(classes.values, keep or len(texts.idf))
            rows = texts.matrix(columns)
            model = _regress(rows, target, c)
            slopes = linear.label_slopes(rows, target.columns())
            effects = linear.effects(model.weights, slopes)
            voters[target.name] = Voter(columns.astype(np.int32), model, effects)
        return cls(texts.idf, voters)

    def opinions(self, counts: SparseRows) -> dict[str, NDArray[np.floating]]:
        texts = LazyTfidf(counts, self.idf)
        return {target: voter.opinion(texts) for target, voter in self.voters.items()}

    def state(self) -> State:
        voters = {
            target: {"columns": voter.columns, **voter.model.state()}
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
            voters[target] = Voter(columns, Linear.restore(one, len(columns)), np.empty(0, "f"))
        return cls(shaped(state["idf"], width).astype(np.float32), voters)


def opinions_of(panels: Sequence[Mapping[str, Panel]], counts: Mapping[str, SparseRows]) -> Scores:
    """For each target, texts × outputs × genres × views."""
    heard = [[panel.opinions(counts[view]) for view, panel in genre.items()] for genre in panels]
    return {
        target: np.transpose([[view[target] for view in genre] for genre in heard], (2, 3, 0, 1))
        for target in heard[0][0]
    }


def _regress(rows: Any, target: Target, c: float) -> Linear:
    """Ridge for a number. For classes, LIBLINEAR's logistic regression of each against the rest."""
    from sklearn.linear_model import LogisticRegression, Ridge

    def logistic(rows: Any, signs: Floats) -> Floats:
        model = LogisticRegression(C=c, solver="liblinear", max_iter=1000, random_state=0)
        return np.transpose(
            [np.append(model.fit(rows, y).coef_, model.intercept_) for y in signs.T]
        )

    rows, values = rows.astype(float), target.values[target.known]
    if not target.is_numeric:
        sizes = linear.class_sizes(target)
        odds = np.log(sizes.clip(1) / (len(values) - sizes).clip(1))
        return linear.one_against_rest(logistic, rows, target, np.where(sizes, odds, _NEVER))
    # One author's number is not kept. Zero is the mean of all the authors.
    weights, bias = np.zeros(rows.shape[1]), values.mean() if len(values) > 1 else 0
    if len(values) > 1 and rows.shape[1]:
        ridge = Ridge(alpha=1 / c).fit(rows[np.flatnonzero(target.known)], values)
        weights, bias = ridge.coef_, ridge.intercept_
    return Linear(weights[:, None].astype(np.float32), np.array([bias], np.float32))
