"""The members that a new model gets. A stored model keeps its own."""

from collections.abc import Sequence

import numpy as np

from sociolect._base.arrays import Floats
from sociolect.corpus import Target
from sociolect.methods.stack.habits_member import HabitsMember
from sociolect.methods.stack.member import Member, is_ordered
from sociolect.methods.stack.ngram_member import NgramMember
from sociolect.methods.stack.problems import Regression
from sociolect.text.ngrams.counting import Analyzer

# Each score column's usual percentage of the blend, for one quantity and for several classes; see
# benchmarks/usual_weights.py. Age shows a little in many words, and a region in a few of its own.
_USUAL = {
    "stems": [(6, 30), (10, 8)],
    "signs": [(17, 27)],
    "phrases": [(8, 17), (27, 4)],
    "words": [(10, 10)],
    "habits": [(22, 4)],
}
# The part that the line through ordered classes has.
_TREND = 0.8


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


def usual_weights(members: Sequence[Member], target: Target) -> Floats:
    """For the members' score columns, and then for those of their trends. A source has none."""
    rows = [row for one in members for row in _USUAL.get(one.name, [(0, 0)] * one.columns)]
    of_one, of_several = np.array(rows, float).T
    if is_ordered(target):
        return np.append((1 - _TREND) * of_several, _TREND * of_one)
    return of_several if len(target.classes) > 2 else of_one
