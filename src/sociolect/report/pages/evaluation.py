"""All that the page of an evaluation shows."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any, NamedTuple

from sociolect._base.progress import track
from sociolect.analysis.audit import Audit
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.report.figures.canvas import COLOURS, SYMBOLS
from sociolect.report.figures.charts import Charts
from sociolect.report.formatting import short_paths
from sociolect.report.pages.svg import inline
from sociolect.report.rows import Row, by_target, grouped
from sociolect.stats.measures import JOINT


class Confusion(NamedTuple):
    """`counts[true][predicted]`, in the order of `classes`."""

    method: str
    classes: list[str]
    counts: list[list[int]]


def evaluation_page(result: Evaluation, audit: Audit, features: Any) -> dict[str, Any]:
    found, first = result.pooled().to_dict(), result.recipes[0]
    weak = grouped(found["weak_targets"], "language", "split", "method", "target")
    for row in found["scores"]:
        row["is_weak"] = (row["language"], row["split"], row["method"], row["target"]) in weak
    places = _place_names(found["scores"])
    return found | {
        "test": found.get("test"),
        "title": short_paths(result.corpus.name),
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
                "scores": _by_class(own["scores"]),
                "charts": [inline(chart, next(numbers)) for chart in charts.of_target(own)],
                "confusions": _confusions(own["confusion"]),
            }


def _by_class(rows: Iterable[Row]) -> list[Row]:
    """With "recall (north)" parted into a `measure` and a `label`, which is else empty."""
    parted = ((row, row["measure"].partition(" (")) for row in rows)
    return [row | {"measure": name, "label": label[:-1]} for row, (name, _, label) in parted]


def _confusions(rows: Iterable[Row]) -> list[Confusion]:
    found = []
    for method, own in grouped(rows, "method").items():
        by_truth = grouped(own, "true")
        counts = [[cell["authors"] for cell in cells] for cells in by_truth.values()]
        found.append(Confusion(method, list(by_truth), counts))
    return found
