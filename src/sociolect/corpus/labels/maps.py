"""`--map`: merge or rename labels, put numbers into bands, and declare missing values."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from sociolect._base.errors import SociolectError
from sociolect._base.wording import option
from sociolect.corpus.columns import column_key
from sociolect.corpus.labels.spelling import normalise_label, to_number

_EXAMPLES = "age:50-64,65-xx=50-xx or age:13..17=13-17 or score:-99=NA"


@dataclass(frozen=True)
class Rule:
    """Some labels, and inclusive ranges of numbers, that become one new label (None: missing)."""

    labels: frozenset[str | None]
    ranges: tuple[tuple[float, float], ...]
    new_label: str | None

    def matches(self, label: str) -> bool:
        if label in self.labels:
            return True
        number = to_number(label) if self.ranges else None
        return number is not None and any(low <= number <= high for low, high in self.ranges)


def parse_maps(maps: Iterable[str]) -> dict[str, list[Rule]]:
    """The rules for each column, from strings such as `age:13..17=teen;18..=adult`."""
    rules: dict[str, list[Rule]] = {}
    for text in maps:
        name, _, body = text.partition(":")
        column = column_key(name)
        for part in body.rstrip("; ").split(";"):
            old, _, new = part.rpartition("=")
            if not (column and old.strip() and new.strip()):
                raise SociolectError(
                    f"{option('maps', text)} is not of the form COLUMN:OLD,OLD=NEW. Write "
                    f"{_EXAMPLES}."
                )
            spans = {item: _parse_range(item, text) for item in old.split(",")}
            labels = [item for item, span in spans.items() if span is None]
            if to_number(old.strip()) is None:  # A label may hold a comma, but 8,9 is not 8.9.
                labels.append(old)
            rule = Rule(
                frozenset(normalise_label(column, label) for label in labels),
                tuple(span for span in spans.values() if span is not None),
                normalise_label(column, new),
            )
            rules.setdefault(column, []).append(rule)
    return rules


def apply_rules(rules: Iterable[Rule], label: str) -> str | None:
    """The first rule that matches decides, so two labels can be swapped."""
    return next((rule.new_label for rule in rules if rule.matches(label)), label)


def _parse_range(item: str, whole_map: str) -> tuple[float, float] | None:
    start, dots, end = (part.strip() for part in item.partition(".."))
    low = to_number(start) if start else -math.inf
    high = to_number(end) if end else math.inf
    if not dots or low is None or high is None:
        return None
    if low > high:
        raise SociolectError(
            f"{option('maps', whole_map)}: {item} is empty. Write the lower number first."
        )
    return low, high
