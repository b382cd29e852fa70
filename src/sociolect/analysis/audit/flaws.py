"""Findings that a count or a pattern settles: tiny classes, little text, damaged ids."""

import re
from collections.abc import Iterator

import numpy as np

from sociolect._base.wording import counted, listing, option
from sociolect.analysis.audit.description import Words, languages
from sociolect.analysis.audit.finding import Finding, ids
from sociolect.corpus import Corpus, Target
from sociolect.corpus.conflicts import conflict_remedy

FEWEST_IN_A_CLASS = 10
FEWEST_WORDS = 10

# Hexadecimal ids may look like 12e34, so an exponent needs a sign or a decimal mark.
_MANGLED = re.compile(r"-?\d[.,]\d+e\+?\d+|-?\de\+\d+|#(?:NAME\?|VALUE!|REF!|NUM!|DIV/0!)", re.I)
# A spreadsheet keeps 15 digits of a number, and writes zeros for the rest.
_KEPT_DIGITS = 15


def tiny_classes(corpus: Corpus, target: Target) -> Iterator[Finding]:
    """Each language has its own model, so a class must be large enough in each that has it."""
    if target.is_numeric:
        return
    spoken = languages(corpus)
    names = np.unique(spoken[target.known])
    tiny, concerned = [], np.zeros(len(corpus), np.bool_)
    for language in names:
        sizes = target.take(spoken == language).class_sizes()
        small = np.flatnonzero((sizes > 0) & (sizes < FEWEST_IN_A_CLASS))
        where = f" in {language}" if len(names) > 1 else ""
        tiny += [f"{target.classes[index]} ({sizes[index]}{where})" for index in small]
        concerned |= (spoken == language) & np.isin(target.values, small)
    if tiny:
        yield Finding(
            "tiny-class",
            f"{target.name} has fewer than {FEWEST_IN_A_CLASS} authors in: {listing(tiny)}. "
            "A model can hardly learn such a class, and its score there is mostly chance.",
            "Correct the label if it is a misspelling. Otherwise add authors, merge classes with "
            f"{option('maps', 'NAME:OLD=NEW')}, or leave one out with "
            f"{option('maps', 'NAME:OLD=NA')}.",
            ids(corpus, np.flatnonzero(concerned)),
            target=target.name,
        )


def constant_label(target: Target) -> Iterator[Finding]:
    if (values := len(np.unique(target.values[target.known]))) < 2:
        state = "the same value for every labelled author" if values else "no labels"
        yield Finding(
            "constant-label",
            f"{target.name} has {state}, so there is nothing to learn.",
            f"Add authors with other values, or choose other targets with {option('targets')}.",
            target=target.name,
        )


def conflicting_labels(corpus: Corpus, other: Corpus | None) -> Iterator[Finding]:
    code, remedy = "conflicting-labels", conflict_remedy()
    for column, authors, cause in corpus.conflicts:
        yield Finding(code, cause, remedy, authors, target=column)
    for column, authors, cause in () if other is None else other.conflicts:
        yield Finding(code, cause, remedy, other_authors=authors, target=column)


def little_text(corpus: Corpus, words: Words) -> Iterator[Finding]:
    rows = np.flatnonzero(corpus.sizes == 0 if words is None else words < FEWEST_WORDS)
    if len(rows):
        amount = "No rates" if words is None else f"Fewer than {FEWEST_WORDS} words"
        yield Finding(
            "little-text",
            f"{amount} for {counted(len(rows), 'author')}. Estimates for them are close to "
            "guesses, and they add noise to training.",
            "Collect more of their text, or remove them. If each row is a post, check that the "
            f"author column ({option('author_column')}) names the writer and not the post.",
            ids(corpus, rows),
        )


def damaged_ids(corpus: Corpus) -> Iterator[Finding]:
    damaged = [author for author in corpus.authors if _MANGLED.fullmatch(author)]
    # One last digit is too often zero by chance to tell anything.
    long = [one for one in corpus.authors if one.isdecimal() and len(one) > _KEPT_DIGITS + 1]
    rounded = [author for author in long if not author[_KEPT_DIGITS:].strip("0")]
    if len(rounded) >= max(2, len(long) / 2):
        damaged = sorted(damaged + rounded)
    if damaged:
        yield Finding(
            "damaged-id",
            f"A spreadsheet seems to have rewritten {counted(len(damaged), 'id')}, such as "
            f"{listing(damaged[:1])}. Different people may now share an id, or miss their labels.",
            "The lost characters cannot be restored. Export the data again from its source, and "
            "import the id column as text if it must pass through a spreadsheet.",
            damaged,
        )
