"""Counts and targets in words, for the summary of a corpus and for its check."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from sociolect._base.wording import counted, listing


def tally(values: Iterable[str | None]) -> dict[str, int]:
    return dict(sorted(Counter(value or "unknown" for value in values).items()))


def counts_in_words(counts: Mapping[str, int]) -> str:
    return listing(f"{name} {count:,}" for name, count in counts.items())


def target_in_words(target: Mapping[str, Any]) -> str:
    """The classes or the range in the result of `Target.describe`."""
    if not target["labelled"]:
        return "no labels"
    if target["kind"] == "class":
        return f"classes {counts_in_words(target['classes'])}"
    return "a number from {min:g} to {max:g}".format(**target)


def target_line(name: str, target: Mapping[str, Any]) -> str:
    missing = f", {target['missing']:,} without a label" if target["missing"] else ""
    return f"{name}: {target_in_words(target)}; {counted(target['labelled'], 'author')}{missing}"
