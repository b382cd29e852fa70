"""The input of the transformers that read text."""

from collections.abc import Iterable

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK

Texts = Iterable[str | Iterable[str]]


class TextTransformer(TransformerMixin, BaseEstimator):
    """A transformer whose samples are authors: each a string, or a list of documents."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def as_texts(authors: Texts) -> list[str]:
    """One string per author."""
    remedy = "Give a list with a string, or a list of strings, for each author."
    if isinstance(authors, str) or hasattr(authors, "columns"):
        raise SociolectError(f"A {type(authors).__name__} is not a list of texts. {remedy}")
    texts = []
    for row, author in enumerate(authors):
        try:
            texts.append(author if isinstance(author, str) else DOCUMENT_BREAK.join(author))
        except TypeError:
            raise SociolectError(f"Item {row} is {author!r}, not text. {remedy}") from None
    return texts
