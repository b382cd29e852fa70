"""From a column of labels to a Target: classes or numbers, and the mistakes that would mislead."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from sociolect._base.errors import SociolectError
from sociolect._base.wording import listing, option
from sociolect.corpus.columns import TRAITS, map_option
from sociolect.corpus.labels.bands import check_bands
from sociolect.corpus.labels.maps import Rule
from sociolect.corpus.labels.spelling import natural_order, to_number
from sociolect.corpus.target import Target

_ALWAYS_CLASSES = ("gender", "variety")
_MISSING_CODE = re.compile(r"-?(?:9+[6789]|88+|77+)|-[1789]")


def make_target(
    source: str, name: str, kind: str | None, labels: Sequence[str | None], rules: Sequence[Rule]
) -> Target:
    """Interpret normalised labels, one per author, to which `rules` have been applied."""
    counts = Counter(label for label in labels if label is not None)
    numbers = {label: number for label in counts if (number := to_number(label)) is not None}
    words = sorted(counts.keys() - numbers.keys(), key=natural_order)
    if kind != "class":
        settled = {rule.new_label for rule in rules}
        _check_missing_codes(source, name, numbers, settled)
    if kind is None:
        _check_mixture(source, name, numbers, words, counts, rules)
        kind = "number" if not words and _is_scale(name, numbers.values()) else "class"
    if kind == "number":
        if words:
            raise _not_numbers(source, name, words)
        return Target(name, (), np.array([numbers.get(label or "", np.nan) for label in labels]))
    classes = tuple(sorted(counts, key=natural_order))
    check_bands(source, name, classes)
    index = {label: float(position) for position, label in enumerate(classes)}
    return Target(name, classes, np.array([index.get(label or "", np.nan) for label in labels]))


def _is_scale(name: str, numbers: Collection[float]) -> bool:
    if name in _ALWAYS_CLASSES:
        return False
    # A few PAN authors may have only two scores of a trait between them.
    fractional_trait = name in TRAITS and not all(number.is_integer() for number in numbers)
    return len(set(numbers)) > 2 or fractional_trait


def _check_missing_codes(
    source: str, name: str, numbers: dict[str, float], settled: Collection[str | None]
) -> None:
    """Surveys write -99 or 999 for "no answer"; as a score, one would ruin a regression."""
    codes = {label for label in numbers if _MISSING_CODE.fullmatch(label)}
    ordinary = [number for label, number in numbers.items() if label not in codes]
    if len(ordinary) < 2:
        return
    low, high = min(ordinary), max(ordinary)
    suspects = sorted(
        code
        for code in codes.difference(settled)
        if max(low - numbers[code], numbers[code] - high) > 3 * (high - low)
        or numbers[code] < 0 < low - 0.5
    )
    if suspects:
        identity = ";".join(f"{code}={code}" for code in suspects)
        raise SociolectError(
            f"{source}: {name} has {listing(suspects)} among values from {low:g} to {high:g}, "
            f"which looks like a code for a missing value. If it is, add "
            f"{map_option(name, ','.join(suspects) + '=NA')}. If it is a real value, add "
            f"{map_option(name, identity)}."
        )


def _check_mixture(
    source: str,
    name: str,
    numbers: dict[str, float],
    words: Sequence[str],
    counts: Counter[str],
    rules: Sequence[Rule],
) -> None:
    """Numbers with a few words among them must not become dozens of classes."""
    if not (numbers and words):
        return
    unmapped = sorted(numbers.keys() - {rule.new_label for rule in rules}, key=natural_order)
    if unmapped and any(rule.ranges and rule.new_label for rule in rules):
        raise SociolectError(
            f"{source}: no range of {option('maps')} covers the {name} values "
            f"{listing(unmapped)}. Widen a range, or leave them out with a last "
            f"{map_option(name, '..=NA')}."
        )
    if len(numbers) > 2 or any("." in label for label in numbers):
        check_bands(source, name, words, exact=numbers.values())
        if sum(counts[label] for label in numbers) >= sum(counts[word] for word in words):
            raise _not_numbers(source, name, words)


def _not_numbers(source: str, name: str, words: Sequence[str]) -> SociolectError:
    return SociolectError(
        f"{source}: {name} has values that are not plain numbers: {listing(map(repr, words), 5)}. "
        f"Correct them, declare them missing with {map_option(name, words[0] + '=NA')}, or read "
        f"all values as classes with {option('targets', name + ':class')}."
    )
