"""What the transformers take: texts, counts of terms, and parameters."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.corpus.typography import fold

AuthorTexts = Iterable[str | Iterable[str]]


class TextEstimator(BaseEstimator):
    """An estimator whose samples are authors: each a string, or a list of documents."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def as_texts(authors: AuthorTexts) -> list[str]:
    """One string per author, with its typography folded as in a corpus."""
    remedy = "Give a list with a string, or a list of strings, for each author."
    if isinstance(authors, str) or hasattr(authors, "columns"):
        raise SociolectError(f"A {type(authors).__name__} is not a list of texts. {remedy}")
    texts = []
    for row, author in enumerate(authors):
        try:
            texts.append(fold(author if isinstance(author, str) else DOCUMENT_BREAK.join(author)))
        except TypeError:
            raise SociolectError(f"Item {row} is {author!r}, not text. {remedy}") from None
    return texts


class CountTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A transformer whose samples are authors, each a row of term counts, dense or sparse."""

    def _counts(self, X: Any, reset: bool) -> csr_array:
        checks = {"accept_sparse": "csr", "ensure_non_negative": True}
        return csr_array(validate_data(self, X, reset=reset, dtype=[float, np.float32], **checks))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def check_parameter(name: str, value: Any, is_valid: bool, remedy: str) -> None:
    if not is_valid:
        raise SociolectError(f"{name} is {value!r}. Give {remedy}.")


def check_count(name: str, value: Any, lowest: int = 1) -> None:
    is_valid = isinstance(value, int | np.integer) and bool(value >= lowest)
    check_parameter(name, value, is_valid, f"a whole number, {lowest} or more")
