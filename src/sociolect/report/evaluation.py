"""An evaluation on the terminal."""

import polars as pl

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
    for note in evaluation_notes(result):
        print_text(note)


def evaluation_notes(result: Evaluation) -> list[str]:
    """What a reader of the scores must know."""
    notes = [*result.links]
    if result.plain_trials:
        notes.append(
            "Linked authors were kept on one side. The plain figure ignores the links, so it "
            "partly measures recognising a person."
        )
    weak = result.weak_targets()
    if not weak.is_empty():
        keys = [
            n for n in ("method", "language", "split") if len({t.key[n] for t in result.trials}) > 1
        ]
        for *where, targets in (
            weak.group_by(pl.lit(0), *keys, maintain_order=True).agg("target").rows()
        ):
            place = f" ({listing(where[1:])})" if keys else ""
            notes.append(f"Not shown to beat the baseline{place}: {listing(targets)}.")
    return notes + result.notes
