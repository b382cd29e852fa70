"""All that the page of an evaluation shows."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from sociolect._base.progress import track
from sociolect.analysis.audit import Audit
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.report.pages.charts import COLOURS, SYMBOLS, Charts
from sociolect.report.pages.tables import Row, confusions, grouped
from sociolect.stats.measures import JOINT

_TABLES_BY_TARGET = (
    "scores",
    "reliability",
    "by_confidence",
    "by_length",
    "by_true_value",
    "confusion",
)


def evaluation_page(result: Evaluation, audit: Audit, features: Any) -> dict[str, Any]:
    found, first = result.to_dict(), result.recipes[0]
    weak = grouped(found["weak_targets"], "language", "split", "method", "target")
    for row in found["scores"]:
        row["is_weak"] = (row["language"], row["split"], row["method"], row["target"]) in weak
    places = _place_names(found["scores"])
    return found | {
        "test": found.get("test"),
        "title": ", ".join(map(_short_path, result.corpus.name.split(", "))),
        "audit": audit,
        "features": features,
        "features_from": first.name,
        "places": places,
        "closer_looks": list(_closer_looks(found)),
        "colours": COLOURS,
        "symbols": SYMBOLS,
    }


def _short_path(name: str) -> str:
    return "/".join(PurePath(name).parts[-2:])


def _place_names(scores: list[Row]) -> dict[tuple[str | None, str], list[str]]:
    """What tells each language and split from the others."""
    several_languages, several_splits = (len(grouped(scores, k)) > 1 for k in ("language", "split"))
    return {
        (language, split): [language or "no stated language"] * several_languages
        + [f"tested on {split}"] * several_splits
        for language, split in grouped(scores, "language", "split")
    }


def _closer_looks(found: dict[str, Any]) -> Iterator[dict[str, Any]]:
    charts = Charts(list(found["methods"]))
    tables = {
        name: grouped(found[name], "language", "split", "target") for name in _TABLES_BY_TARGET
    }
    for key in track(list(tables["scores"]), "Drawing"):
        own = {name: table.get(key, []) for name, table in tables.items()}
        if key[2] != JOINT or own["by_length"]:
            yield {
                "place": key[:2],
                "target": key[2],
                "scores": own["scores"],
                "charts": list(charts.of_target(own)),
                "confusions": confusions(own["confusion"]),
            }
