"""A trained model on the terminal."""

import polars as pl

from sociolect.profiler import Profiler
from sociolect.report.terminal import print_scores, print_text
from sociolect.stats.measures import HEADLINE_MEASURES

SEARCH_TITLE = "Settings tried on validation authors (mean of accuracy, or 1 - RMSE / deviation)"


def print_model(model: Profiler) -> None:
    for language, fitted in model.models.items():
        where = f" ({language})" if len(model.models) > 1 else ""
        print_scores(SEARCH_TITLE + where, pl.DataFrame(fitted.search))
        for name, detail in fitted.method.details().items():
            for part, values in detail.items() if isinstance(detail, dict) else [("", detail)]:
                shown = ", ".join(map(str, values)) if isinstance(values, list) else values
                print_text(f"{name}{f' for {part}' if part else ''}{where}: {shown}")
    headline = model.scores.filter(pl.col("measure").is_in(HEADLINE_MEASURES))
    print_scores(f"{model.method} on held-out training authors", headline)
