"""How the scores change when passages are removed, for methods that are not linear.

Rescoring a text once for each passage takes time in the square of its length. A long text is
therefore dealt into sections, and a passage is removed from its section alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.parallel import slices_by_size, thread_map
from sociolect.analysis.explanation.readout import Readout
from sociolect.analysis.segmentation import Spans
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.methods.base import Authors, Scores
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.text.characters import code_points

# A row for each variant of a section, which says which of its passages are kept.
Kept = Mask

_MOST_CHARACTERS_SCORED = 3_500_000
_MOST_PASSAGES = 5_000
_FEWEST_IN_A_SECTION = 10
_HALVINGS = 400
_BATCH_SIZE = 1 << 18


@dataclass(frozen=True)
class Removals:
    """For each target, what the score loses without each of the passages at `spans`."""

    spans: Spans
    losses: Scores
    sections: int

    def amounts(self, target: str, readout: Readout) -> Floats:
        amounts = readout.amounts(self.losses[target])
        # Scores in single precision differ this much from one batch to the next.
        return np.where(np.abs(amounts) > 1e-6 * np.abs(readout.weights).sum(), amounts, 0)


def remove_passages(model: MonolingualModel, text: str, spans: Spans, by_halves: bool) -> Removals:
    """Remove one passage at a time, or random halves, which also moves a score that has steps."""
    method = model.method
    generator = np.random.default_rng(method.context.seed)
    sizes = spans[:, 1] - spans[:, 0]
    sections = _sections(sizes, generator)
    halvings = min(_HALVINGS // len(sections), 2 * _MOST_CHARACTERS_SCORED // sizes.sum())
    designs = [
        _halves(len(rows), halvings, generator)
        if by_halves
        else ~np.eye(len(rows) + 1, len(rows), dtype=np.bool_)  # The last row keeps them all.
        for rows in sections
    ]
    texts = model.masked(list(_variants(text, spans, sections, designs)))
    batches = [texts[rows] for rows in slices_by_size(list(map(len, texts)), _BATCH_SIZE)]
    scored = list(thread_map(lambda batch: method.score(method.extract(Authors(batch))), batches))
    # The slopes of the score on which passages are kept. For single removals, these are just the
    # differences. A section speaks for its share of the whole text.
    slopes = [np.linalg.pinv(k - k.mean(axis=0)) * k.shape[1] / len(spans) for k in designs]
    firsts, losses = np.cumsum(list(map(len, designs)))[:-1], {}
    for target in scored[0]:
        parts = np.split(np.concatenate([scores[target] for scores in scored]), firsts)
        pairs = zip(slopes, parts, strict=True)
        losses[target] = np.concatenate([np.tensordot(s, part - part[-1], 1) for s, part in pairs])
    return Removals(spans[np.concatenate(sections)], losses, len(sections))


def _sections(sizes: NDArray, generator: np.random.Generator) -> list[Integers]:
    """Random sets of passages, as large as the budget allows, and as many."""
    each = np.clip(_MOST_CHARACTERS_SCORED // sizes.sum(), _FEWEST_IN_A_SECTION, _HALVINGS)
    order = generator.permutation(len(sizes))[:_MOST_PASSAGES]
    order = order[np.cumsum(sizes[order]) * each <= _MOST_CHARACTERS_SCORED]
    return [np.sort(rows) for rows in np.array_split(order, -(-len(order) // each))]


def _halves(passages: int, halvings: int, generator: np.random.Generator) -> Kept:
    """Each halving gives two variants. There must be more of them than slopes to be found."""
    kept = generator.random((max(min(halvings, 8 * passages), 2 * passages), passages)) < 0.5
    return np.vstack([kept, ~kept])


def _variants(
    text: str, spans: Spans, sections: list[NDArray], designs: list[Kept]
) -> Iterator[str]:
    """Texts of the kept passages, each in its own document and after its own white space."""
    breaks = np.flatnonzero(code_points(text) == ord(DOCUMENT_BREAK))
    for rows, design in zip(sections, designs, strict=True):
        documents = np.searchsorted(breaks, spans[rows, 0]).tolist()
        pieces = [text[spans[row - 1, 1] if row else 0 : spans[row, 1]] for row in rows]
        for kept in design.tolist():
            variant, earlier = [], None
            for document, piece in compress(zip(documents, pieces, strict=True), kept):
                variant.append(piece if document == earlier else DOCUMENT_BREAK + piece.lstrip())
                earlier = document
            yield "".join(variant).lstrip()
