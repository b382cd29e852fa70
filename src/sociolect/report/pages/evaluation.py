"""All that the page of an evaluation shows."""

from collections.abc import Iterator
from itertools import count
from pathlib import PurePath
from typing import Any

from sociolect._base.progress import track
from sociolect.analysis.audit import Audit
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.report.charts import COLOURS, SYMBOLS, Charts, by_target
from sociolect.report.pages.figures import inline
from sociolect.report.pages.tables import Row, by_class, confusions, grouped
from sociolect.stats.measures import JOINT


def evaluation_page(result: Evaluation, audit: Audit, features: Any) -> dict[str, Any]:
    found, first = result.pooled().to_dict(), result.recipes[0]
    weak = grouped(found["weak_targets"], "language", "split", "method", "target")
    for row in found["scores"]:
        row["is_weak"] = (row["language"], row["split"], row["method"], row["target"]) in weak
    places = _place_names(found["scores"])
    return found | {
        "test": found.get("test"),
        "title": ", ".join(map(short_path, result.corpus.name.split(", "))),
        "by": result.by,
        "by_value": [] if result.by is None else result.table().to_dicts(),
        "audit": audit,
        "features": features,
        "features_from": first.name,
        "places": places,
        "closer_looks": list(_closer_looks(found)),
        "colours": COLOURS,
        "symbols": SYMBOLS,
    }


def short_path(name: str) -> str:
    return "/".join(PurePath(name).parts[-2:])


def _place_names(scores: list[Row]) -> dict[tuple[str | None, str], list[str]]:
    """What tells each language from the others. There is one split: those of `by` are pooled."""
    places = grouped(scores, "language", "split")
    return {place: [place[0] or "no stated language"] * (len(places) > 1) for place in places}


def _closer_looks(found: dict[str, Any]) -> Iterator[dict[str, Any]]:
    charts, numbers = Charts(list(found["methods"])), count(1)
    for key, own in track(list(by_target(found).items()), "Drawing"):
        if key[2] != JOINT or own["by_length"]:
            yield {
                "place": key[:2],
                "target": key[2],
                "scores": by_class(own["scores"]),
                "charts": [inline(chart, next(numbers)) for chart in charts.of_target(own)],
                "confusions": confusions(own["confusion"]),
            }
