"""One view of `stack`: fitting its regressions, and scoring with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect.features import ridge
from sociolect.methods.base import State
from sociolect.methods.stack_problems import Block, Problems
from sociolect.parallel import thread_map
from sociolect.text.counting import Bags
from sociolect.text.vocabulary import Vocabulary

Table = NDArray[np.float32]


@dataclass(frozen=True)
class FittedView:
    """Its tables have a column for each regression and output."""

    vocabulary: Vocabulary
    blocks: list[ridge.Lanes]  # the weights and the importance, as `ridge.pack` lays them out
    biases: Table

    def rows(self, bags: Bags) -> csr_array:
        return _rows(self.vocabulary, bags)

    def sums_and_scales(self, rows: csr_array) -> tuple[Table, Table]:
        """Scores are `sums * scales + biases`."""
        sums, scales = ridge.apply(rows, self.blocks)
        return sums[:, : len(self.biases)], scales[:, : len(self.biases)]

    def score(self, bags: Bags) -> Table:
        sums, scales = self.sums_and_scales(self.rows(bags))
        return sums * scales + self.biases

    @cached_property
    def weights(self) -> Table:
        return ridge.unpack(self.blocks, len(self.biases))[0]

    def state(self) -> State:
        weights, importance = ridge.unpack(self.blocks, len(self.biases))
        tables = {"weights": weights, "importance": importance}
        return {"keys": self.vocabulary.keys, "biases": self.biases, **tables}

    @classmethod
    def restore(
        cls, keys: NDArray, biases: Table, weights: Table, importance: Table
    ) -> "FittedView":
        tables = (table.reshape(len(keys), len(biases)) for table in (weights, importance))
        return cls(Vocabulary(keys), ridge.pack(*tables), biases)


class Fit(NamedTuple):
    view: FittedView
    held_out: Table  # a row per text; NaN where no fold left its author out
    effects: Table  # a row per feature: what it adds to the score of an average author


def fit_view(bags: Bags, owners: NDArray, problems: Problems, fewest_users: int, steps: int) -> Fit:
    authors = len(problems.training)
    vocabulary = Vocabulary.learn(bags[:authors], fewest_users)
    columns = _rows(vocabulary, bags[:authors]).T.tocsr()
    excerpts = _rows(vocabulary, bags[authors:])
    held_out = np.full((len(owners), problems.width), np.nan, np.float32)
    weights, importance = np.zeros((2, len(vocabulary), problems.width), np.float32)
    biases, usual_scales = np.zeros((2, problems.width), np.float32)

    def solve(block: Block) -> None:
        weighting = block.importance(columns, fewest_users)
        fit = ridge.solve(
            columns, weighting, block.labels, block.included, block.penalties(), steps
        )
        of_excerpts = ridge.products(excerpts, fit.weights) * ridge.unit_scales(excerpts, weighting)
        scores = np.vstack([fit.sums, of_excerpts]) + fit.biases
        for lane, (fold, column) in enumerate(block.places):
            if fold is None:
                weights[:, column], importance[:, column] = fit.weights[:, lane], weighting[:, lane]
                biases[column], usual_scales[column] = (
                    fit.biases[lane],
                    np.median(fit.scales[:, lane]),
                )
            else:
                unseen = problems.training.folds[owners] == fold
                held_out[unseen, column] = scores[unseen, lane]

    list(thread_map(solve, problems.blocks()))
    effects = weights * usual_scales * (columns.sum(axis=1) / authors)[:, None]
    return Fit(FittedView(vocabulary, ridge.pack(weights, importance), biases), held_out, effects)


def _rows(vocabulary: Vocabulary, bags: Bags) -> csr_array:
    """The square root makes the sampling noise of frequent and rare counts alike."""
    rows = vocabulary.matrix(bags)
    np.sqrt(rows.data, out=rows.data)
    return rows
