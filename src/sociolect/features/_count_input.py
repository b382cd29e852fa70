"""The input of the transformers that read counts of terms."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data


class CountTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer whose samples are authors, each a row of term counts, dense or sparse."""

    def _counts(self, X: Any, reset: bool) -> Any:
        kinds = [np.float64, np.float32]
        return validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=kinds, ensure_non_negative=True
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def relative_frequencies(counts: Any) -> csr_array:
    """Each count over its author's total."""
    counts = csr_array(counts)
    totals = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    shares = counts.data / np.where(totals > 0, totals, 1)
    return csr_array((shares, counts.indices, counts.indptr), shape=counts.shape)
