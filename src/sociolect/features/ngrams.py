"""Word and character n-gram counts, compiled and on all cores."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sociolect.corpus.typography import fold, origins
from sociolect.features._inputs import (
    AuthorTexts,
    TextEstimator,
    as_texts,
    check_count,
    check_parameter,
)
from sociolect.text.ngrams.counting import Analyzer, Bags, count_ngrams
from sociolect.text.ngrams.tracing import locate, name_ngrams
from sociolect.text.ngrams.vocabulary import Vocabulary


class NgramVectorizer(TransformerMixin, TextEstimator):
    """Like scikit-learn's `CountVectorizer`; follow it with `TfidfTransformer` for tf-idf.

    `analyzer` is "word" (the social media scanner's tokens), "regex-word" (scikit-learn's default
    tokens) or "char". `min_df` is the number of texts that an n-gram must stand in. The columns
    are in a fixed order that is not alphabetical.

    A text of over 2 million characters is counted in pieces, and loses the n-grams that span a
    cut; beyond 4 million distinct n-grams, it also loses the rarest.
    """

    keys_: NDArray[np.uint64]
    _names: list[str] | None
    _texts: list[str]

    def __init__(
        self,
        analyzer: Literal["word", "regex-word", "char"] = "word",
        ngram_range: tuple[int, int] = (1, 1),
        lowercase: bool = True,
        min_df: int = 1,
    ) -> None:
        self.analyzer = analyzer
        self.ngram_range = ngram_range
        self.lowercase = lowercase
        self.min_df = min_df

    def fit(self, X: AuthorTexts, y: Any = None) -> Self:
        self._learn(X)
        return self

    def fit_transform(self, X: AuthorTexts, y: Any = None, **_: Any) -> csr_array:
        bags = self._learn(X)
        return self._vocabulary.matrix(bags)

    def transform(self, X: AuthorTexts) -> csr_array:
        check_is_fitted(self)
        return self._vocabulary.matrix(self._count(as_texts(X)))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The text of each column."""
        check_is_fitted(self)
        if self._names is None:
            self._names = name_ngrams(self.keys_, self._texts, self.analyzer_)
            self._texts = []
        return np.array(self._names, object)

    def locate(self, text: str) -> tuple[NDArray, ...]:
        """The column, start and end of each known n-gram in the text."""
        check_is_fitted(self)
        columns, starts, ends = locate(fold(text), self.analyzer_, self._vocabulary)
        places = np.array(origins(text), np.int32).reshape(-1, 2)
        return columns, places[starts, 0], places[ends - 1, 1]

    def __getstate__(self) -> dict[str, Any]:
        # Naming millions of columns is slow, so it waits; but a copy must not carry the texts.
        if hasattr(self, "keys_"):
            self.get_feature_names_out()
        return super().__getstate__()

    def _learn(self, authors: AuthorTexts) -> Bags:
        (low, high), units = self.ngram_range, ("word", "regex-word", "char")
        check_parameter("analyzer", self.analyzer, self.analyzer in units, " or ".join(units))
        check_parameter("ngram_range", (low, high), 1 <= low <= high, "1 <= shortest <= longest")
        check_count("min_df", self.min_df)
        self.analyzer_ = Analyzer(self.analyzer, int(low), int(high), bool(self.lowercase))
        self._texts = as_texts(authors)
        self._names = None
        bags = self._count(self._texts)
        self._vocabulary = Vocabulary.learn(bags, int(self.min_df))
        self.keys_ = self._vocabulary.keys
        return bags

    def _count(self, texts: list[str]) -> Bags:
        return count_ngrams(texts, {"ngrams": self.analyzer_})["ngrams"]
