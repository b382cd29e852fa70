"""All that the page of correlations shows."""

import warnings
from typing import Any

import polars as pl
from markupsafe import Markup
from matplotlib import style

from sociolect.analysis.correlation import FALSE_DISCOVERY_RATE, HIDDEN, Correlations, Side
from sociolect.report.contents.correlation import tally
from sociolect.report.figures.scatter import caption, draw, panels
from sociolect.report.formatting import short_paths
from sociolect.report.pages.svg import as_svg

_SHOWN, _REPEATS_SHOWN = 25, 4


def correlation_page(table: Correlations) -> dict[str, Any]:
    study, grouped = table.study, panels(table)
    shown = {side.title: side.distinct_findings.head(_SHOWN) for side in table.sides()}
    examples = table.quote(pl.concat(shown.values()))

    def findings(side: Side) -> list[dict[str, Any]]:
        rows = shown[side.title].to_dicts()
        for row in rows:
            repeats = side.rows.filter(pl.col("repeats") == row["feature"])["feature"]
            row["repeated_by"] = repeats.head(_REPEATS_SHOWN).to_list()
            row["examples"] = examples.get((row["class"], row["feature"]), [])
        return rows

    return {
        "study": study,
        "source": short_paths(study.corpus.name),
        "tally": tally(table),
        "caption": caption(table),
        "sides": list(shown),
        "panels": [
            {
                "wide": _inline(table, sides, number, for_phone=False),
                "narrow": _inline(table, sides, number, for_phone=True),
                "sides": [(one, findings(one)) for one in sides],
            }
            for number, sides in enumerate(grouped)
        ],
        "is_quoting": any(examples.values()),
        "level": FALSE_DISCOVERY_RATE,
        "hidden": HIDDEN,
        "notes": [],
    }


def _inline(table: Correlations, sides: list[Side], number: int, for_phone: bool) -> Markup:
    with style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser will set the text.
        figure = draw(table, sides, for_phone)
        return as_svg(figure, "Effect against frequency", f"{number} {for_phone}")
