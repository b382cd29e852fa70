"""The check of a corpus: its description, and every finding."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from sociolect._base.display import Displayed
from sociolect.analysis.audit.confounds import Confound, named_confounds, usual_confounds
from sociolect.analysis.audit.description import Description, count_words, describe
from sociolect.analysis.audit.finding import Finding
from sociolect.analysis.audit.flaws import (
    conflicting_labels,
    constant_label,
    damaged_ids,
    little_text,
    tiny_classes,
)
from sociolect.analysis.audit.links import links_between, links_within
from sociolect.analysis.audit.written_labels import written_labels
from sociolect.corpus import Corpus
from sociolect.links.pairs import components
from sociolect.links.same_person import same_person
from sociolect.links.shared_text import shared_text


@dataclass(frozen=True, repr=False)
class Audit(Displayed):
    """A description of a corpus, and of its test corpus if there is one, and what would mislead.

    Attributes:
        confounds: Each label against each column that was given as `controls`.
    """

    description: Description
    findings: list[Finding]
    other: Description | None = None
    confounds: list[Confound] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """JSON values: the fields of the description, then `other`, `findings` and `confounds`."""
        fields = asdict(self)
        return {**fields.pop("description"), "other": fields.pop("other"), **fields}


def check(corpus: Corpus, other: Corpus | None = None, controls: Sequence[str] = ()) -> Audit:
    words = count_words(corpus)
    copies, people = shared_text([corpus]), same_person([corpus])
    groups = components(np.concatenate([copies.pairs, people.pairs]), len(corpus))
    confounds = named_confounds(corpus, controls, groups)
    findings = [
        *(() if other is None else links_between(corpus, other)),
        *links_within(corpus, copies, people),
        *damaged_ids(corpus),
        *(() if other is None else damaged_ids(other)),
        *conflicting_labels(corpus, other),
        *written_labels(corpus),
        *usual_confounds(corpus, words, groups),
        *(finding for confound in confounds for finding in confound.findings(corpus)),
    ]
    for target in corpus.targets.values():
        findings += [*constant_label(target), *tiny_classes(corpus, target)]
    findings += little_text(corpus, words)
    described = None if other is None else describe(other, count_words(other))
    return Audit(describe(corpus, words), findings, described, confounds)
