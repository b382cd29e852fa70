"""Findings about authors who are not independent, in one corpus or across two."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Integers
from sociolect._base.wording import counted, option
from sociolect.analysis.audit.finding import Finding, ids
from sociolect.corpus import Corpus
from sociolect.links.pairs import Pairs, components, linked_groups
from sociolect.links.same_person import SamePerson, same_person
from sociolect.links.shared_text import SharedText, shared_text

SHARED_TEXT, SAME_PERSON, SAME_ID = "shared-text", "same-person", "same-id"

_INFLATES = "With them on both sides of a split, a score measures recognising the author."


class Overlap(NamedTuple):
    """The rows of a training corpus that are linked to a test corpus, and a sentence per reason."""

    rows: Integers
    reasons: list[str]


def overlap(train: Corpus, test: Corpus) -> Overlap:
    """The training authors who have the id or the text of a test author, or are that person."""
    findings = list(links_between(train, test))
    linked = {author for finding in findings for author in finding.authors}
    rows = np.flatnonzero([author in linked for author in train.authors])
    return Overlap(rows, [finding.cause for finding in findings])


def links_within(corpus: Corpus, copies: SharedText, people: SamePerson) -> Iterator[Finding]:
    if len(copies.pairs):
        yield _grouped(SHARED_TEXT, corpus, copies.pairs, copies.evidence())
    if len(copies.widespread):
        yield Finding(
            SHARED_TEXT,
            copies.excess(),
            "Remove the repeated documents, or keep one author of each set of copies.",
            ids(corpus, copies.widespread),
        )
    if len(people.pairs):
        yield _grouped(SAME_PERSON, corpus, people.pairs, people.evidence())


def links_between(train: Corpus, test: Corpus) -> Iterator[Finding]:
    def finding(code: str, own: list[str], others: list[str], relation: str) -> Finding:
        return Finding(
            code,
            f"{counted(len(own), 'author')} of {train.name} and {len(others):,} of {test.name} "
            f"{relation}.",
            "Remove them from one of the two corpora, since a score on them would be too high.",
            own,
            others,
        )

    if common := sorted(set(train.authors).intersection(test.authors)):
        yield finding(SAME_ID, common, common, "have the same id")
    both = [train, test]
    copies = shared_text(both)
    # Nothing is dealt into folds here, so even a huge ring of copies counts.
    ring = np.column_stack([copies.widespread[:-1], copies.widespread[1:]])
    links = [(SHARED_TEXT, np.vstack([copies.pairs, ring]), "have much of their text in common")]
    if (train.rates is None) == (test.rates is None):
        relation = "seem to be the same people: they have the very same labels, and write alike"
        links.append((SAME_PERSON, same_person(both).pairs, relation))
    for code, pairs, relation in links:
        own, others = np.split(components(pairs, len(train) + len(test)), [len(train)])
        if len(rows := np.flatnonzero(np.isin(own, others))):
            other_rows = np.flatnonzero(np.isin(others, own))
            yield finding(code, ids(train, rows), ids(test, other_rows), relation)


def _grouped(code: str, corpus: Corpus, pairs: Pairs, evidence: str) -> Finding:
    groups = linked_groups(pairs)
    mixed = sum(len({corpus.genres[row] for row in rows}) > 1 for rows in groups)
    across = f" The link crosses genres in {counted(mixed, 'group')}." if mixed else ""
    return Finding(
        code,
        f"{evidence}{across} {_INFLATES}",
        _keep_together(),
        ids(corpus, np.unique(pairs)),
        groups=[ids(corpus, rows) for rows in groups],
    )


def _keep_together() -> str:
    return (
        f"train and evaluate keep each group in one fold, unless you pass "
        f"{option('group', 'none')}. "
        "Report that figure, and merge or remove the duplicates if they are a mistake."
    )
