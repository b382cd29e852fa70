"""Charts as drawings inside a page."""

import io
import re

from markupsafe import Markup
from matplotlib import style
from matplotlib.figure import Figure

from sociolect.report.figures.canvas import STYLE
from sociolect.report.figures.charts import Chart

# In inches: left of the axes, below, right and above.
_MARGINS = 0.57, 0.495, 0.15, 0.1125


def inline(chart: Chart, number: int, width: float = 3, height: float = 2.25) -> dict[str, str]:
    """`number` tells the charts of one page apart."""
    left, below, right, above = _MARGINS
    box = left / width, below / height, 1 - (left + right) / width, 1 - (below + above) / height
    with style.context(["default", STYLE]):
        figure = Figure(figsize=(width, height))
        caption = chart.draw(figure.add_axes(box))
        drawing = as_svg(figure, chart.title, str(number))
    in_page_font = re.sub(r'font(-family)?: (?=\'|sans)[^;"]*', "", drawing)
    return {"title": chart.title, "caption": caption, "svg": Markup(in_page_font)}


def as_svg(figure: Figure, title: str, salt: str) -> Markup:
    """With no address, no rule for the whole page and no id of another chart's. Text stays text."""
    svg = io.StringIO()
    with style.context({"svg.fonttype": "none", "svg.hashsalt": salt}):
        figure.savefig(svg, format="svg", transparent=True)
    view, body = re.findall(r'(viewBox=".*?").*?</defs>(.*)', svg.getvalue(), re.DOTALL)[0]
    body = re.sub(r'(?<=<g) id=".*?"|\n *(?=<)', "", body)
    return Markup(f'<svg role="img" aria-label="{title}" {view}>{body}')
