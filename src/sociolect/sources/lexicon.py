"""A weighted lexicon as a source."""

from collections.abc import Sequence

import numpy as np

from sociolect._base.arrays import Floats, Floats32
from sociolect.corpus import Corpus
from sociolect.methods.source import ColumnGroup, Source
from sociolect.text.dictionaries.common_words import common_words, is_publishable
from sociolect.text.dictionaries.weighted import WeightedLexicon

# Two samples of one language often rank their three commonest words alike.
_FEWEST_COMPARED, _MOST_COMPARED = 4, 100


class LexiconSource(Source):
    kind = "lexicon"

    def __init__(
        self,
        name: str,
        terms: list[str],
        categories: list[str],
        weights: Floats,
        intercepts: Floats,
    ) -> None:
        self.name, self.terms, self.categories = name, terms, categories
        self.weights, self.intercepts = weights, intercepts
        self._lexicon = WeightedLexicon(terms, categories, weights, intercepts)
        # Several categories may be the classes of a target, and one may be a number.
        classes = tuple(categories) if len(categories) > 1 else ()
        self.groups = [ColumnGroup(name if classes else categories[0], classes, len(categories))]

    def columns(self, texts: Sequence[str]) -> Floats32:
        return self._lexicon.scores(texts)[0].astype(np.float32)

    def sign_of_overlap(self, corpus: Corpus) -> str | None:
        """A table holds no scores to compare with. But ours lists the commonest words in order."""
        first = self.terms[:_MOST_COMPARED]
        if len(first) < _FEWEST_COMPARED or not all(map(is_publishable, self.terms)):
            return None
        is_alike = common_words(corpus.texts(), len(first)) == first
        return "its terms are their commonest words, in that very order" if is_alike else None
