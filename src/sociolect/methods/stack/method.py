"""The default method: ridge regressions on words, characters and habits.

Weighted by how unevenly the classes use them, rare words such as place names decide. Unweighted,
frequent words and signs carry the style. The calibration blends the members' score columns.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_map
from sociolect._base.progress import track
from sociolect.corpus import Target
from sociolect.methods import linear
from sociolect.methods.base import (
    Attribution,
    Authors,
    Context,
    Features,
    Indicators,
    Method,
    Scores,
    State,
    Training,
    concatenated,
    held_out_folds,
    take,
)
from sociolect.methods.stack.defaults import default_members, usual_weights
from sociolect.methods.stack.habits_member import HabitsMember
from sociolect.methods.stack.member import Member, Settings, is_ordered
from sociolect.methods.stack.ngram_member import NGRAMS, NgramMember
from sociolect.methods.stack.source_member import SourceMember
from sociolect.text.ngrams.counting import run_slices
from sociolect.text.ngrams.postings import Ngrams
from sociolect.text.texts import Texts

MEMBER_KINDS: dict[str, type[Member]] = {
    one.kind: one for one in (NgramMember, HabitsMember, SourceMember)
}
# Held-out authors cost little here, and the blend gains from more of them.
_ENOUGH_HELD_OUT = 1900


class Stack(Method):
    Settings = Settings
    uses_sources = True

    def __init__(self, settings: Any, context: Context) -> None:
        super().__init__(settings, context)
        self.members = [*default_members(), *map(SourceMember, context.sources)]

    def extract(self, authors: Authors) -> Features:
        counting = (one for one in self.members if isinstance(one, NgramMember))
        others = {name: own for one in self.members for name, own in one.extract(authors).items()}
        analyzers = {member.name: member.analyzer for member in counting}
        return {NGRAMS: Ngrams(Texts.of(authors.texts), analyzers), **others}

    def fit(self, features: Features, training: Training) -> None:
        self._fit(features, np.arange(len(training)), training, folds=[])

    def fit_and_hold_out(self, features: Features, owners: NDArray, training: Training) -> Scores:
        return self._fit(features, owners, training, held_out_folds(training, _ENOUGH_HELD_OUT))

    def _fit(
        self, features: Features, owners: NDArray, training: Training, folds: list[int]
    ) -> Scores:
        self.ordered = [target.name for target in training.targets if is_ordered(target)]
        self.members = [member for member in self.members if member.suits(training)]
        held_out = [
            member.fit(features, owners, training, folds, self.settings)
            for member in track(self.members, "Fitting members")
        ]
        if self.names_features:
            list(thread_map(lambda member: member.name_features(training.texts), self.members))
        return self._joined(held_out)

    def score(self, features: Features) -> Scores:
        """All members score one block of texts, while it is in the cache, and then the next."""

        def score_run(rows: slice) -> Scores:
            own = take(features, np.arange(rows.start, rows.stop))
            return self._joined([member.score(own) for member in self.members])

        runs = list(run_slices(features[NGRAMS].own_texts)) or [slice(0, 0)]
        return concatenated(list(thread_map(score_run, runs)))

    def _joined(self, parts: Sequence[Scores]) -> Scores:
        return {
            target: self._with_trends(np.concatenate([one[target] for one in parts], 2), target)
            for target in parts[0]
        }

    def _with_trends(self, scores: NDArray, target: str) -> NDArray:
        return np.concatenate([scores, _trends(scores)], 2) if target in self.ordered else scores

    def attribute(self, text: str, target: str, weights: Floats) -> Attribution:
        if target in self.ordered:  # The trend is a symmetric map, so it can act on the weights.
            on_scores, on_trends = np.hsplit(weights, 2)
            weights = on_scores + _trends(on_trends)
        features = self.extract(Authors([text]))
        by_member = np.hsplit(weights, np.cumsum([one.columns for one in self.members[:-1]]))
        parts = [
            member.attribute(text, features, target, own)
            for member, own in zip(self.members, by_member, strict=True)
        ]
        return linear.attribution((one[:3] for one in parts), sum(one.base for one in parts))

    def indicators(self, target: str) -> Indicators:
        parts = ((member, *member.indicators(target)) for member in self.members)
        return linear.indicators(
            {"names": names, "amounts": self._in_all_columns(amounts, member, target)}
            for member, names, amounts in parts
        )

    def _in_all_columns(self, amounts: NDArray, member: Member, target: str) -> NDArray:
        """A member's amounts, with zeros in the score columns of the others."""
        counts, place = [one.columns for one in self.members], self.members.index(member)
        around = sum(counts[:place]), sum(counts[place + 1 :])
        return self._with_trends(np.pad(amounts, [(0, 0), (0, 0), around]), target)

    def source_columns(self, target: str) -> dict[str, Mask]:
        places = np.repeat(range(len(self.members)), [one.columns for one in self.members])
        places = np.tile(places, 1 + (target in self.ordered))
        return {
            member.source.name: places == place
            for place, member in enumerate(self.members)
            if isinstance(member, SourceMember)
        }

    def usual_weights(self, target: Target) -> Floats:
        return usual_weights(self.members, target)

    def state(self) -> State:
        members = [{"kind": member.kind, **member.state()} for member in self.members]
        return {"members": members, "ordered": self.ordered}

    def restore(self, state: State) -> None:
        for kind in {one["kind"] for one in state["members"]} - MEMBER_KINDS.keys():
            raise SociolectError(
                f"The model has a member of the kind {kind!r}, from a newer sociolect. "
                "Upgrade sociolect."
            )
        given = {"sources": self.context.sources}
        self.members = [MEMBER_KINDS[one["kind"]].restore(one | given) for one in state["members"]]
        self.ordered = state["ordered"]


def _trends(scores: NDArray) -> NDArray:
    """For ordered classes, the straight line through the scores of each score column.

    Most of what tells age bands apart is one direction, from young to old, and the line keeps
    that while it averages out the noise of single bands.
    """
    ranks = np.linspace(-1, 1, scores.shape[-2], dtype=np.float32)[:, None]
    return (scores * ranks).sum(axis=-2, keepdims=True) / np.square(ranks).sum() * ranks
