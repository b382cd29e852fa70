"""The strongest correlations."""

import polars as pl

from sociolect._base.wording import option
from sociolect.report.blocks import Blocks, Column, Table

_FALSE_DISCOVERY_RATE = 0.05
_SHOWN = 15


def of_correlations(table: pl.DataFrame) -> Blocks:
    """For each class what it uses more, and for a number both directions."""
    found = table.filter(pl.col("q") < _FALSE_DISCOVERY_RATE).sort(-pl.col("r").abs(), "feature")
    target, rising = table["target"][0], pl.col("r") > 0
    parts = {
        f"More in {target} {name}": rising & (pl.col("class") == name)
        for name in table["class"].drop_nulls().unique(maintain_order=True)
    } or {f"More with higher {target}": rising, f"More with lower {target}": ~rising}
    for title, wanted in parts.items():
        if (rows := found.filter(wanted).head(_SHOWN)).height:
            feature, q, authors = map(Column.of, rows["feature", "q", "authors"])
            r = Column.of_intervals("r (95% interval)", rows["r", "low", "high"])
            yield Table(title, [feature, r, q, authors], 1)
    yield (
        f"{found['feature'].n_unique():,} of {table['feature'].n_unique():,} features have q < "
        f"{_FALSE_DISCOVERY_RATE}. Write every row with {option('output')}."
    )
