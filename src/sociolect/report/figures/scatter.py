"""Each feature's effect against its frequency, for a notebook, a paper and a page alike."""

import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from sociolect._base.arrays import Floats
from sociolect._base.wording import counted, listing
from sociolect.analysis.correlation import FALSE_DISCOVERY_RATE, IS_FINDING, Correlations, Side
from sociolect.report.figures.canvas import COLOURS, GUIDE, STYLE, NotebookFigure
from sociolect.report.figures.fonts import emoji_picture, fit_fonts, is_emoji
from sociolect.report.figures.placement import place_labels
from sociolect.report.formatting import shortened

# Lengths are in points. The width is that of two columns in a journal.
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM, _CAPTION = 504, 46, 8, 18, 32, 24
_WIDTH_ON_A_PHONE, _HEIGHT_OF_TWO_SIDES, _HEIGHT_OF_ONE = 270, 380, 210
_LABEL_SIZE, _EMOJI_SIZE, _LONGEST_LABEL, _WIDTH_OF_A_BOLD_LETTER = 7.5, 9.5, 28, 6
# The strongest findings get a label for this much of a side's area. Some more, if there is room.
_AREA_OF_A_LABEL, _MORE_IF_ROOM = 3500, 4
_INK, _QUIET, _NO_FINDING = "#1f2933", "#52606d", "#cfd6dc"
_DOT: dict[str, Any] = {"linestyle": "", "marker": "o", "markeredgewidth": 0}


def panels(table: Correlations) -> list[list[Side]]:
    """Two sides mirror each other, and share a panel. Any other is set against the rest."""
    sides = table.sides()
    is_pair = len(np.unique(table.study.outcome.values)) == 2 or table.study.outcome.is_numeric
    return [sides] if is_pair else [[side] for side in sides]


