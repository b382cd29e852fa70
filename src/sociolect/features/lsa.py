"""Latent Semantic Analysis: an author as a mix of the corpus's main topics."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from sociolect._base.sparse import SparseRows
from sociolect.features._inputs import CountTransformer, check_count
from sociolect.solvers.svd import principal_axes
from sociolect.text.ngrams.tfidf import learn_idf, weigh


class LatentSemantics(CountTransformer):
    """Turns term counts into tf-idf, and projects that on its first singular vectors.

    With too few authors or terms for `n_components` concepts, it gives as many as there are.

    Attributes:
        idf_: Each term's inverse document frequency, as in `TfidfTransformer`.
        components_: Concepts × terms, the strongest first.
    """

    def __init__(self, n_components: int = 100, random_state: Any = None) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_count("n_components", self.n_components)
        counts = SparseRows.of(self._counts(X, reset=True).copy())
        self.idf_ = learn_idf(counts)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        rows = weigh(counts, self.idf_).matrix()
        self.components_ = principal_axes(rows, self.n_components, seed).T
        self._n_features_out = len(self.components_)
        return self

    def transform(self, X: Any) -> NDArray[np.floating]:
        check_is_fitted(self)
        counts = SparseRows.of(self._counts(X, reset=False).copy())
        return weigh(counts, self.idf_).matrix() @ self.components_.T
