"""The charts of evaluations and cases, for pages and figures. Users' labels never enter them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator, PercentFormatter

from sociolect.report.figures.canvas import COLOURS, GUIDE, MARKERS
from sociolect.report.rows import Row, grouped
from sociolect.stats.calibration.calibrators import COVERAGE


class Chart(NamedTuple):
    title: str
    painter: Callable[[Axes, list[Row]], str]
    rows: list[Row]

    def draw(self, axes: Axes) -> str:
        """Draw the chart, and give its caption."""
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        caption = self.painter(axes, self.rows)
        for axis in axes.xaxis, axes.yaxis:
            if np.abs(axis.get_view_interval()).max() >= 10_000:
                axis.set_major_formatter(EngFormatter(sep=""))
        return caption


def tippett(axes: Axes, rows: list[Row]) -> str:
    """The one row is an `Evidence`, as a dict."""
    found, ratio = rows[0]["validation"], rows[0]["strength"]["log10_lr"]
    points, *shares = np.array(found["tippett"]).T
    reach = max(1, 1.05 * np.abs([*points, ratio]).max())
    looks = ("hypothesis true", "-"), ("alternative true", (0, (3, 1)))
    for own, colour, (name, line) in zip(shares, COLOURS, looks, strict=False):
        steps = [-reach, *points, reach], [1, *own, 0]
        axes.step(*steps, color=colour, ls=line, lw=1.4, label=name, clip_on=False)
    axes.axvline(0, **GUIDE)
    axes.axvline(ratio, color=COLOURS[-1], lw=1, label="this text")
    axes.legend(loc="lower left", fontsize=7, framealpha=0.9, edgecolor="none")
    axes.set(xlim=(-reach, reach), ylim=(0, 1), xlabel="likelihood ratio")
    axes.set_ylabel("texts with this ratio or more")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, symmetric=True))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{'1/' * int(x < 0)}{10 ** abs(x):,.0f}")
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return "The further apart the two curves, the better the hypotheses are told apart."


@dataclass(frozen=True)
class Charts:
    """The charts of one evaluation, in which each method keeps its colour and marker."""

    methods: list[str]

    def look_of(self, method: str) -> dict[str, Any]:
        number = self.methods.index(method) % len(COLOURS)
        return {"color": COLOURS[number], "marker": MARKERS[number]}

    def of_target(self, tables: dict[str, list[Row]]) -> Iterator[Chart]:
        by_truth = grouped(tables["by_true_value"], "measure")
        wanted = [
            ("Reliability", self._reliability, tables["reliability"]),
            ("Accuracy against coverage", self._coverage, tables["by_confidence"]),
            ("Bias", self._bias, by_truth.get("bias", [])),
            ("Interval coverage", self._intervals, by_truth.get("interval coverage", [])),
            ("By length of text", self._length, tables["by_length"]),
        ]
        return (Chart(*one) for one in wanted if one[2])

    def _series(self, axes: Axes, rows: list[Row], x: Callable[[Row], float], gap: float) -> None:
        """A line with 95% intervals for each method, set `gap` apart so that none hides another."""
        for method, own in grouped(rows, "method").items():
            number = self.methods.index(method)
            places = np.array([x(row) for row in own]) + gap * (
                number - (len(self.methods) - 1) / 2
            )
            value, low, high = (
                np.array([row[name] for row in own], float) for name in ("value", "low", "high")
            )
            look = self.look_of(method)
            axes.vlines(places, low, high, color=look["color"], linewidth=0.9, alpha=0.4)
            axes.plot(places, value, **look, ms=3, lw=1.2, clip_on=False)

    def _reliability(self, axes: Axes, rows: list[Row]) -> str:
        self._series(axes, rows, lambda row: row["confidence"], 0)
        axes.plot([0, 1], [0, 1], **GUIDE)
        left = np.floor(10 * min(row["confidence"] for row in rows) - 0.01) / 10
        axes.set(xlim=(left, 1), ylim=(0, 1), xlabel="stated probability", ylabel="accuracy")
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return "On the dashed line, probabilities mean what they say."

    def _coverage(self, axes: Axes, rows: list[Row]) -> str:
        self._series(axes, rows, lambda row: row["coverage"], 0)
        axes.set(xlim=(0, 1.02), ylim=(None, 1), xlabel="authors answered", ylabel="accuracy")
        axes.set_ylim(bottom=np.clip(axes.get_ylim()[0], 0, 0.9))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return "The gain from answering only above some probability."

    def _length(self, axes: Axes, rows: list[Row]) -> str:
        bins = dict(sorted(grouped(rows, "shortest").items()))
        self._series(axes, rows, lambda row: list(bins).index(row["shortest"]), 0.06)
        baselines = [own[0]["baseline"] for own in bins.values()]
        axes.stairs(baselines, np.arange(len(bins) + 1) - 0.5, baseline=None, **GUIDE)
        names = [own[0]["characters"].replace("-", "–\n") for own in bins.values()]
        axes.set_xticks(range(len(bins)), names, fontsize=7)
        measure = rows[0]["measure"]
        axes.set(
            xlabel="characters", ylabel=measure, ylim=(0, 1 if measure == "accuracy" else None)
        )
        return "Authors and excerpts of them; the baseline is dashed."

    def _bias(self, axes: Axes, rows: list[Row]) -> str:
        self._by_true_value(axes, rows, 0)
        axes.set(ylabel="estimate − truth")
        return "A falling line means that estimates lean to the mean."

    def _intervals(self, axes: Axes, rows: list[Row]) -> str:
        self._by_true_value(axes, rows, COVERAGE)
        axes.set(ylabel="share inside", ylim=(0, 1))
        return f"How often the {COVERAGE:.0%} interval holds the truth."

    def _by_true_value(self, axes: Axes, rows: list[Row], ideal: float) -> None:
        span = max(row["to"] for row in rows) - min(row["from"] for row in rows)
        self._series(axes, rows, lambda row: (row["from"] + row["to"]) / 2, span / 80)
        axes.axhline(ideal, **GUIDE)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.set(xlabel="true value, in quarters")
