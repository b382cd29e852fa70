"""A weighted lexicon as a source."""

from collections.abc import Sequence

import numpy as np

from sociolect._base.arrays import Floats32
from sociolect.corpus import Corpus
from sociolect.methods.source import ColumnGroup, Source
from sociolect.text.lexicons.common_words import common_words, is_publishable
from sociolect.text.lexicons.weighted import WeightedLexicon

# Two samples of one language often rank their three commonest words alike.
_FEWEST_COMPARED, _MOST_COMPARED = 4, 100


class LexiconSource(Source):
    kind = "lexicon"

    def __init__(self, name: str, lexicon: WeightedLexicon) -> None:
        self.name, self.lexicon, categories = name, lexicon, lexicon.categories
        # Several categories may be the classes of a target, and one may be a number.
        classes = tuple(categories) if len(categories) > 1 else ()
        self.groups = [ColumnGroup(name if classes else categories[0], classes, len(categories))]

    def columns(self, texts: Sequence[str]) -> Floats32:
        return self.lexicon.scores(texts)[0].astype(np.float32)

    def sign_of_overlap(self, corpus: Corpus) -> str | None:
        """A table holds no scores to compare with. But ours lists the commonest words in order."""
        first = self.lexicon.terms[:_MOST_COMPARED]
        if len(first) < _FEWEST_COMPARED or not all(map(is_publishable, self.lexicon.terms)):
            return None
        is_alike = common_words(corpus.texts(), len(first)) == first
        return "its terms are their commonest words, in that very order" if is_alike else None
