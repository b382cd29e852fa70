"""A model's features and an author's passages, as bars."""

import textwrap

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from sociolect._base.errors import SociolectError
from sociolect._base.wording import printable
from sociolect.analysis.explanation import AuthorExplanation, ModelExplanation
from sociolect.report.contents.explanation import meaning, summary
from sociolect.report.contents.model import of_language
from sociolect.report.figures.canvas import COLOURS, GUIDE, STYLE, TITLE, stacked
from sociolect.report.figures.fonts import fit_fonts
from sociolect.report.formatting import shortened, with_interval

_CLASSES_IN_A_ROW = 4
_BAR_HEIGHT = 0.19


@rc_context(STYLE)
def of_model(result: ModelExplanation) -> Figure:
    shapes = [
        (-(-len(one.features) // _CLASSES_IN_A_ROW), max(map(len, one.features.values())))
        for one in result.targets
    ]
    figure, parts = stacked(11, [0.3 + rows * (0.8 + _BAR_HEIGHT * bars) for rows, bars in shapes])
    for part, target, (rows, bars) in zip(parts, result.targets, shapes, strict=True):
        flag = "" if target.beats_baseline else " (not shown to beat the baseline)"
        title = shortened(target.target, 40) + of_language(target.language, result.model) + flag
        part.suptitle(title, **TITLE)
        grid = part.add_gridspec(rows, _CLASSES_IN_A_ROW)
        for place, (label, features) in enumerate(target.features.items()):
            axes = part.add_subplot(grid[place])
            _bars(axes, [(shortened(one.name, 22), one.strength) for one in features], bars)
            axes.set_title(shortened(label, 22), loc="left", size=9)
            axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="strength")
    return _with_fonts(figure)


@rc_context(STYLE)
def of_author(result: AuthorExplanation) -> Figure:
    if result.characters is None:
        raise SociolectError("A table of rates has no passages to draw. Print the result instead.")
    figure, parts = stacked(9, [1.5 + _BAR_HEIGHT * len(one.passages) for one in result.answers])
    for part, answer in zip(parts, result.answers, strict=True):
        title = printable(f"{answer.target}: {summary(answer, result)}")
        part.suptitle(textwrap.fill(title, 100), **TITLE)
        axes, bars = (
            part.add_subplot(),
            [(shortened(p.text, 70), p.amount) for p in answer.passages],
        )
        _bars(axes, bars, len(bars))
        axes.axvline(0, **GUIDE)
        axes.set_title(_error_rates(result, answer.target), loc="right", size=8)
        axes.set_xlabel(textwrap.fill(printable(meaning(answer)), 70))
    return _with_fonts(figure)


def _with_fonts(figure: Figure) -> Figure:
    fit_fonts(figure.findobj(Text))
    for axes in figure.axes:
        # The names of bars are ticks, whose text an axis would set again from its own list.
        names = [tick.label1.get_text() for tick in axes.yaxis.get_major_ticks()]
        axes.set_yticks(axes.get_yticks(), names)
    return figure


def _error_rates(result: AuthorExplanation, target: str) -> str:
    rows = [row for row in result.scores if row["target"] == target]
    if not rows:
        return ""
    figures = (f"{r['measure']} {with_interval(r['value'], r['low'], r['high'])}" for r in rows)
    texts = "On {texts:,} held-out texts of {shortest:,} to {longest:,} characters"
    return f"{texts.format(**rows[0])}:\n{', '.join(figures)}"


def _bars(axes: Axes, bars: list[tuple[str, float]], room: int) -> None:
    amounts, places = [amount for _, amount in bars], range(len(bars))
    axes.barh(places, amounts, 0.7, color=[COLOURS[amount < 0] for amount in amounts])
    axes.set_yticks(places, [name for name, _ in bars], parse_math=False)
    axes.set_ylim(max(room, 1) - 0.5, -0.5)
    axes.grid(False)
