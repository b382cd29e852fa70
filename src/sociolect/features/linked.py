"""Authors who must stay on one side of an evaluation, because they are not independent."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect.corpus import Corpus
from sociolect.features.pairs import components, pairs_within
from sociolect.features.same_person import same_person
from sociolect.features.shared_text import shared_text


class Linked(NamedTuple):
    """A group number for each author, and a sentence for each kind of link that was found."""

    groups: NDArray[np.int64]
    reasons: list[str]


def link_authors(corpus: Corpus, groups: NDArray[np.int64]) -> Linked:
    """The given groups, joined further wherever authors share text or seem to be one person."""
    copies, people = shared_text([corpus]), same_person([corpus])
    reasons = [links.evidence() for links in (copies, people) if len(links.pairs)]
    pairs = np.concatenate([pairs_within(groups), copies.pairs, people.pairs])
    return Linked(components(pairs, len(corpus)), reasons)
