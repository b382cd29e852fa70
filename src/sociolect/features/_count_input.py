"""The input of the transformers that read counts of terms."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data


class CountTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer whose samples are authors, each a row of term counts, dense or sparse."""

    def _counts(self, X: Any, reset: bool) -> csr_array:
        checks = {"accept_sparse": "csr", "ensure_non_negative": True}
        return csr_array(validate_data(self, X, reset=reset, dtype=[float, np.float32], **checks))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
