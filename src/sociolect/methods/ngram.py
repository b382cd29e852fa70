"""N-GrAM (Basile et al., winner of PAN 2017): word and character tf-idf, and a linear SVM."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, shaped
from sociolect._base.errors import SociolectError
from sociolect._base.sparse import ScaledRows
from sociolect.methods import linear
from sociolect.methods.base import (
    Attribution,
    Authors,
    Context,
    Features,
    Scores,
    State,
    Training,
)
from sociolect.methods.ngram_method import CountMatrixMethod
from sociolect.methods.outputs import Outputs, label_columns
from sociolect.solvers.dual_descent import fit_sparse_svms
from sociolect.text.ngrams.chi_square import LazyTfidf
from sociolect.text.ngrams.count_matrix import Counts
from sociolect.text.ngrams.counting import LONGEST_NGRAM, Analyzer
from sociolect.text.ngrams.tfidf import Tfidf, learn_idf, make_sublinear
from sociolect.text.texts import Texts

# Of a margin, or in deviations of a number.
_TOLERANCE = 0.01


@dataclass(frozen=True)
class Settings:
    words: tuple[int, ...] = (1, 2)
    characters: tuple[int, ...] = (3, 5)
    min_df: int = 2
    c: float = 1.0

    def __post_init__(self) -> None:
        for lengths in self.words, self.characters:
            if len(lengths) != 2 or not lengths[0] <= lengths[1] <= LONGEST_NGRAM:
                raise SociolectError(
                    f"{lengths} is no range of n-gram lengths. Give the shortest and the longest,"
                    f" up to {LONGEST_NGRAM}, as in characters=3,5."
                )


class Ngram(CountMatrixMethod[Counts]):
    Settings = Settings
    fits_side_by_side = True

    def __init__(self, settings: Any, context: Context) -> None:
        super().__init__(settings, context)
        self.analyzers = {
            "words": Analyzer("regex-word", *self.settings.words),
            "characters": Analyzer("char", *self.settings.characters),
        }

    def extract(self, authors: Authors) -> Features:
        return dict.fromkeys(self.analyzers, Texts.of(authors.texts))

    def count(self, texts: Sequence[str], analyzer: Analyzer) -> Counts:
        counts = Counts.learn(texts, analyzer, self.settings.min_df, frequent_first=True)
        make_sublinear(counts.rows.values)
        return counts

    def fit(self, features: Features, training: Training) -> None:
        self.tfidf, blocks, rows = {}, [], []
        for name, counts in self.counts(features, len(training)).items():
            idf = learn_idf(counts.rows, min_df=self.settings.min_df)
            self.tfidf[name] = Tfidf(counts.vocabulary, idf, sublinear=True)
            blocks.append(LazyTfidf([counts.rows], idf))
            rows.append(ScaledRows(counts.rows, idf, blocks[-1].scales))
        self.outputs = Outputs.of(training.targets)
        labels = label_columns(training.targets)
        c, is_number = self.settings.c, self.outputs.classes_of_columns == 0
        table = fit_sparse_svms(rows, labels, c, self.context.seed, _TOLERANCE, is_number)
        self.model = linear.Linear(table[:-1], table[-1])
        if self.names_features:
            self._name_features(blocks, linear.standard_labels(labels), training.texts)

    def _name_features(
        self, blocks: list[LazyTfidf], labels: NDArray, texts: Sequence[str]
    ) -> None:
        self.top_features = {}
        for block, (name, columns) in zip(blocks, self._columns().items(), strict=True):
            weights = self.model.weights[columns]
            effects = np.empty_like(weights)
            for output, label in enumerate(labels.T):
                slopes = block.column_sums(label) * block.idf
                effects[:, output] = linear.effects(weights[:, output], slopes)
            own = {target: one[..., 0] for target, one in self.outputs.scores(effects).items()}
            vocabulary, analyzer = self.tfidf[name].vocabulary, self.analyzers[name]
            self.top_features[name] = linear.top_ngrams(own, vocabulary, analyzer, texts)

    def _columns(self) -> dict[str, slice]:
        words = len(self.tfidf["words"].vocabulary)
        return {"words": slice(words), "characters": slice(words, None)}

    def score(self, features: Features) -> Scores:
        sums = [
            self.tfidf[name].rows(self.bags(features, name)) @ self.model.weights[columns]
            for name, columns in self._columns().items()
        ]
        return self.outputs.scores(sum(sums) + self.model.bias)

    def attribute(self, text: str, target: str, weights: Floats) -> Attribution:
        features, parts = self.extract(Authors([text])), []
        on_table = self.outputs.table_weights(target, weights)
        for name, columns in self._columns().items():
            tfidf = self.tfidf[name]
            row = tfidf.rows(self.bags(features, name))
            own = linear.feature_parts(row, self.model.weights[columns], on_table)
            parts.append(linear.spread(text, self.analyzers[name], tfidf.vocabulary, own))
        return linear.attribution(parts, self.model.bias @ on_table)

    def state(self) -> State:
        tfidf = {name: tfidf.state() for name, tfidf in self.tfidf.items()}
        own = {"tfidf": tfidf, "outputs": self.outputs.classes, "model": self.model.state()}
        return super().state() | own

    def restore(self, state: State) -> None:
        super().restore(state)
        self.tfidf = {name: Tfidf.restore(state["tfidf"][name]) for name in self.analyzers}
        self.outputs = Outputs(state["outputs"])
        width = sum(len(tfidf.vocabulary) for tfidf in self.tfidf.values())
        self.model = linear.Linear.restore(state["model"], width)
        shaped(self.model.bias, len(self.outputs))
