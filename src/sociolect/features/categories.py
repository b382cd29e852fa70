"""Rates of word categories, punctuation and tweet marks."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sociolect._base.arrays import Floats
from sociolect.features._inputs import AuthorTexts, TextEstimator, as_texts
from sociolect.text.dictionaries.categories import load_dictionary


class CategoryCounter(TransformerMixin, TextEstimator):
    """A column for the word count, for each kind of mark, and for each category of a dictionary.

    `dictionary` is a `.dic` or `.dicx` file; without one, the built-in dictionary for `language`
    (en, es, it or nl) is used. With `rates`, counts are divided by the word count. Fitting only
    reads the dictionary.
    """

    def __init__(
        self,
        dictionary: str | os.PathLike[str] | None = None,
        language: str = "en",
        rates: bool = True,
    ) -> None:
        self.dictionary = dictionary
        self.language = language
        self.rates = rates

    def fit(self, X: AuthorTexts, y: Any = None) -> Self:
        self.dictionary_ = load_dictionary(self.dictionary, self.language)
        return self

    def transform(self, X: AuthorTexts) -> Floats:
        check_is_fitted(self)
        return (self.dictionary_.rates if self.rates else self.dictionary_.counts)(as_texts(X))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array(self.dictionary_.columns, object)
