"""A model, and the parts of it that other results show too."""

from typing import Any

import polars as pl

from sociolect._base.wording import in_command, option
from sociolect.analysis.explanation.model import about_model
from sociolect.profiler import Profiler
from sociolect.profiler.notes import weak_target_notes
from sociolect.report.blocks import Blocks, Entries, scores
from sociolect.report.formatting import spelled_out
from sociolect.stats.measures import HEADLINE_MEASURES

SEARCH_TITLE = "Settings tried on validation authors (mean of accuracy, or 1 - RMSE / deviation)"


def of_profiler(model: Profiler, details: bool) -> Blocks:
    if not hasattr(model, "model_"):
        usual = vars(Profiler()) | {"method": None}
        given = (f"{k}={v!r}" for k, v in vars(model).items() if k in usual and v != usual[k])
        yield f"Profiler({', '.join(given)}), not trained"
        return
    yield from held_out(model.fitted.context.method, model.scores, details)
    yield from of_sources(about_model(model))
    tried = [{"language": key} | row for key, own in model.models.items() for row in own.search]
    yield from scores(SEARCH_TITLE, pl.DataFrame(tried, infer_schema_length=None))
    if details:
        by_length = [
            {"language": language, **one._asdict(), "shortest": low, "longest": high}
            for language, own in model.models.items()
            for target in own.targets.values()
            for low, high, measures, _ in target.by_length
            for one in measures
            if own.familiarity is not None  # A model of rates has no lengths.
        ]
        table = pl.DataFrame(by_length, infer_schema_length=None)
        yield from at_lengths("By length of text", table.rename({"authors": "texts"}, strict=False))
        yield from of_fit(about_model(model))
    if not in_command():  # There, training has just given them.
        yield from weak_target_notes(model.models)
    yield from pointer_to("All measures, also by length of text", details)


def held_out(method: str, table: pl.DataFrame, details: bool) -> Blocks:
    if not (details or table.is_empty()):
        table = table.filter(pl.col("measure").is_in(HEADLINE_MEASURES))
    return scores(f"{method} on held-out training authors", table)


def at_lengths(title: str, table: pl.DataFrame) -> Blocks:
    """Scores on `texts` of `shortest` to `longest` characters."""
    if table.is_empty():
        return
    bands = table["shortest", "longest"].rows()
    names = pl.Series("characters", [low and f"{low:,}-{high:,}" for low, high in bands])
    figures = "measure", "value", "low", "high", "baseline", "texts"
    keys = ["language", "target", *([names] if names.count() else [])]
    yield from scores(title, table.select(*keys, *figures))


def of_sources(model: dict[str, Any]) -> Blocks:
    for own in model["languages"]:
        entries = [
            (f"{target}:", ", ".join(f"{name} {part:.0%}" for name, part in parts.items()))
            for target, parts in own["sources"].items()
        ]
        if entries:
            yield Entries(
                f"Each source's part of the blend{of_language(own['language'], model)}", entries
            )


def of_fit(model: dict[str, Any]) -> Blocks:
    for own in model["languages"]:
        parts = {"settings": own["settings"], **own["details"]}
        title = f"The {model['method']} model{of_language(own['language'], model)}"
        yield Entries(title, [(name, spelled_out(part)) for name, part in parts.items()])


def of_language(language: str | None, model: dict[str, Any]) -> str:
    return f" ({language or 'no stated language'})" if len(model["languages"]) > 1 else ""


def pointer_to(more: str, details: bool) -> Blocks:
    if not details:
        yield f"{more}: {option('details', True) if in_command() else '.details()'}"
