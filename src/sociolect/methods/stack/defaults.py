"""The members that a new model gets. A stored model keeps its own."""

from sociolect.methods.stack.member import Member
from sociolect.methods.stack.ngram_member import NgramMember
from sociolect.methods.stack.problems import Regression
from sociolect.text.ngrams.counting import Analyzer


def default_members() -> list[Member]:
    """The largest comes first, while memory is emptiest."""
    by_labels = Regression(rarity=0, supervision=2, penalty=0.7)
    return [
        NgramMember(
            "stems",
            Analyzer("char", 4, 4, once_per_document=True),
            [by_labels, Regression(rarity=1, supervision=0, penalty=0.15)],
            rarest=400,
        ),
        NgramMember(
            "signs",
            Analyzer("char", 3, 3, lowercase=False),
            [Regression(rarity=0.8, supervision=0, penalty=0.05)],
            rarest=800,
        ),
        NgramMember(
            "phrases",
            Analyzer("word", 1, 2, once_per_document=True),
            [by_labels, Regression(rarity=1, supervision=0.5, penalty=0.15)],
            rarest=1000,
        ),
        NgramMember(
            "words",
            Analyzer("word"),
            [Regression(rarity=0, supervision=0, penalty=0.1)],
            rarest=1500,
        ),
    ]
