"""An evaluation."""

import polars as pl

from sociolect._base.wording import listing
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.report.blocks import Blocks, scores
from sociolect.report.contents.model import SEARCH_TITLE, pointer_to
from sociolect.stats.measures import HEADLINE_MEASURES

# The main table has these too, as long as it then stays on one screen.
_NEXT_MEASURES = ("macro-F1", "AUC", "MAE", "R²")
_ROWS_ON_A_SCREEN = 20
_METHODS = ("method", "other")


def of_evaluation(result: Evaluation, details: bool) -> Blocks:
    table = result.table()
    if not details:
        table = table.filter(pl.col("measure").is_in(HEADLINE_MEASURES + _NEXT_MEASURES))
        if table.height > _ROWS_ON_A_SCREEN:
            table = table.filter(pl.col("measure").is_in(HEADLINE_MEASURES))
    methods = listing(recipe.name for recipe in result.recipes)
    if sources := [source.name for one in result.recipes for source in one.sources]:
        methods += f" (using {listing(sources)})"
    methods += " with topics masked" * result.recipes[0].mask_topics
    yield from scores(f"{methods} on {result.corpus.name}, {result.protocol}", _by_method(table))
    differences = result.differences().with_columns(pl.col("^better$").fill_null("cannot tell"))
    title = "Method minus other (paired; the intervals all hold at once)"
    yield from scores(title, _by_method(differences))
    yield from scores("Subgroups", _by_method(result.slices()))
    searched = listing(recipe.name for recipe in result.recipes if len(recipe.grid) > 1)
    yield from scores(f"Settings chosen for {searched}", result.chosen_settings())
    if details:
        yield from scores("Accuracy against coverage", result.by_confidence())
        by_length = result.by_length().drop("shortest", strict=False)
        yield from scores("By length of text (whole authors and excerpts of them)", by_length)
        yield from scores("Numbers by their true value", result.by_true_value())
        yield from scores(SEARCH_TITLE, result.searches())
    yield from result.notes
    yield from pointer_to("All measures, also by class, confidence and length of text", details)


def _by_method(table: pl.DataFrame) -> pl.DataFrame:
    """With the methods' figures for each measure one under another."""
    if table.is_empty():
        return table
    keys = [n for n in table.columns[: table.get_column_index("value")] if n not in _METHODS]
    firsts = [pl.col("row").min().over(keys[:count]) for count in range(1, len(keys) + 1)]
    ordered = table.with_row_index("row").sort(*firsts, "row")
    return ordered.select(*keys, pl.exclude("row", *keys))
