"""Findings that say the same as a stronger one, such as "i love" beside "love"."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from sociolect.analysis.correlation.tokens import LINK, spelled
from sociolect.text.scanner import tokenize

# A phrase tells more than a word in it if, for its frequency, its effect is this many times as big.
_TELLS_MORE = 1.5
# A word tells no more than a phrase that makes up this much of its effect.
_MOST_OF_IT = 0.5


class _Finding(NamedTuple):
    name: str
    slope: float
    mean: float


def with_repeats(table: pl.DataFrame, is_finding: pl.Expr) -> pl.DataFrame:
    """Adds `repeats`: the stronger finding of the same class and direction that a row repeats."""
    longest_first = -pl.col("feature").str.len_chars().cast(pl.Int64)
    findings = table.with_row_index().filter(is_finding)
    findings = findings.sort(-pl.col("r").abs().round(9), longest_first, "feature")
    parts = {name: set(_parts(name)) for name in findings["feature"].unique()}
    repeats: list[str | None] = [None] * table.height
    for _, own in findings.group_by("class", pl.col("r") > 0):
        ranked = [
            _Finding(*row) for row in own.select("feature", pl.col("slope").abs(), "mean").rows()
        ]
        for row, head in zip(own["index"], _heads(ranked, parts), strict=True):
            repeats[row] = head
    return table.with_columns(pl.Series("repeats", repeats, pl.String))


def _heads(ranked: list[_Finding], parts: dict[str, set[str]]) -> Iterator[str | None]:
    """Only a finding that repeats none takes others in, or "family" would end up under "my"."""
    ranks: dict[str, int] = {}
    holders: dict[str, list[int]] = defaultdict(list)
    for rank, own in enumerate(ranked):
        shorter = [ranks[part] for part in parts[own.name] if part in ranks]
        alike = [n for n in shorter if _adds_little(own, ranked[n])]
        alike += [n for n in holders[own.name] if ranked[n].slope >= _MOST_OF_IT * own.slope]
        yield ranked[min(alike)].name if alike else None
        if not alike:
            ranks[own.name] = rank
            for part in parts[own.name]:
                holders[part].append(rank)


def _adds_little(phrase: _Finding, part: _Finding) -> bool:
    return phrase.slope / phrase.mean < _TELLS_MORE * part.slope / part.mean


def _parts(name: str) -> Iterator[str]:
    tokens = [token.text for token in tokenize(name)] if name != LINK else []
    for length in range(1, len(tokens)):
        for start in range(len(tokens) - length + 1):
            yield spelled(tokens[start : start + length])
