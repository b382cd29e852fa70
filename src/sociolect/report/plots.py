"""Results as Matplotlib figures. Pyplot never hears of them, and no setting stays changed."""

import io
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from sociolect._base.errors import SociolectError
from sociolect._base.files import atomic_path
from sociolect._base.progress import log
from sociolect._base.wording import listing, printable
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.analysis.explanation import AuthorExplanation, ModelExplanation
from sociolect.report.charts import COLOURS, GUIDE, STYLE, Chart, Charts, by_target
from sociolect.report.contents.explanation import meaning, summary
from sociolect.report.contents.model import of_language
from sociolect.report.fonts import fit_fonts
from sociolect.report.formatting import with_interval
from sociolect.report.pages.tables import Row, comparison, grouped

_CHARTS_IN_A_ROW = 4
_BAR_HEIGHT = 0.19
_TITLE: dict[str, Any] = {"x": 0.005, "ha": "left", "size": 10, "weight": "bold"}


class NotebookFigure(Figure):
    """Jupyter shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=2 * self.dpi)
        return picture.getvalue(), {"width": round(self.get_figwidth() * self.dpi)}


def save(figure: Figure, path: Path) -> None:
    """For a paper: it needs no font of the reader's, and the same figure gives the same bytes."""
    undated = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}.get(path.suffix.lower())
    # Publishers refuse Matplotlib's usual Type 3 fonts.
    settings: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "path", "svg.hashsalt": ""}
    with rc_context(settings), atomic_path(path) as draft:
        figure.savefig(draft, dpi=300, metadata=undated)
    log.info(f"Wrote {path}")


@rc_context(STYLE)
def of_evaluation(result: Evaluation, targets: Sequence[str] | str | None) -> Figure:
    found = result.to_dict()
    charts, tables = Charts(list(found["methods"])), by_target(found)
    known = list(dict.fromkeys(key[2] for key in tables))
    wanted = [targets] if isinstance(targets, str) else targets or known
    if unknown := [name for name in wanted if name not in known]:
        raise SociolectError(f"No scores for {listing(unknown)}. Choose from: {listing(known)}.")
    varies = [len(set(values)) > 1 for values in zip(*tables, strict=True)]
    tables = {key: own for key, own in tables.items() if key[2] in wanted}
    weak = grouped(found["weak_targets"], "language", "split", "method", "target")
    figure, parts = _stacked(11, [2.5] * len(tables))
    for part, ((language, split, target), own) in zip(parts, tables.items(), strict=True):
        names = [target, *[language or "no stated language"] * varies[0], *[split] * varies[1]]
        title = " · ".join(map(one_line, names))
        if failed := [one for one in charts.methods if (language, split, one, target) in weak]:
            title += f" (not shown to beat the baseline: {listing(failed)})"
        part.suptitle(title, **_TITLE)
        grid = part.add_gridspec(1, _CHARTS_IN_A_ROW)
        scores = Chart("Score", partial(_scores, charts), own["scores"])
        for place, chart in enumerate([scores, *charts.of_target(own)]):
            axes = part.add_subplot(grid[place])
            caption = textwrap.fill(chart.draw(axes), 36)
            axes.set_title(f"{chart.title}\n{caption}", loc="left", size=8)
    return _with_fonts(figure)


