"""Places for labels, where they touch no other label and hide few dots. Lengths are in points."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Floats, Integers, Mask

# From the dot to the label. Beyond the first, a line leads there.
_DISTANCES = (2.5, 8, 13, 19, 26, 34)
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_DISTANCES), 1))
_OFFSETS = np.repeat(_DISTANCES, len(_ANGLES))[:, None] * _DIRECTIONS
_HAS_LEADER = np.arange(len(_OFFSETS)) >= len(_ANGLES)
# Points along each line but for its start, since several may fan out from dots that coincide.
_LEADERS = np.linspace(5 * _DIRECTIONS, _OFFSETS, 24, axis=1)
# A place costs its distance. Beside or above its dot, a label is more plainly the dot's.
_COSTS = np.hypot(*_OFFSETS.T) + 2 * np.abs(_DIRECTIONS).min(axis=1)
_COST_OF_HIDDEN_DOTS, _COST_OF_A_HIDDEN_ANCHOR, _CHEAP = 5, 40, 10
_MARGIN = np.array([3, 0.3])
# A label keeps further from the dot of another than from its own, so that nobody mistakes them.
_CLEARANCE = 3.5


class Place(NamedTuple):
    """From the dot: to the label's centre, and to the end of a leading line if it needs one."""

    centre: Floats
    leader: Floats | None


def place_labels(
    anchors: Floats, sizes: Floats, needed: Mask, dots: Floats, corner: Floats, taken: Floats
) -> Iterator[Place | None]:
    """Greedily, so that the first labels get the best places. None for one that finds no room.

    Args:
        anchors: The dot of each label.
        sizes: The width and height of each label.
        needed: The labels that are worth a long line or a crowded place.
        dots: All that are drawn, which had better stay in view.
        corner: The far corner of the room, which starts at (0, 0).
        taken: Boxes to keep clear of, as rows of left, bottom, right and top.
    """
    marked, lines = np.empty((0, 2)), np.empty((0, 2))
    for number, (anchor, size) in enumerate(zip(anchors, sizes, strict=True)):
        centres = _OFFSETS + np.clip(2 * _DIRECTIONS, -1, 1) * size / 2
        boxes = np.hstack([anchor + centres - size / 2, anchor + centres + size / 2])
        padded = boxes + np.append(-_MARGIN, _MARGIN)
        obstacles = np.vstack([_around(marked, _CLEARANCE), _around(lines, 1)])
        is_inside = ((padded[:, :2] >= 0) & (padded[:, 2:] <= corner)).all(axis=1)
        is_open = is_inside & (needed[number] | (_COSTS <= _CHEAP))
        is_open &= not _overlaps(_around(anchor, 2), np.vstack([taken, _around(lines, 0)])).any()
        free = np.flatnonzero(is_open)
        free = free[_overlaps(padded[free], taken) + _overlaps(boxes[free], obstacles) == 0]
        # A line crosses no label, line or labelled dot.
        leaders = anchor + _LEADERS[free]
        crossed = _overlaps(_around(leaders, 0.7), np.vstack([taken, _around(lines, 0)]))
        crossed += _overlaps(_around(leaders, 0), _around(marked, 1.5))
        free = free[~(crossed.reshape(leaders.shape[:2]).any(axis=1) & _HAS_LEADER[free])]
        waiting = _around(anchors[number + 1 :][needed[number + 1 :]], _CLEARANCE)
        costs = (
            _COSTS[free]
            + _COST_OF_HIDDEN_DOTS * np.sqrt(_overlaps(boxes[free], _around(dots, 0)))
            + _COST_OF_A_HIDDEN_ANCHOR * _overlaps(boxes[free], waiting)
        )
        if not len(free) or not (needed[number] or costs.min() <= _CHEAP):
            yield None
            continue
        best = free[costs.argmin()]
        taken, marked = np.vstack([taken, boxes[best]]), np.vstack([marked, anchor])
        if _HAS_LEADER[best]:
            lines = np.vstack([lines, anchor + _LEADERS[best]])
        yield Place(centres[best], _OFFSETS[best] if _HAS_LEADER[best] else None)


def _around(points: Floats, radius: float) -> Floats:
    points = points.reshape(-1, 2)
    return np.hstack([points - radius, points + radius])


def _overlaps(boxes: Floats, others: Floats) -> Integers:
    """How many of the others each box overlaps."""
    low, high = boxes[:, :2].min(axis=0, initial=np.inf), boxes[:, 2:].max(axis=0, initial=-np.inf)
    near = others[((others[:, 2:] > low) & (others[:, :2] < high)).all(axis=1)].T
    left, bottom, right, top = boxes.T[:, :, None]
    return ((left < near[2]) & (right > near[0]) & (bottom < near[3]) & (top > near[1])).sum(axis=1)
