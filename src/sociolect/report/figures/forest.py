"""Shares and coefficients with their intervals, beside those of the labels alone."""

import textwrap
from typing import Any

import polars as pl
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from sociolect._base.errors import SociolectError
from sociolect._base.wording import printable
from sociolect.analysis.study.results import LABELS_ONLY, Regression, Shares
from sociolect.report.contents.study import basis, title
from sociolect.report.figures.canvas import COLOURS, GUIDE, STYLE, NotebookFigure
from sociolect.report.figures.fonts import fit_fonts

_WIDTH, _ROW_HEIGHT, _MOST_ROWS = 6.5, 0.3, 150
_LOOKS = {"text and labels": (COLOURS[0], "o"), "labels only": (GUIDE["color"], "s")}


@rc_context(STYLE)
def of_regression(result: Regression) -> Figure:
    """Without the intercept, unless it is the only term: it is on another scale."""
    rows = result.filter(pl.col("term") != "Intercept") if result.height > 1 else result
    figure, (axes,) = _figure([rows.height], 0.5)
    _intervals(axes, rows["term"].to_list(), rows, "estimate")
    axes.axvline(0, **GUIDE)
    axes.set_xlabel("coefficient, with its 95% interval")
    heading = (textwrap.fill(printable(one(result.fitted)), 90) for one in (title, basis))
    figure.suptitle("\n".join(heading), x=0.01, ha="left", size=9)
    return _finished(figure, axes)


@rc_context(STYLE)
def of_shares(result: Shares) -> Figure:
    told = result.filter(pl.col("share").is_not_null())
    if told.is_empty():
        raise SociolectError("No share could be told, so there is nothing to draw.")
    targets = told.partition_by("target", maintain_order=True)
    figure, panels = _figure([rows.height for rows in targets], 0)
    for axes, rows in zip(panels, targets, strict=True):
        classes = rows["class"].unique(maintain_order=True).to_list()
        rows = rows.sort(
            pl.col("class").replace_strict(classes, range(len(classes))), maintain_order=True
        )
        keys = rows.select("class", *filter(None, [result.by])).rows()
        _intervals(axes, [" · ".join(filter(None, key)) or "mean" for key in keys], rows, "share")
        axes.set_title(printable(rows["target"][0]), loc="left", size=9)
        axes.set_xlabel(f"{'share' if classes[0] else 'mean'}, with its 95% interval")
        if classes[0]:
            axes.set_xlim(left=0)
    return _finished(figure, max(panels, key=lambda axes: len(axes.lines)))


def _figure(counts: list[int], heading: float) -> tuple[Figure, list[Axes]]:
    if sum(counts) > _MOST_ROWS:
        raise SociolectError(
            f"{sum(counts):,} rows are too many to draw; the limit is {_MOST_ROWS}. Estimate fewer."
        )
    heights = [0.3 + _ROW_HEIGHT * count for count in counts]
    size = _WIDTH, sum(heights) + 0.6 * len(counts) + heading + 0.3
    figure = NotebookFigure(figsize=size, layout="constrained")
    return figure, list(figure.subplots(len(counts), squeeze=False, height_ratios=heights)[:, 0])


def _intervals(axes: Axes, names: list[str], rows: pl.DataFrame, value: str) -> None:
    series = [rows[value, "low", "high"]]
    if LABELS_ONLY[0] in rows and rows[LABELS_ONLY[0]].count():
        series.append(rows.select(LABELS_ONLY))
    for number, (table, (label, (colour, marker))) in enumerate(
        zip(series, _LOOKS.items(), strict=False)
    ):
        values, lows, highs = table.to_numpy().T
        places = [row + 0.28 * (number - (len(series) - 1) / 2) for row in range(len(names))]
        axes.hlines(places, lows, highs, color=colour, lw=1.6)
        axes.plot(values, places, marker, color=colour, ms=4, label=label)
    axes.set_yticks([])
    for row, name in enumerate(names):  # An axis would set its ticks' text and fonts again.
        place: dict[str, Any] = {
            "xycoords": axes.get_yaxis_transform(),
            "textcoords": "offset points",
        }
        text = textwrap.fill(printable(name[:120]), 40)
        axes.annotate(text, (0, row), (-4, 0), ha="right", va="center", **place)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")


def _finished(figure: Figure, axes: Axes) -> Figure:
    handles, labels = axes.get_legend_handles_labels()
    if len(labels) > 1:
        figure.legend(handles, labels, loc="outside lower center", ncols=2, frameon=False)
    fit_fonts(figure.findobj(Text))
    return figure