@rc_context(STYLE)
def of_model(result: ModelExplanation) -> Figure:
    shapes = [
        (-(-len(one.features) // _CHARTS_IN_A_ROW), max(map(len, one.features.values())))
        for one in result.targets
    ]
    figure, parts = _stacked(11, [0.3 + rows * (0.8 + _BAR_HEIGHT * bars) for rows, bars in shapes])
    for part, target, (rows, bars) in zip(parts, result.targets, shapes, strict=True):
        flag = "" if target.beats_baseline else " (not shown to beat the baseline)"
        title = one_line(target.target) + of_language(target.language, result.model) + flag
        part.suptitle(title, **_TITLE)
        grid = part.add_gridspec(rows, _CHARTS_IN_A_ROW)
        for place, (label, features) in enumerate(target.features.items()):
            axes = part.add_subplot(grid[place])
            _bars(axes, [(one_line(one.name, 22), one.strength) for one in features], bars)
            axes.set_title(one_line(label, 22), loc="left", size=9)
            axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="strength")
    return _with_fonts(figure)


@rc_context(STYLE)
def of_author(result: AuthorExplanation) -> Figure:
    if result.characters is None:
        raise SociolectError("A table of rates has no passages to draw. Print the result instead.")
    figure, parts = _stacked(9, [1.5 + _BAR_HEIGHT * len(one.passages) for one in result.answers])
    for part, answer in zip(parts, result.answers, strict=True):
        title = printable(f"{answer.target}: {summary(answer, result, details=False)}")
        part.suptitle(textwrap.fill(title, 100), **_TITLE)
        axes, bars = part.add_subplot(), [(one_line(p.text, 70), p.amount) for p in answer.passages]
        _bars(axes, bars, len(bars))
        axes.axvline(0, **GUIDE)
        axes.set_title(_error_rates(result, answer.target), loc="right", size=8)
        axes.set_xlabel(textwrap.fill(printable(meaning(answer)), 70))
    return _with_fonts(figure)


def _stacked(width: float, heights: list[float]) -> tuple[Figure, Any]:
    figure = NotebookFigure(figsize=(width, sum(heights)), layout="constrained")
    return figure, figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]


def _with_fonts(figure: Figure) -> Figure:
    fit_fonts(figure.findobj(Text))
    for axes in (one for one in figure.axes if one.containers):
        # The names of bars are ticks, whose text an axis would set again from its own list.
        names = [tick.label1.get_text() for tick in axes.yaxis.get_major_ticks()]
        axes.set_yticks(axes.get_yticks(), names)
    return figure


def one_line(text: str, most: int = 40) -> str:
    text = " ".join(printable(text).splitlines())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _error_rates(result: AuthorExplanation, target: str) -> str:
    rows = [row for row in result.scores if row["target"] == target]
    if not rows:
        return ""
    figures = (f"{r['measure']} {with_interval(r['value'], r['low'], r['high'])}" for r in rows)
    texts = "On {texts:,} held-out texts of {shortest:,} to {longest:,} characters"
    return f"{texts.format(**rows[0])}:\n{', '.join(figures)}"


def _scores(charts: Charts, axes: Axes, rows: list[Row]) -> str:
    (axis,) = comparison(rows)
    for place, row in enumerate(axis.rows):
        look = charts.look_of(row["method"])
        if row["low"] is not None:
            axes.vlines(place, row["low"], row["high"], color=look["color"], lw=3, alpha=0.4)
        if row.get("plain") is not None:
            axes.plot(place, row["plain"], "o", color=look["color"], fillstyle="none", ms=6)
        axes.plot(place, row["value"], **look, ms=5, clip_on=False)
    axes.axhline(axis.rows[0]["baseline"], **GUIDE)
    names = [row["method"] for row in axis.rows]
    axes.set_xticks(range(len(names)), names, rotation=30 * (len(names) > 3))
    axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(0, axis.right), ylabel=axis.measure)
    ring = "; a ring ignores links" * ("plain" in rows[0])
    return f"With its 95% interval; the baseline is dashed{ring}."


def _bars(axes: Axes, bars: list[tuple[str, float]], room: int) -> None:
    amounts, places = [amount for _, amount in bars], range(len(bars))
    axes.barh(places, amounts, 0.7, color=[COLOURS[amount < 0] for amount in amounts])
    axes.set_yticks(places, [name for name, _ in bars], parse_math=False)
    axes.set_ylim(max(room, 1) - 0.5, -0.5)
    axes.grid(False)
