"""An evaluation."""

import polars as pl

from sociolect._base.wording import listing
from sociolect.analysis.evaluation.results import GAP_MEASURES, Evaluation
from sociolect.report.blocks import Blocks, scores
from sociolect.report.contents.model import SEARCH_TITLE, pointer_to
from sociolect.stats.measures import HEADLINE_MEASURES

# The main table has these too, as long as it then stays on one screen.
_NEXT_MEASURES = ("macro-F1", "AUC", "MAE", "R²")
_ROWS_ON_A_SCREEN = 20
_PAIRED = "(paired; the intervals all hold at once)"
_METHODS = ("method", "other")


def of_evaluation(whole: Evaluation, details: bool) -> Blocks:
    result = whole.pooled()
    table = _side_by_side(result.table())
    if not details:
        table = table.filter(pl.col("measure").is_in(HEADLINE_MEASURES + _NEXT_MEASURES))
        if table.height > _ROWS_ON_A_SCREEN:
            table = table.filter(pl.col("measure").is_in(HEADLINE_MEASURES))
    methods = listing(recipe.name for recipe in result.recipes)
    if sources := [source.name for one in result.recipes for source in one.sources]:
        methods += f" (using {listing(sources)})"
    methods += " with topics masked" * result.recipes[0].mask_topics
    protocol = result.protocol + ", pooled" * (whole.by is not None)
    yield from scores(f"{methods} on {result.corpus.name}, {protocol}", _by_method(table))
    title = f"With the {whole.by} left out, minus cross-validated {_PAIRED}"
    yield from scores(title, _by_method(_with_verdicts(result.gaps())))
    title = f"Method minus other {_PAIRED}"
    yield from scores(title, _by_method(_with_verdicts(result.differences())))
    yield from scores("Subgroups", _by_method(result.slices()))
    searched = listing(recipe.name for recipe in result.recipes if len(recipe.grid) > 1)
    yield from scores(f"Settings chosen for {searched}", result.chosen_settings())
    if details and whole.by is not None:
        each = _side_by_side(whole.table()).filter(pl.col("measure").is_in(GAP_MEASURES))
        yield from scores(f"Each {whole.by}", _by_method(each))
    if details:
        # Pooled, these tables count an author once for each of their values.
        unit = {"authors": "authors" if whole.by is None else "texts"}
        by_confidence = result.by_confidence().rename(unit, strict=False)
        yield from scores("Accuracy against coverage", by_confidence)
        by_length = result.by_length().drop("shortest", strict=False)
        yield from scores("By length of text (whole authors and excerpts of them)", by_length)
        by_true_value = result.by_true_value().rename(unit, strict=False)
        yield from scores("Numbers by their true value", by_true_value)
        yield from scores(SEARCH_TITLE, result.searches())
    yield from result.notes
    by = "" if whole.by is None else f"{whole.by}, "
    yield from pointer_to(
        f"All measures, also by {by}class, confidence and length of text", details
    )


def _side_by_side(table: pl.DataFrame) -> pl.DataFrame:
    """With the cross-validated figure next to that of the left-out value."""
    first = table.columns[: table.get_column_index("high") + 1]
    first += [name for name in table.columns if name.startswith("cross_validated")]
    return table.select(*first, pl.exclude(first))


def _with_verdicts(differences: pl.DataFrame) -> pl.DataFrame:
    return differences.with_columns(pl.col("^better$").fill_null("cannot tell"))


def _by_method(table: pl.DataFrame) -> pl.DataFrame:
    """With the methods' figures for each measure one under another."""
    if table.is_empty():
        return table
    keys = [n for n in table.columns[: table.get_column_index("value")] if n not in _METHODS]
    firsts = [pl.col("row").min().over(keys[:count]) for count in range(1, len(keys) + 1)]
    ordered = table.with_row_index("row").sort(*firsts, "row")
    return ordered.select(*keys, pl.exclude("row", *keys))
