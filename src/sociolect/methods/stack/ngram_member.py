"""A member of `stack`: ridge regressions on one kind of n-gram, each weighting them its own way."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats32, Integers, shaped
from sociolect._base.lanes import lane_rows
from sociolect._base.parallel import thread_map
from sociolect.methods import linear
from sociolect.methods.base import Attribution, Features, Indicators, Scores, State, Training
from sociolect.methods.outputs import Outputs
from sociolect.methods.stack.member import Member, Settings
from sociolect.methods.stack.problems import LaneProblems, Problems, Regression
from sociolect.solvers import ridge
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.ngrams.vocabulary import Vocabulary


class NgramMember(Member):
    """Its tables have a column for each regression and output.

    An n-gram needs two users, and one for each `rarest` timelines of text; see `Problems`.
    """

    kind = "ngrams"

    def __init__(
        self, name: str, analyzer: Analyzer, regressions: Sequence[Regression], rarest: int
    ) -> None:
        self.name, self.analyzer, self.regressions = name, analyzer, regressions
        self.rarest, self.columns = rarest, len(regressions)

    def fit(
        self,
        features: Features,
        owners: Integers,
        training: Training,
        folds: Sequence[int],
        settings: Settings,
    ) -> Scores:
        scaled = [one._replace(penalty=one.penalty * settings.penalty) for one in self.regressions]
        problems = Problems(training, scaled, self.rarest, folds)
        columns, excerpts = self._matrices(features, problems)
        held_out = np.full((len(owners), problems.width), np.nan, np.float32)
        shape = len(self.vocabulary), problems.width
        (weights, importance), effects = np.zeros((2, *shape), np.float32), np.zeros(shape, "f")
        self.outputs, self.biases = Outputs.of(training.targets), np.zeros(shape[1], np.float32)

        def solve(block: LaneProblems) -> None:
            weighting = block.importance(columns)
            fit = ridge.solve(
                columns, weighting, block.labels, block.included, block.penalties(), settings.steps
            )
            scales = ridge.unit_scales(excerpts, weighting)
            scores = np.vstack([fit.sums, ridge.products(excerpts, fit.weights) * scales])
            for lane, (fold, column) in enumerate(block.places):
                if fold is not None:
                    unseen = training.folds[owners] == fold
                    held_out[unseen, column] = scores[unseen, lane] + fit.biases[lane]
            # The problems that leave out no fold come first.
            if kept := [column for fold, column in block.places if fold is None]:
                lanes, own = slice(len(kept)), slice(kept[0], kept[-1] + 1)
                contrasts = block.standard_labels() * fit.scales / block.authors
                slopes = ridge.products(columns, lane_rows(len(contrasts), contrasts))
                effects[:, own] = linear.effects(fit.weights[:, lanes], slopes[:, lanes])
                weights[:, own], importance[:, own] = fit.weights[:, lanes], weighting[:, lanes]
                self.biases[own] = fit.biases[lanes]

        list(thread_map(solve, problems.blocks()))
        self.blocks, self._effects = ridge.pack(weights, importance), effects
        vars(self).pop("weights", None)
        return self.outputs.scores(held_out)

    def _matrices(self, features: Features, problems: Problems) -> tuple[ridge.Sparse, csr_array]:
        """Features × authors, and excerpts × features."""
        authors, min_df = len(problems.training), int(problems.min_df.min())
        self.vocabulary, counts = Vocabulary.learn_and_count(features, self.name, authors, min_df)
        rows = _rooted(counts)
        end = rows.indptr[authors]
        whole = rows.data[:end], rows.indices[:end], rows.indptr[: authors + 1]  # Slicing copies.
        return ridge.columns_of(csr_array(whole, (authors, len(self.vocabulary)))), rows[authors:]

    def name_features(self, texts: Sequence[str]) -> None:
        effects = self.outputs.scores(vars(self).pop("_effects"))
        self.top_features = linear.top_ngrams(effects, self.vocabulary, self.analyzer, texts)

    def _sums_and_scales(self, rows: csr_array) -> tuple[Floats32, Floats32]:
        sums, scales = ridge.apply(rows, self.blocks)
        return sums[:, : len(self.biases)], scales[:, : len(self.biases)]

    def score(self, features: Features) -> Scores:
        sums, scales = self._sums_and_scales(_rooted(self.vocabulary.matrix(features[self.name])))
        return self.outputs.scores(sums * scales + self.biases)

    @cached_property
    def weights(self) -> Floats32:
        return ridge.unpack(self.blocks, len(self.biases))[0]

    def attribute(self, text: str, features: Features, target: str) -> Attribution:
        row = _rooted(self.vocabulary.matrix(features[self.name]))
        starts, ends, sums = linear.spread(text, self.analyzer, self.vocabulary, row, self.weights)
        amounts = self.outputs.scores(sums * self._sums_and_scales(row)[1])[target]
        return Attribution(starts, ends, amounts, self.outputs.scores(self.biases[None])[target][0])

    def indicators(self, target: str) -> Indicators:
        return Indicators(self.top_features[target]["names"], self.top_features[target]["amounts"])

    def state(self) -> State:
        weights, importance = ridge.unpack(self.blocks, len(self.biases))
        return {
            "name": self.name,
            **self.analyzer.state(),
            "regressions": [[one.rarity, one.supervision, one.penalty] for one in self.regressions],
            "rarest": self.rarest,
            "outputs": self.outputs.classes,
            "keys": self.vocabulary.keys,
            "weights": weights,
            "importance": importance,
            "biases": self.biases,
            "top_features": self.top_features,
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        regressions = [Regression(*one) for one in state["regressions"]]
        member = cls(state["name"], Analyzer.restore(state), regressions, state["rarest"])
        member.outputs, member.vocabulary = Outputs(state["outputs"]), Vocabulary(state["keys"])
        shape = len(member.vocabulary), member.columns * len(member.outputs)
        member.blocks = ridge.pack(*(shaped(state[k], *shape) for k in ("weights", "importance")))
        member.biases, member.top_features = (
            shaped(state["biases"], shape[1]),
            state["top_features"],
        )
        return member


def _rooted(counts: csr_array) -> csr_array:
    """The square root makes the sampling noise of frequent and rare counts alike."""
    np.sqrt(counts.data, out=counts.data)
    return counts
