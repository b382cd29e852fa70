"""A member of `stack`: ridge regressions on one kind of n-gram, each weighting them its own way."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from sociolect._base.arrays import Floats, Integers, shaped
from sociolect._base.parallel import thread_map
from sociolect._base.sparse import SparseRows
from sociolect._base.tiles import TiledMatrix
from sociolect.methods import linear
from sociolect.methods.base import Attribution, Features, Indicators, Scores, State, Training
from sociolect.methods.outputs import Outputs
from sociolect.methods.stack.importance import importance
from sociolect.methods.stack.member import Member, Settings
from sociolect.methods.stack.problems import LaneProblems, Problems, Regression
from sociolect.methods.stack.weight_table import WeightTable
from sociolect.solvers import ridge
from sociolect.solvers.products import column_sums, row_sums
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.ngrams.postings import Ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary

NGRAMS = "ngrams"  # the raw feature that all these members share


class NgramMember(Member):
    """Its tables have a column for each regression and output.

    A count enters as its square root, which makes the sampling noise of frequent and rare counts
    alike. An n-gram needs two users, and one for each `rarest` timelines of text; see `Problems`.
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
        whole, left_out = np.arange(len(owners)) < len(training), training.folds[owners]
        parts = np.flatnonzero(whole), np.flatnonzero(~whole & np.isin(left_out, folds))
        authors, excerpts = self._matrices(features[NGRAMS], parts, int(problems.min_df.min()))
        scored = np.concatenate(parts)
        held_out = np.full((len(owners), problems.width), np.nan, np.float32)
        self.table = WeightTable.blank(len(self.vocabulary), problems.width)
        self._effects = np.zeros((len(self.vocabulary), problems.width), np.float32)
        self.outputs, self.biases = Outputs.of(training.targets), np.zeros(problems.width, "f")
        steps = settings.steps or ridge.enough_steps(len(training))

        def solve(block: LaneProblems) -> None:
            weighting = importance(block, authors)
            fit = ridge.solve(
                authors, weighting, block.labels, block.included, block.penalties(), steps
            )
            scales = ridge.unit_scales(excerpts, weighting)
            scores = np.vstack([fit.sums, row_sums(excerpts, fit.weights) * scales])
            for lane, (fold, column) in enumerate(block.places):
                if fold is not None:
                    unseen = left_out[scored] == fold
                    held_out[scored[unseen], column] = scores[unseen, lane] + fit.biases[lane]
            # The problems that leave out no fold come first.
            if kept := [column for fold, column in block.places if fold is None]:
                lanes, own = slice(len(kept)), slice(kept[0], kept[-1] + 1)
                self.table.enter(own, fit.weights, weighting)
                self.biases[own] = fit.biases[lanes]
                contrasts = block.standard_labels() * fit.scales / block.authors
                slopes = column_sums(authors, contrasts, out=weighting)
                self._effects[:, own] = linear.effects(fit.weights[:, lanes], slopes[:, lanes])

        list(thread_map(solve, problems.blocks()))
        return self.outputs.scores(held_out)

    def _matrices(
        self, ngrams: Ngrams, parts: Sequence[Integers], min_df: int
    ) -> list[TiledMatrix]:
        """The authors' and the excerpts'. Frequent features come first, to share the cache."""
        keys, matrices = ngrams.postings(self.name, parts)
        users = matrices[0].column_sizes()
        columns = np.flatnonzero(users >= min_df)
        columns = columns[np.argsort(-users[columns], kind="stable")]
        self.vocabulary = Vocabulary(keys[columns])
        return list(thread_map(lambda matrix: matrix.take_columns(columns), matrices))

    def name_features(self, texts: Sequence[str]) -> None:
        effects = self.outputs.scores(vars(self).pop("_effects"))
        self.top_features = linear.top_ngrams(effects, self.vocabulary, self.analyzer, texts)

    def _rows(self, features: Features) -> SparseRows:
        counts = features[NGRAMS].counts(self.name, self.vocabulary)
        np.sqrt(counts.values, out=counts.values)
        return counts

    def score(self, features: Features) -> Scores:
        sums, scales = self.table.apply(self._rows(features))
        return self.outputs.scores(sums * scales + self.biases)

    def attribute(self, text: str, features: Features, target: str, weights: Floats) -> Attribution:
        row, on_table = self._rows(features), self.outputs.table_weights(target, weights)
        (scales,) = self.table.apply(row)[1]
        parts = linear.feature_parts(row.matrix(), self.table, scales * on_table)
        spread = linear.spread(text, self.analyzer, self.vocabulary, parts)
        return Attribution(*spread, float(self.biases @ on_table))

    def indicators(self, target: str) -> Indicators:
        return Indicators(self.top_features[target]["names"], self.top_features[target]["amounts"])

    def state(self) -> State:
        return {
            "name": self.name,
            **self.analyzer.state(),
            "regressions": [[one.rarity, one.supervision, one.penalty] for one in self.regressions],
            "rarest": self.rarest,
            "outputs": self.outputs.classes,
            "keys": self.vocabulary.keys,
            **self.table.state(),
            "biases": self.biases,
            "top_features": self.top_features,
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        regressions = [Regression(*one) for one in state["regressions"]]
        member = cls(state["name"], Analyzer.restore(state), regressions, state["rarest"])
        member.outputs, member.vocabulary = Outputs(state["outputs"]), Vocabulary(state["keys"])
        shape = len(member.vocabulary), member.columns * len(member.outputs)
        member.table = WeightTable.restore(state, *shape)
        member.biases = shaped(state["biases"], shape[1])
        member.top_features = state["top_features"]
        return member
