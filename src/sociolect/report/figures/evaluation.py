"""An evaluation: a row of charts for each target."""

import textwrap
from collections.abc import Sequence
from functools import partial

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing
from sociolect.analysis.evaluation.results import Evaluation
from sociolect.report.figures.canvas import GUIDE, STYLE, TITLE, stacked
from sociolect.report.figures.charts import Chart, Charts
from sociolect.report.figures.fonts import fit_fonts
from sociolect.report.formatting import shortened
from sociolect.report.rows import Row, by_target, comparison, grouped

_CHARTS_IN_A_ROW = 4


@rc_context(STYLE)
def of_evaluation(result: Evaluation, targets: Sequence[str] | str | None) -> Figure:
    found = result.pooled().to_dict()
    charts, tables = Charts(list(found["methods"])), by_target(found)
    known = list(dict.fromkeys(key[2] for key in tables))
    wanted = [targets] if isinstance(targets, str) else targets or known
    if unknown := [name for name in wanted if name not in known]:
        raise SociolectError(f"No scores for {listing(unknown)}. Choose from: {listing(known)}.")
    has_languages = len({language for language, _, _ in tables}) > 1
    tables = {key: own for key, own in tables.items() if key[2] in wanted}
    weak = grouped(found["weak_targets"], "language", "split", "method", "target")
    figure, parts = stacked(11, [2.5] * len(tables))
    for part, ((language, split, target), own) in zip(parts, tables.items(), strict=True):
        names = [target, *[language or "no stated language"] * has_languages]
        title = " · ".join(shortened(name, 40) for name in names)
        if failed := [one for one in charts.methods if (language, split, one, target) in weak]:
            title += f" (not shown to beat the baseline: {listing(failed)})"
        part.suptitle(title, **TITLE)
        grid = part.add_gridspec(1, _CHARTS_IN_A_ROW)
        scores = Chart("Score", partial(_scores, charts), own["scores"])
        for place, chart in enumerate([scores, *charts.of_target(own)]):
            axes = part.add_subplot(grid[place])
            caption = textwrap.fill(chart.draw(axes), 36)
            axes.set_title(f"{chart.title}\n{caption}", loc="left", size=8)
    fit_fonts(figure.findobj(Text))
    return figure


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
