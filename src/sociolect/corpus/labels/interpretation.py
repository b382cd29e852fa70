"""From a column of labels to a Target: classes or numbers, and the mistakes that would mislead."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from sociolect._base.errors import SociolectError
from sociolect._base.wording import counted, listing, option
from sociolect.corpus.columns import TRAITS, map_option
from sociolect.corpus.labels.bands import check_bands
from sociolect.corpus.labels.maps import Rule
from sociolect.corpus.labels.spelling import natural_order, to_number
from sociolect.corpus.labels.strays import find_strays
from sociolect.corpus.target import Target

_ALWAYS_CLASSES = ("gender", "variety")
_OLDEST = 125


def make_target(
    source: str, name: str, kind: str | None, labels: Sequence[str | None], rules: Sequence[Rule]
) -> Target:
    """Interpret normalised labels, one per author, to which `rules` have been applied."""
    counts = Counter(label for label in labels if label is not None)
    numbers = {label: number for label in counts if (number := to_number(label)) is not None}
    words = sorted(counts.keys() - numbers.keys(), key=natural_order)
    if kind != "class":
        _check_strays(source, name, numbers, counts, rules)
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


def _check_strays(
    source: str, name: str, numbers: dict[str, float], counts: Counter[str], rules: Sequence[Rule]
) -> None:
    """Surveys write -99 or 999 for "no answer"; as a score, one would ruin a regression."""
    # Whether 1,234 is small or large is settled elsewhere.
    strays = find_strays({label: x for label, x in numbers.items() if "," not in label}, counts)
    too_old = [label for label, number in numbers.items() if name == "age" and number > _OLDEST]
    if 10 * sum(counts[label] for label in too_old) <= counts.total():  # Or else it is in months.
        strays += too_old
    ordinary = [number for label, number in numbers.items() if label not in strays]
    suspects = sorted(set(strays) - {rule.new_label for rule in rules}, key=natural_order)
    if suspects and ordinary:
        authors = counted(sum(counts[label] for label in suspects), "author")
        identity = ";".join(f"{label}={label}" for label in suspects)
        raise SociolectError(
            f"{source}: {name} has {listing(suspects)} ({authors}) among values from "
            f"{min(ordinary):g} to {max(ordinary):g}, which looks like a code for a missing value "
            f"or a typing slip. If it is, add {map_option(name, ','.join(suspects) + '=NA')}. If "
            f"it is a real value, add {map_option(name, identity)}."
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
