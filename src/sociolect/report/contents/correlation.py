"""The strongest correlations, and the sentences that show them."""

import polars as pl

from sociolect._base.wording import counted, in_command, option
from sociolect.analysis.correlation import FALSE_DISCOVERY_RATE, IS_FINDING, Correlations
from sociolect.report.blocks import Blocks, Column, Entries, Table

_SHOWN, _SENTENCES = 15, 2


def of_correlations(table: Correlations, details: bool) -> Blocks:
    """For each class what it uses more, and for a number both directions."""
    shown = {side.title: side.distinct_findings.head(_SHOWN) for side in table.sides()}
    examples = table.quote(pl.concat(shown.values())) if details else {}
    for title, rows in shown.items():
        if rows.height:
            feature, authors = map(Column.of, rows["feature", "authors"])
            r = Column.of_intervals("r (95% interval)", rows["r", "low", "high"])
            yield Table(title, [feature, r, Column.of_probabilities(rows["q"]), authors], 1)
        sentences = [
            ("" if place else name, f"{one.before}«{one.match}»{one.after}")
            for label, name in rows["class", "feature"].rows()
            for place, one in enumerate(examples.get((label, name), [])[:_SENTENCES])
        ]
        if sentences:
            yield Entries("In context", sentences)
    if in_command():
        yield f"{tally(table)} Every row goes to {option('output')}; {option('report')} draws them."
    else:
        yield f"{tally(table)} The frame has every row; see also .examples() and .plot()."


def tally(table: Correlations) -> str:
    found, tested = (rows["feature"].n_unique() for rows in (table.filter(IS_FINDING), table))
    verb = "has" if found == 1 else "have"
    return f"{found:,} of {counted(tested, 'feature')} {verb} q < {FALSE_DISCOVERY_RATE}."
