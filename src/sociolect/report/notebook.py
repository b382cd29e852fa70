"""Blocks as HTML, which takes its look from the notebook or page around it."""

from collections.abc import Iterable

from markupsafe import Markup

from sociolect._base.wording import printable
from sociolect.report.blocks import Block, Entries, Table

_STYLES = {
    "text": "text-align: left",
    "number": "text-align: right",
    "interval": "text-align: left; white-space: nowrap",
}


def as_html(blocks: Iterable[Block]) -> Markup:
    # Without these classes, Jupyter would typeset whatever stands between two dollar signs.
    whole = Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>')
    return whole.format(Markup().join(map(_block, blocks)))


def _block(block: Block) -> Markup:
    if isinstance(block, str):
        return Markup("<p>{}</p>").format(printable(block))
    if isinstance(block, Entries):
        head, rows = Markup(), [_row("td", entry, ["text"] * 2) for entry in block.entries]
    else:
        head, rows = _head_and_rows(block)
    title = Markup("<p><b>{}</b></p>").format(printable(block.title)) if block.title else ""
    table = Markup(
        '{}<table style="margin: 0 0 1em; table-layout: auto">{}<tbody>{}</tbody></table>'
    )
    return table.format(title, head, Markup().join(rows))


def _head_and_rows(table: Table) -> tuple[Markup, list[Markup]]:
    names, cells, kinds, _ = zip(*table.columns, strict=True)
    head = Markup("<thead>{}</thead>").format(_row("th", names, kinds))
    return head, [_row("td", row, kinds) for row in zip(*cells, strict=True)]


def _row(tag: str, cells: Iterable[str], kinds: Iterable[str]) -> Markup:
    cell = Markup('<{0} style="{1}"><bdi>{2}</bdi></{0}>')
    pairs = zip(kinds, map(printable, cells), strict=True)
    shown = Markup().join(cell.format(tag, _STYLES[kind], text) for kind, text in pairs)
    return Markup("<tr>{}</tr>").format(shown)
