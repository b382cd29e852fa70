"""The check of a corpus on the terminal."""

import textwrap
from collections.abc import Mapping
from typing import Any

from sociolect._base.wording import counted, listing
from sociolect.analysis.audit import Audit, Description, Finding
from sociolect.report.terminal import print_table, print_text

_WIDTH = 96
_IDS_SHOWN = 6


def print_audit(audit: Audit) -> None:
    for description in filter(None, (audit.description, audit.other)):
        _print_description(description)
    print_text(f"{counted(len(audit.findings), 'finding')}." if audit.findings else "No findings.")
    for finding in audit.findings:
        _print_finding(finding)


def _print_description(corpus: Description) -> None:
    print_text(f"{corpus.name}: {counted(corpus.authors, 'author')}")
    if corpus.words is not None and corpus.documents is not None:
        spread = "{min:,} to {max:,} per author, median {median:,}".format(
            **corpus.words_per_author
        )
        documents = counted(corpus.documents, "document")
        print_text(f"  {counted(corpus.words, 'word')} in {documents}: {spread}")
    print_text(f"  languages: {_counts(corpus.languages)}")
    if len(corpus.genres) > 1:
        print_text(f"  genres: {_counts(corpus.genres)}")
    print_text("")
    rows = [
        [name, target["labelled"], target["missing"], _values(target)]
        for name, target in corpus.targets.items()
    ]
    if rows:
        print_table("", ["label", "authors", "missing", "values"], rows)


def _counts(counts: Mapping[str, int]) -> str:
    return listing(f"{name} {count:,}" for name, count in counts.items())


def _values(target: Mapping[str, Any]) -> str:
    if not target["labelled"]:
        return ""
    if target["kind"] == "class":
        return _counts(target["classes"])
    return "{min:g} to {max:g}, mean {mean:.3g}".format(**target)


def _print_finding(finding: Finding) -> None:
    print_text(f"\n{finding.code}")
    paragraphs = [finding.cause, f"Remedy: {finding.remedy}"]
    for title, ids in ("Authors", finding.authors), ("In the test corpus", finding.other_authors):
        if ids:
            paragraphs.append(f"{title}: {listing(ids, _IDS_SHOWN)}")
    for paragraph in paragraphs:
        lines = textwrap.wrap(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False)
        print_text("\n".join(f"  {line}" for line in lines))
