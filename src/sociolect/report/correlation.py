"""The strongest correlations on the terminal."""

import polars as pl

from sociolect._base.wording import option
from sociolect.report.terminal import print_table, print_text, with_interval

_FALSE_DISCOVERY_RATE = 0.05
_SHOWN = 15


def print_correlations(table: pl.DataFrame) -> None:
    """For each class what it uses more, and for a number both directions."""
    found = table.filter(pl.col("q") < _FALSE_DISCOVERY_RATE).sort(-pl.col("r").abs(), "feature")
    target, rising = table["target"][0], pl.col("r") > 0
    parts = {
        f"More in {target} {name}": rising & (pl.col("class") == name)
        for name in table["class"].drop_nulls().unique(maintain_order=True)
    } or {f"More with higher {target}": rising, f"More with lower {target}": ~rising}
    for title, wanted in parts.items():
        rows = (
            found.filter(wanted).head(_SHOWN).select("feature", "q", "authors", "r", "low", "high")
        )
        if rows.height:
            print_table(
                title,
                ["feature", "r (95% interval)", "q", "authors"],
                ([name, with_interval(*r), q, users] for name, q, users, *r in rows.iter_rows()),
            )
    print_text(
        f"{found['feature'].n_unique():,} of {table['feature'].n_unique():,} features have q < "
        f"{_FALSE_DISCOVERY_RATE}. Write every row with {option('output')}."
    )