# Hinted for a screen, a long label would measure less than it takes in print, and touch its dot.
@rc_context(STYLE | {"text.hinting": "no_hinting"})
def draw(table: Correlations, on_page: list[Side] | None = None, for_phone: bool = False) -> Figure:
    """The whole figure, or one panel of a page, whose caption and fonts are the browser's."""
    wanted = [on_page] if on_page else panels(table)
    columns = min(len(wanted), 2)
    width = _WIDTH_ON_A_PHONE if for_phone else _WIDTH / columns
    height = _HEIGHT_OF_TWO_SIDES if len(wanted[0]) == 2 else _HEIGHT_OF_ONE
    whole = np.array(
        [width * columns, -(-len(wanted) // columns) * height + _CAPTION * (not on_page)]
    )
    figure = NotebookFigure(figsize=tuple(whole / 72))
    figure.set_layout_engine("none")  # Axes that moved would take the dots from their labels.
    FigureCanvasAgg(figure)
    room = np.array([width - _LEFT - _RIGHT, height - _TOP - _BOTTOM])
    drawn = []
    for number, sides in enumerate(wanted):
        row, column = divmod(number, columns)
        origin = np.array([column * width + _LEFT, whole[1] - (row + 1) * height + _BOTTOM])
        axes = figure.add_axes((*origin / whole, *room / whole))
        drawn.append(_Panel(axes, room, table, sides, as_text=bool(on_page)))
    if not on_page:
        text = textwrap.fill(shortened(caption(table), 240), 130)
        figure.text(4 / whole[0], 4 / whole[1], text, size=6.5, color=_QUIET, va="bottom")
    fit_fonts(figure.findobj(Text), for_browser=bool(on_page))
    for panel in drawn:
        panel.place_labels()
    return figure


def caption(table: Correlations) -> str:
    study = table.study
    held = f", with {listing(study.controls)} held constant" if study.controls else ""
    return (
        f"Each dot is a {'word or phrase' if study.is_of_words else 'category'}, coloured if "
        f"q < {FALSE_DISCOVERY_RATE}. The strongest are labelled where there is room. "
        f"{counted(len(study.corpus), 'author')}{held}."
    )


class _Label(NamedTuple):
    value: Floats
    artist: Any
    colour: str
    is_needed: bool


class _Panel:
    """Labels are made first and placed last, since their sizes depend on the figure's fonts."""

    def __init__(
        self, axes: Axes, room: Floats, table: Correlations, sides: Sequence[Side], as_text: bool
    ) -> None:
        self.axes, self.room, self.as_text = axes, room, as_text
        self.scale = 1000 if table.study.is_of_words else 1
        self._set_axes(table, sides)
        self.labels: list[_Label] = []
        self.titles: list[Text] = []
        self.dots = np.empty((0, 2))
        most = int(room.prod() / len(sides) / _AREA_OF_A_LABEL)
        for place, (side, colour) in enumerate(zip(sides, COLOURS, strict=False)):
            self._add_side(side, -1 if place else 1, colour, most)
        if as_text and len(sides) == 1:
            self.titles[0].set_text("")  # The page has it as a heading.

    def _set_axes(self, table: Correlations, sides: Sequence[Side]) -> None:
        axes, study = self.axes, table.study
        rates = table["mean"].to_numpy() * self.scale
        if rates.min() > 0:  # Columns of a table of rates can be any numbers.
            axes.set_xscale("log")
            low, high = rates.min() / 2, rates.max() * 2.5
            axes.set_xlim(low, max(high, 20 * low))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
            axes.minorticks_off()
        else:
            margin = np.ptp(rates) / 8 or 1
            axes.set_xlim(rates.min() - margin, rates.max() + margin)
        reach = [np.abs(side.rows["r"].to_numpy()).max(initial=0.02) for side in sides]
        upper, *lower = np.array(reach) + 0.1 * sum(reach)
        axes.set_ylim(-sum(lower), upper)
        axes.yaxis.set_major_locator(MaxNLocator(5 * len(sides), steps=[1, 2, 5, 10]))
        if not study.outcome.is_numeric:  # The second class has its own, positive r.
            axes.yaxis.set_major_formatter(
                FuncFormatter(lambda value, _: f"{abs(round(value, 4)):g}")
            )
        axes.grid(False)
        axes.set_xlabel("uses per 1,000 tokens" if study.is_of_words else "mean rate")
        axes.set_ylabel(f"{'partial ' * bool(study.controls)}correlation, r")
        if lower:
            axes.axhline(0, **GUIDE)

    def _add_side(self, side: Side, sign: int, colour: str, most: int) -> None:
        note = "" if side.findings.height else " (no findings)"
        longest = int(self.room[0] / _WIDTH_OF_A_BOLD_LETTER) - len(note)
        title = side.title if len(side.title) <= longest else side.label or side.title
        title = shortened(title, longest) + note
        self.titles.append(
            self.axes.annotate(
                title, (0, sign > 0), (4, 4), "axes fraction", "offset points",
                color=colour, size=9, weight="bold", va="bottom",
            )
        )  # fmt: skip
        others, found = (
            self._thinned(self._values(rows, sign))
            for rows in (side.rows.filter(~IS_FINDING), side.findings)
        )
        self.axes.plot(*others.T, **_DOT, color=_NO_FINDING, markersize=2)
        self.axes.plot(*found.T, **_DOT, color=colour, markersize=2.6, alpha=0.3)
        self.dots = np.vstack([self.dots, self._in_points(found), self._in_points(others)])
        strongest = side.distinct_findings.head(most * _MORE_IF_ROOM)
        for rank, value in enumerate(self._values(strongest, sign)):
            artist = self._artist(strongest["feature"][rank], value)
            self.labels.append(_Label(value, artist, colour, rank < most))

    def _artist(self, name: str, value: Floats) -> Any:
        if not self.as_text and (picture := emoji_picture(name)):
            image = OffsetImage(np.asarray(picture), zoom=_EMOJI_SIZE / max(picture.size))
            return self.axes.add_artist(
                AnnotationBbox(
                    image,
                    tuple(value),
                    (0, 0),
                    boxcoords="offset points",
                    frameon=False,
                    pad=0,
                    label=name,
                )
            )
        if len(name) == 1 and unicodedata.category(name).startswith("P"):
            name = f"“{name}”"  # A bare full stop would look like one more dot.
        return self.axes.annotate(
            shortened(name, _LONGEST_LABEL), tuple(value), (0, 0), textcoords="offset points",
            size=_LABEL_SIZE, color=_INK, ha="center", va="center",
        )  # fmt: skip

    def place_labels(self) -> None:
        labels = sorted(self.labels, key=lambda one: (not one.is_needed, -abs(one.value[1])))
        anchors = self._in_points(np.array([one.value for one in labels]).reshape(-1, 2))
        sizes = np.array([self._size(one.artist) for one in labels]).reshape(-1, 2)
        needed = np.array([one.is_needed for one in labels], np.bool_)
        taken = np.array([self._box(title) for title in self.titles])
        places = place_labels(anchors, sizes, needed, self.dots, self.room, taken)
        for (value, label, colour, _), anchor, place in zip(labels, anchors, places, strict=True):
            if place is None:
                label.remove()
                continue
            label.xyann = tuple(place.centre)
            self.axes.plot(*value, **_DOT, color=colour, markersize=3)
            if place.leader is not None:
                line = np.array([anchor, anchor + place.leader]) / self.room
                self.axes.plot(*line.T, transform=self.axes.transAxes, color=colour, lw=0.4)

    def _size(self, label: Any) -> Floats:
        left, bottom, right, top = self._box(label)
        size = np.array([right - left, top - bottom])
        if not self.as_text:
            return size
        # The browser's fonts are no wider than Matplotlib's, but may be taller.
        return np.maximum(size, (_EMOJI_SIZE * is_emoji(label.get_text()), 1.25 * _LABEL_SIZE))

    def _box(self, artist: Any) -> Floats:
        corners = self.axes.transAxes.inverted().transform(artist.get_window_extent())
        return (corners * self.room).ravel()

    def _values(self, rows: pl.DataFrame, sign: int) -> Floats:
        return rows.select(pl.col("mean") * self.scale, pl.col("r").abs() * sign).to_numpy()

    def _in_points(self, values: Floats) -> Floats:
        return (self.axes.transScale + self.axes.transLimits).transform(values) * self.room

    def _thinned(self, values: Floats) -> Floats:
        """One of the dots that would be printed on top of each other, to keep files small."""
        cells = np.floor(self._in_points(values) / 1.4)
        return values[np.unique(cells, axis=0, return_index=True)[1]]
