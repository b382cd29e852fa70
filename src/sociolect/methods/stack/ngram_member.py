"""One view of `stack`: fitting its regressions, and scoring with them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats32
from sociolect._base.lanes import lane_rows
from sociolect._base.parallel import thread_map
from sociolect.methods import linear
from sociolect.methods.base import Features, State
from sociolect.methods.stack.problems import LaneProblems, Problems
from sociolect.solvers import ridge
from sociolect.text.ngrams.counting import Bags
from sociolect.text.ngrams.vocabulary import Vocabulary


@dataclass(frozen=True)
class FittedView:
    """Its tables have a column for each regression and output."""

    vocabulary: Vocabulary
    blocks: list[ridge.Lanes]  # the weights and the importance, as `ridge.pack` lays them out
    biases: Floats32

    def rows(self, bags: Bags) -> csr_array:
        return _rooted(self.vocabulary.matrix(bags))

    def sums_and_scales(self, rows: csr_array) -> tuple[Floats32, Floats32]:
        """Scores are `sums * scales + biases`."""
        sums, scales = ridge.apply(rows, self.blocks)
        return sums[:, : len(self.biases)], scales[:, : len(self.biases)]

    def score(self, bags: Bags) -> Floats32:
        sums, scales = self.sums_and_scales(self.rows(bags))
        return sums * scales + self.biases

    @cached_property
    def weights(self) -> Floats32:
        return ridge.unpack(self.blocks, len(self.biases))[0]

    def state(self) -> State:
        weights, importance = ridge.unpack(self.blocks, len(self.biases))
        tables = {"weights": weights, "importance": importance}
        return {"keys": self.vocabulary.keys, "biases": self.biases, **tables}

    @classmethod
    def restore(
        cls, keys: NDArray, biases: Floats32, weights: Floats32, importance: Floats32
    ) -> "FittedView":
        tables = (table.reshape(len(keys), len(biases)) for table in (weights, importance))
        return cls(Vocabulary(keys), ridge.pack(*tables), biases)


class Matrices(NamedTuple):
    vocabulary: Vocabulary
    columns: csr_array  # features × authors
    excerpts: csr_array  # excerpts × features

    @classmethod
    def of(cls, features: Features, view: str, problems: Problems) -> "Matrices":
        authors, min_df = len(problems.training), int(problems.min_df.min())
        vocabulary, counts = Vocabulary.learn_and_count(features, view, authors, min_df)
        rows = _rooted(counts)
        end = rows.indptr[authors]
        whole = rows.data[:end], rows.indices[:end], rows.indptr[: authors + 1]  # Slicing copies.
        columns = csr_array(whole, (authors, len(vocabulary))).T.tocsr()
        return cls(vocabulary, columns, rows[authors:])


class ViewFit(NamedTuple):
    view: FittedView
    held_out: Floats32  # a row per text; NaN where no fold left its author out
    effects: Floats32  # a row per feature; see `linear.effects`


def fit_view(matrices: Matrices, owners: NDArray, problems: Problems, steps: int) -> ViewFit:
    vocabulary, columns, excerpts = matrices
    held_out = np.full((len(owners), problems.width), np.nan, np.float32)
    weights, importance, effects = np.zeros((3, len(vocabulary), problems.width), np.float32)
    biases = np.zeros(problems.width, np.float32)

    def solve(block: LaneProblems) -> None:
        weighting = block.importance(columns)
        fit = ridge.solve(
            columns, weighting, block.labels, block.included, block.penalties(), steps
        )
        of_excerpts = ridge.products(excerpts, fit.weights) * ridge.unit_scales(excerpts, weighting)
        scores = np.vstack([fit.sums, of_excerpts]) + fit.biases
        for lane, (fold, column) in enumerate(block.places):
            if fold is not None:
                unseen = problems.training.folds[owners] == fold
                held_out[unseen, column] = scores[unseen, lane]
        # The problems that leave out no fold come first.
        if kept := [column for fold, column in block.places if fold is None]:
            lanes, own = slice(len(kept)), slice(kept[0], kept[-1] + 1)
            contrasts = lane_rows(
                len(fit.scales), block.standard_labels() * fit.scales / block.authors
            )
            slopes = ridge.products(columns, contrasts)
            effects[:, own] = linear.effects(fit.weights[:, lanes], slopes[:, lanes])
            weights[:, own], importance[:, own] = fit.weights[:, lanes], weighting[:, lanes]
            biases[own] = fit.biases[lanes]

    list(thread_map(solve, problems.blocks()))
    return ViewFit(
        FittedView(vocabulary, ridge.pack(weights, importance), biases), held_out, effects
    )


def _rooted(rows: csr_array) -> csr_array:
    """The square root makes the sampling noise of frequent and rare counts alike."""
    np.sqrt(rows.data, out=rows.data)
    return rows
