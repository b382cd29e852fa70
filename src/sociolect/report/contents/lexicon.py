"""A lexicon that was learned to be published."""

from sociolect._base.wording import counted
from sociolect.analysis.lexicon import LearnedLexicon
from sociolect.report.blocks import Blocks, scores
from sociolect.report.formatting import with_interval


def of_lexicon(result: LearnedLexicon) -> Blocks:
    title = f"A lexicon of {counted(result.words, 'word')} and the default, on held-out authors"
    yield from scores(title, result.scores)
    meaning = "Each class has a score, and the highest wins."
    if len(result.classes) == 2:
        meaning = f"A positive score means {result.classes[1]}, a negative one {result.classes[0]}."
    yield meaning if result.classes else f"The score estimates {result.target}."
    yield (
        f"Membership AUC {with_interval(*result.membership)}: how well its errors tell training "
        "authors from held-out ones, where 0.5 is chance. This is one measured attack, not a "
        "guarantee of privacy."
    )
    yield from result.notes
