"""What the published methods that read n-grams share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from sociolect._base.arrays import Integers
from sociolect.methods import linear
from sociolect.methods.base import Authors, Features, Indicators, Method, Scores, State, Training
from sociolect.text.ngrams.counting import Analyzer, Bags, count_ngrams

# A count matrix with its vocabulary, which an array of rows can index.
Matrix = TypeVar("Matrix", bound=Any)
_MATRICES = "count matrices"


class NgramMethod(Method):
    """It names its strongest n-grams while it is fitted, and so need keep no text."""

    analyzers: dict[str, Analyzer]
    top_features: dict[str, dict[str, State]]  # by analyzer and target

    def extract(self, authors: Authors) -> Features:
        return count_ngrams(authors.texts, self.analyzers)

    def indicators(self, target: str) -> Indicators:
        return linear.indicators(by_target[target] for by_target in self.top_features.values())

    def state(self) -> State:
        analyzers = {name: analyzer.state() for name, analyzer in self.analyzers.items()}
        return {"analyzers": analyzers, "top_features": self.top_features}

    def restore(self, state: State) -> None:
        stored = state["analyzers"]
        self.analyzers = {name: own.restore(stored[name]) for name, own in self.analyzers.items()}
        self.top_features = {
            name: linear.restore_top_ngrams(state["top_features"][name]) for name in self.analyzers
        }


@dataclass(frozen=True)
class _Shared:
    """The authors' count matrices as a raw feature. An excerpt has no row, and is never fitted."""

    matrices: dict[str, Any]
    rows: Integers

    def __getitem__(self, rows: Integers) -> "_Shared":
        return _Shared(self.matrices, self.rows[rows])


class CountMatrixMethod(NgramMethod, Generic[Matrix]):
    """For so many n-grams that only a matrix of the training authors fits in memory.

    Its raw features are the texts, as each analyzer reads them. Folds share the matrix, but learn
    nothing from its columns: each has its own idf, which is zero where its authors are too few.
    """

    @abstractmethod
    def count(self, texts: Sequence[str], analyzer: Analyzer) -> Matrix: ...

    def counts(self, features: Features, authors: int) -> dict[str, Matrix]:
        """Those of the first texts."""
        if shared := features.get(_MATRICES):
            return {name: matrix[shared.rows] for name, matrix in shared.matrices.items()}
        return {
            name: self.count(features[name][:authors], one) for name, one in self.analyzers.items()
        }

    def bags(self, features: Features, name: str) -> Bags:
        return count_ngrams(features[name], {name: self.analyzers[name]})[name]

    def fit_and_hold_out(self, features: Features, owners: Integers, training: Training) -> Scores:
        shared = _Shared(self.counts(features, len(training)), np.arange(len(owners)))
        return super().fit_and_hold_out({**features, _MATRICES: shared}, owners, training)
