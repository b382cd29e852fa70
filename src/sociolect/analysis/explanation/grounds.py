"""The passages and words of one author's text that moved an answer."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats
from sociolect.analysis.explanation.evidence import Evidence, Question
from sociolect.analysis.explanation.omission import Omissions
from sociolect.analysis.explanation.passages import Passage, extremes
from sociolect.analysis.explanation.readout import Readout
from sociolect.analysis.explanation.removal import Removals, remove_passages
from sociolect.analysis.explanation.split import running_total, split_passages
from sociolect.analysis.segmentation import Spans, cut_passages
from sociolect.methods.base import Attribution
from sociolect.profiler.monolingual import MonolingualModel
from sociolect.text.ngrams.streams import Block

# An exact split needs memory for every n-gram of the text.
_LONGEST_SPLIT = 2_000_000

Basis = Literal["split", "removal", "halves"]


class Grounds(NamedTuple):
    """See `ExplainedPrediction`."""

    basis: Basis
    passages: list[Passage]
    remainder: dict[str, float] | None
    sources: dict[str, float]


class AuthorText:
    """One author's passages. Each way of removing them is tried at most once, for all targets."""

    def __init__(self, model: MonolingualModel, text: str, top: int) -> None:
        self.model, self.text, self.top = model, text, top
        self.spans = cut_passages(text)
        self.omissions = Omissions(model, text, self.spans)
        self.removals: dict[Basis, Removals] = {}

    def grounds(self, target: str, total: float, readout: Readout, scores: NDArray) -> Grounds:
        attribution = self._attribution(target, readout)
        if attribution is None:
            basis, spans, amounts = self._by_removal(target, readout)
            rows = extremes(amounts, self.top)
            pairs = zip(spans[rows].tolist(), amounts[rows].tolist(), strict=True)
            passages = [Passage(self.text[a:b], a, amount) for (a, b), amount in pairs]
            return Grounds(basis, self._marked(passages), None, {})
        passages, rest = split_passages(self.text, self.spans, attribution, readout, self.top)
        rest["calibration"] = total - readout.offset - float(readout.amounts(scores))
        columns = self.model.method.source_columns(target)
        sources = {name: float(readout.amounts(scores * own)) for name, own in columns.items()}
        rest["start"] -= sum(sources.values())
        return Grounds("split", self._marked(passages), rest, sources)

    def with_omissions(self, evidence: Evidence, question: Question, readout: Readout) -> Evidence:
        """The evidence, and what is left of it without one word and without one passage."""
        if evidence.strength.log10_lr is None:
            return evidence
        sign, (words, word_of) = np.copysign(1, evidence.strength.log10_lr), self.omissions.words
        if (attribution := self._attribution(question.target.name, readout)) is not None:
            before = running_total(self.text, attribution)
            of_words, of_passages = (np.diff(before[one])[:, 0] for one in (words, self.spans))
        else:
            _, tried, amounts = self._by_removal(question.target.name, readout)
            of_passages = np.zeros(len(self.spans))
            of_passages[np.searchsorted(self.spans[:, 0], tried[:, 0])] = amounts
            # A word is suspect if the passages that have it count for more than the others.
            passage_of = np.searchsorted(self.spans[:, 1], words[:, 0], "right")
            excess = (of_passages - of_passages.mean()).take(passage_of, mode="clip")
            of_words = excess / np.sqrt(np.bincount(word_of)[word_of])
        return replace(
            evidence,
            without_word=self.omissions.of_a_word(question, sign, of_words),
            without_passage=self.omissions.of_a_passage(question, sign, of_passages),
        )

    def notes(self) -> Iterator[str]:
        removals = self.removals.get("removal")
        if removals and len(removals.spans) < len(self.spans):
            yield (
                f"The answers rest on the whole text, but only a random {len(removals.spans):,} "
                f"of its {len(self.spans):,} passages were tried by removal."
            )
        if removals and removals.sections > 1:
            yield (
                f"The text is long, so it was dealt into {removals.sections:,} sections and each "
                "passage was removed from its section alone. Those amounts are approximate."
            )

    def _attribution(self, target: str, readout: Readout) -> Attribution | None:
        """At the places of the original text."""
        if len(self.text) > _LONGEST_SPLIT:
            return None
        masked = self.model.mask and self.model.mask.trace(self.text)
        text = masked.text if masked else self.text
        found = self.model.method.attribute(text, target, readout.weights)
        if not (masked and found):
            return found
        return found._replace(starts=masked.starts[found.starts], ends=masked.ends[found.ends - 1])

    def _by_removal(self, target: str, readout: Readout) -> tuple[Basis, Spans, Floats]:
        basis: Basis = "removal"
        amounts = self._removed(basis).amounts(target, readout)
        if 2 * np.count_nonzero(amounts) < len(amounts):
            basis = "halves"
            amounts = self._removed(basis).amounts(target, readout)
        return basis, self.removals[basis].spans, amounts

    def _removed(self, basis: Basis) -> Removals:
        if basis not in self.removals:
            by_halves = basis == "halves"
            self.removals[basis] = remove_passages(self.model, self.text, self.spans, by_halves)
        return self.removals[basis]

    def _marked(self, passages: list[Passage]) -> list[Passage]:
        """With the places of their masked words."""
        if (mask := self.model.mask) is None:
            return passages
        blocks = (Block([passage.text]) for passage in passages)
        masked = (np.column_stack(block.tokens[1:])[mask.hides(block)].tolist() for block in blocks)
        return [replace(one, masked=own) for one, own in zip(passages, masked, strict=True)]
