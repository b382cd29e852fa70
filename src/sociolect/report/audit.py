"""The check of a corpus on the terminal."""

import textwrap

from sociolect._base.wording import counted, listing
from sociolect.analysis.audit import Audit, Description, Finding
from sociolect.corpus.summary import counts_in_words, target_in_words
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
    print_text(f"  languages: {counts_in_words(corpus.languages)}")
    if len(corpus.genres) > 1:
        print_text(f"  genres: {counts_in_words(corpus.genres)}")
    print_text("")
    rows = []
    for name, target in corpus.targets.items():
        mean = "" if target.get("mean") is None else f", mean {target['mean']:.3g}"
        rows.append([name, target["labelled"], target["missing"], target_in_words(target) + mean])
    if rows:
        print_table("", ["label", "authors", "missing", "values"], rows)


def _print_finding(finding: Finding) -> None:
    print_text(f"\n{finding.code}")
    paragraphs = [finding.cause, f"Remedy: {finding.remedy}"]
    for title, ids in ("Authors", finding.authors), ("In the test corpus", finding.other_authors):
        if ids:
            paragraphs.append(f"{title}: {listing(ids, _IDS_SHOWN)}")
    for paragraph in paragraphs:
        lines = textwrap.wrap(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False)
        print_text("\n".join(f"  {line}" for line in lines))
