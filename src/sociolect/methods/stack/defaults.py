"""The members that a new model gets. A stored model keeps its own."""

from sociolect.methods.stack.habits_member import HabitsMember
from sociolect.methods.stack.member import Member
from sociolect.methods.stack.ngram_member import NgramMember
from sociolect.methods.stack.problems import Regression
from sociolect.text.ngrams.counting import Analyzer


def default_members() -> list[Member]:
    """The largest comes first, while memory is emptiest."""
    by_labels = Regression(rarity=0, supervision=3, penalty=0.5)
    by_both = Regression(rarity=1, supervision=0.5, penalty=0.15)
    return [
        NgramMember(
            "stems",
            Analyzer("char", 4, 4, once_per_document=True),
            [by_labels, by_both],
            rarest=400,
        ),
        NgramMember(
            "signs",
            Analyzer("char", 1, 3, lowercase=False),
            [by_both._replace(penalty=0.07)],
            rarest=800,
        ),
        NgramMember(
            "phrases",
            Analyzer("word", 1, 2, once_per_document=True),
            [by_labels, by_both],
            rarest=1000,
        ),
        NgramMember(
            "words",
            Analyzer("word"),
            [Regression(rarity=0, supervision=0, penalty=0.1)],
            rarest=1500,
        ),
        HabitsMember(),
    ]
