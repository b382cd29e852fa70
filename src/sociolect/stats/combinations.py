"""Classes of two targets that never go together, such as the type bot and the gender female."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect.corpus import Target
from sociolect.stats.intervals import design_effect

# A pair that independence would give this many authors has none by chance once in 22,000 times.
_LEAST_EXPECTED = 10
_MOST_TRIES = 1000


class RuledOut(NamedTuple):
    """Pairs of a class of the target `first` and one of `second`."""

    first: str
    second: str
    pairs: list[tuple[str, str]]


def ruled_out(targets: Sequence[Target], groups: NDArray) -> Iterator[RuledOut]:
    for first, second in combinations([one for one in targets if not one.is_numeric], 2):
        both = first.known & second.known
        if not both.any():
            continue
        rows, columns = (one.take(both).columns() for one in (first, second))
        counts = rows.T @ columns
        expected = np.outer(rows.sum(axis=0), columns.sum(axis=0)) / both.sum()
        expected /= design_effect(np.hstack([rows, columns]), groups[both])
        if len(found := np.argwhere((counts == 0) & (expected >= _LEAST_EXPECTED))):
            pairs = [(first.classes[one], second.classes[other]) for one, other in found]
            yield RuledOut(first.name, second.name, pairs)


def likeliest_allowed(
    probabilities: Mapping[str, Floats],
    classes: Mapping[str, Sequence[str]],
    rules: Sequence[RuledOut],
) -> dict[str, Integers]:
    """Each author's likeliest classes or, where those are ruled out, the likeliest that are not."""
    chosen = {name: own.argmax(axis=1) for name, own in probabilities.items()}
    names = list(dict.fromkeys(name for rule in rules for name in (rule.first, rule.second)))
    barred = {}
    for first, second, pairs in rules:
        table = np.zeros((len(classes[first]), len(classes[second])), np.bool_)
        for one, other in pairs:
            table[classes[first].index(one), classes[second].index(other)] = True
        barred[names.index(first), names.index(second)] = table
    clashes = [table[chosen[names[a]], chosen[names[b]]] for (a, b), table in barred.items()]
    for row in np.flatnonzero(np.any(clashes, axis=0)):
        best = _search([probabilities[name][row] for name in names], barred)
        for name, choice in zip(names, best, strict=True):
            chosen[name][row] = choice
    return chosen


def _search(probabilities: list[Floats], barred: Mapping[tuple[int, int], Mask]) -> list[int]:
    """Go through the combinations from the highest product of probabilities down."""
    orders = [np.argsort(-own, kind="stable").tolist() for own in probabilities]
    start = (0,) * len(orders)
    waiting, seen = [(-1.0, start)], {start}
    while waiting and len(seen) < _MOST_TRIES:
        product, ranks = heapq.heappop(waiting)
        choice = [order[rank] for order, rank in zip(orders, ranks, strict=True)]
        if not any(table[choice[a], choice[b]] for (a, b), table in barred.items()):
            return choice
        for at, (own, order, rank) in enumerate(zip(probabilities, orders, ranks, strict=True)):
            following = (*ranks[:at], rank + 1, *ranks[at + 1 :])
            if rank + 1 < len(order) and following not in seen:
                seen.add(following)
                heapq.heappush(
                    waiting, (product * own[order[rank + 1]] / own[order[rank]], following)
                )
    return [order[0] for order in orders]
