"""Lines of the summary of a corpus."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from sociolect._base.wording import counted, listing
from sociolect.corpus.target import Target


def describe_target(target: Target) -> str:
    values = target.values[target.known]
    if not len(values):
        return f"{target.name}: no labels"
    if target.is_numeric:
        kind = f"a number from {values.min():g} to {values.max():g}"
    else:
        counts = np.bincount(values.astype(int), minlength=len(target.classes))
        sizes = (f"{name} {count:,}" for name, count in zip(target.classes, counts, strict=True))
        kind = f"classes {listing(sizes)}"
    missing = len(target.values) - len(values)
    unlabelled = f", {missing:,} without a label" if missing else ""
    return f"{target.name}: {kind}; {counted(len(values), 'author')}{unlabelled}"


def tally(values: Iterable[str]) -> str:
    return listing(f"{value} {count:,}" for value, count in sorted(Counter(values).items()))
