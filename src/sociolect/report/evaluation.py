"""An evaluation on the terminal."""

from sociolect._base.wording import listing
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.report.model import SEARCH_TITLE
from sociolect.report.terminal import print_scores, print_text


def print_evaluation(result: Evaluation) -> None:
    print_scores(SEARCH_TITLE, result.searches())
    print_scores("Accuracy against coverage", result.by_confidence())
    by_length = result.by_length().drop("shortest", strict=False)
    print_scores("By length of text (whole authors and excerpts of them)", by_length)
    print_scores("Numbers by their true value", result.by_true_value())
    print_scores("Subgroups", result.slices())
    # The main tables come last, where a terminal leaves them in view.
    methods = listing(recipe.name for recipe in result.recipes)
    print_scores(f"{methods} on {result.corpus.name}, {result.protocol}", result.table())
    print_scores(
        "Method minus other (paired; the intervals all hold at once)", result.differences()
    )
    for note in result.notes:
        print_text(note)
