"""Charts as drawings inside a page."""

import io
import re

from markupsafe import Markup
from matplotlib import style
from matplotlib.figure import Figure

from sociolect.report.charts import STYLE, Chart

# In inches: left of the axes, below, right and above.
_MARGINS = 0.57, 0.495, 0.15, 0.1125


def inline(chart: Chart, number: int, width: float = 3, height: float = 2.25) -> dict[str, str]:
    """`number` tells the charts of one page apart."""
    svg, (left, below, right, above) = io.StringIO(), _MARGINS
    box = left / width, below / height, 1 - (left + right) / width, 1 - (below + above) / height
    with style.context(["default", STYLE, {"svg.fonttype": "none", "svg.hashsalt": str(number)}]):
        figure = Figure(figsize=(width, height))
        caption = chart.draw(figure.add_axes(box))
        figure.savefig(svg, format="svg", transparent=True)
    # What is left has no address, no rule for the whole page and no id of another chart's.
    view, body = re.findall(r'(viewBox=".*?").*?</defs>(.*)', svg.getvalue(), re.DOTALL)[0]
    body = re.sub(r'(?<=<g) id=".*?"|font(-family)?: (?=\'|sans)[^;"]*|\n *(?=<)', "", body)
    drawing = Markup(f'<svg role="img" aria-label="{chart.title}" {view}>{body}')
    return {"title": chart.title, "caption": caption, "svg": drawing}
