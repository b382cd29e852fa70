"""Codes for "no answer", and typing slips, among the values of a numeric label.

Both lie beyond a gap, but so do the top incomes. A gap counts only if a tail like that of the
next values would rarely leave one so wide. benchmarks/strays.py measures the false alarms.
"""

import re
from collections.abc import Mapping

import numpy as np

from sociolect._base.arrays import Floats, Integers, Mask

_CODE = re.compile(r"-?(?:9+[6789]|88+|77+|[789])|66+")
# How rare the gap must be. A code has its very digits against it, too.
_RARE_FOR_A_CODE, _RARE_FOR_A_SLIP = 0.03, 0.005
_TAIL = 12
_MOST_VALUES, _MOST_SLIPS = 10, 5
# A number whose largest values are so many times its median may have any tail.
_SKEWED = 6
# A code that is so many times as common as all the values near it is no value.
_HEAP = 3


def find_strays(numbers: Mapping[str, float], counts: Mapping[str, int]) -> list[str]:
    """The suspects among some labels, given the number that each spells and its authors."""
    labels = sorted(numbers, key=numbers.__getitem__)
    values = np.array([numbers[label] for label in labels])
    sizes = np.array([counts[label] for label in labels], np.int64)
    is_code = np.array([_CODE.fullmatch(label) is not None for label in labels], np.bool_)
    kept = np.arange(len(labels))
    # A stray at one end can hide one at the other, or a nearer one.
    for sign in (1, -1, 1, -1):
        order = kept[::sign]
        strays = _strays_at_the_top(sign * values[order], sizes[order], is_code[order])
        kept = order[: len(order) - strays][::sign]
    is_stray = ~np.isin(np.arange(len(labels)), kept)
    # In a large survey real ages reach 99, but not as a heap.
    for row in np.flatnonzero(is_code & (values > 90)):
        around = sizes[~is_code & (abs(values - values[row]) < 0.1 * values[row])].sum()
        is_stray[row] |= _HEAP * (around + 2) < sizes[row] < sizes.sum() / 2
    negative, others = values < 0, values[values >= 0]
    if (is_code | np.isin(values, range(-6, 0)))[negative].all() and len(others) > 1:
        # No gap is needed: -1 goes with -8 and -9, and no real debt is just -9.
        is_alone = others[0] > 3 or others[-1] <= 10  # Or else it may be the end of a tail.
        is_sure = is_alone or (is_code | (sizes > 2))[negative].any()
        skips_zero = others[0] > 0.5 and is_sure
        is_stray |= negative & (is_stray[negative].any() or skips_zero or np.median(others) > 100)
    return [label for label, stray in zip(labels, is_stray, strict=True) if stray]


def _strays_at_the_top(values: Floats, sizes: Integers, is_code: Mask) -> int:
    """How many of the last of some ascending values are strays."""
    for last in range(1, min(len(values) - 2, _MOST_VALUES) + 1):
        nearest, top, beyond = values[-last], values[-last - 1], sizes[-last:].sum()
        if is_code[-last:].all():
            is_far, is_minority = nearest - top > 3 * (top - values[0]), 2 * beyond < sizes.sum()
            if is_far or (is_minority and _chance(values, sizes, last) < _RARE_FOR_A_CODE):
                return last
            continue
        heights = values - (0 if values[0] > 0 else values[0] - (values[1] - values[0] or 1))
        if beyond > _MOST_SLIPS or heights[-last] < 2 * heights[-last - 1]:
            continue
        is_skewed = heights[-last - 1] > _SKEWED * np.median(np.repeat(heights, sizes))
        # On logarithms an exponential tail is a power law, which is heavier than most.
        if not is_skewed and _chance(np.log(heights), sizes, last) < _RARE_FOR_A_SLIP:
            return last
    return 0


def _chance(values: Floats, sizes: Integers, last: int) -> float:
    """The chance of the gap below the last values, were the tail exponential.

    Then each gap, times the number of authors above it, has one exponential distribution.
    """
    tail, ties = values[:-last][::-1][: _TAIL + 2], sizes[:-last][::-1]
    steps = -np.diff(tail)
    # Equal values are spread over the step below them, as they were before rounding.
    spread = [
        value - step * np.arange(min(size, _TAIL + 1)) / size
        for value, step, size in zip(tail, steps, ties, strict=False)
    ]
    nearest = max(tail[0], values[-last] - np.median(steps))
    points = np.append(nearest, np.concatenate(spread)[: _TAIL + 1])
    gap, *others = -np.diff(points) * (sizes[-last:].sum() + np.arange(len(points) - 1))
    return float((1 + gap / sum(others)) ** -len(others)) if sum(others) else 1.0
