"""The check of a corpus."""

from dataclasses import asdict

import polars as pl

from sociolect._base.wording import counted, figure, listing
from sociolect.analysis.audit import Audit, Description
from sociolect.analysis.audit.confounds import Confound
from sociolect.analysis.audit.dependence import FEWEST_WITH_A_VALUE
from sociolect.corpus.summary import counts_in_words, target_in_words
from sociolect.report.blocks import Blocks, Column, Entries, Table, scores

_IDS_SHOWN = 6


def of_audit(audit: Audit, details: bool) -> Blocks:
    for description in filter(None, (audit.description, audit.other)):
        yield from _of_corpus(description)
    yield from _of_confounds(audit.confounds)
    yield f"{counted(len(audit.findings), 'finding')}." if audit.findings else "No findings."
    for finding in audit.findings:
        entries = [("Cause", finding.cause), ("Remedy", finding.remedy)]
        for head, ids in ("Authors", finding.authors), ("Test authors", finding.other_authors):
            if ids:
                entries.append((head, listing(ids, len(ids) if details else _IDS_SHOWN)))
        yield Entries(finding.code, entries)


def _of_confounds(confounds: list[Confound]) -> Blocks:
    table = pl.DataFrame([asdict(one) for one in confounds if one.measure])
    yield from scores("Confounds (0 is none and 1 complete; p allows for all these tests)", table)
    if untested := [f"{one.target} against {one.column}" for one in confounds if not one.measure]:
        yield (
            f"Not tested: {listing(untested)}. Each needs two values that "
            f"{FEWEST_WITH_A_VALUE} authors have, or a number that varies."
        )


def _of_corpus(corpus: Description) -> Blocks:
    entries = [("languages", counts_in_words(corpus.languages))]
    if corpus.words is not None and corpus.documents is not None:
        size = f"{counted(corpus.words, 'word')} in {counted(corpus.documents, 'document')}"
        spread = "{min:,} to {max:,} per author, median {median:,}"
        entries.insert(0, ("text", f"{size}: {spread.format(**corpus.words_per_author)}"))
    if len(corpus.genres) > 1:
        entries.append(("genres", counts_in_words(corpus.genres)))
    authors = counted(corpus.authors, "author").replace(" ", "\xa0")
    yield Entries(f"{corpus.name}: {authors}", entries)
    rows = []
    for name, target in corpus.targets.items():
        mean = "" if target.get("mean") is None else f", mean {figure(target['mean'])}"
        rows.append([name, target["labelled"], target["missing"], target_in_words(target) + mean])
    if rows:
        table = pl.DataFrame(rows, ["label", "authors", "missing", "values"], orient="row")
        yield Table("", list(map(Column.of, table)), 1)
