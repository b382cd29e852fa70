"""What all figures share: their look, their frame, and how they are saved."""

import io
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from sociolect._base.files import atomic_path
from sociolect._base.progress import log

# After Okabe and Ito, so that they differ for colour-blind readers. The markers are for print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#b0609a", "#b8860b", "#444444")
MARKERS, SYMBOLS = "osD^vP", "●■◆▲▼✚"
GUIDE: dict[str, Any] = {
    "color": "#7b8794",
    "linewidth": 0.8,
    "linestyle": (0, (4, 3)),
    "zorder": 1,
}
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa5b1",
    "axes.labelcolor": "#52606d",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-3, 5),
    "grid.color": "#e9edf1",
    "xtick.color": "#52606d",
    "ytick.color": "#52606d",
    "xtick.major.size": 2,
    "ytick.major.size": 0,
}
TITLE: dict[str, Any] = {"x": 0.005, "ha": "left", "size": 10, "weight": "bold"}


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


def stacked(width: float, heights: list[float]) -> tuple[Figure, Any]:
    """A figure, and its parts from the top down."""
    figure = NotebookFigure(figsize=(width, sum(heights)), layout="constrained")
    return figure, figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
