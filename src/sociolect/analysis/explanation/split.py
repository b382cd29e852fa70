"""A linear score, split exactly over the words and passages of a text."""

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats
from sociolect.analysis.explanation.passages import Passage, Word, extremes
from sociolect.analysis.explanation.readout import Readout
from sociolect.analysis.segmentation import Spans
from sociolect.methods.base import Attribution
from sociolect.text.characters import code_points
from sociolect.text.scanner import scan


def split_passages(
    text: str, spans: Spans, attribution: Attribution, readout: Readout, top: int
) -> tuple[list[Passage], dict[str, float]]:
    """The strongest passages, and what the model's `start` and the `other_text` add to them."""
    before = running_total(text, attribution)
    passages = []
    for start, end in spans[extremes(before[spans[:, 1]] - before[spans[:, 0]], top)].tolist():
        own = before[start : end + 1]
        words = _words(text[start:end], own)
        passages.append(Passage(text[start:end], start, float(own[-1] - own[0]), words))
    other_text = float(attribution.amounts.sum()) - sum(passage.amount for passage in passages)
    return passages, {"other_text": other_text, "start": readout.offset + attribution.base}


def running_total(text: str, attribution: Attribution) -> Floats:
    """The amount before each place, with an n-gram's shared among its visible characters."""
    visible = ~np.strings.isspace(code_points(text).view("U1"))
    seen = np.append(0, np.cumsum(visible))
    starts, ends, amounts, _ = attribution
    shares = amounts / np.maximum(seen[ends] - seen[starts], 1)
    steps = np.bincount(starts, shares, len(seen)) - np.bincount(ends, shares, len(seen))
    each = np.cumsum(steps)[:-1] * visible
    # Outside all n-grams, the running sum leaves only rounding errors.
    each[np.abs(each) < 1e-9 * np.abs(shares).max(initial=0)] = 0
    return np.append(0, np.cumsum(each))


def _words(text: str, before: NDArray) -> list[Word]:
    _, starts, ends = scan(text)
    # Each word takes what lies between it and the next, so that nothing is lost.
    amounts = np.diff(before[[0, *starts[1:], len(text)]])
    return list(map(Word, starts.tolist(), ends.tolist(), amounts.tolist()))
