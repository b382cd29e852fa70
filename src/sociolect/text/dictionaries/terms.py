"""A dictionary turned into the arrays that the matching loop reads."""

import re

import numpy as np

from sociolect.corpus.typography import fold
from sociolect.text import characters as char
from sociolect.text.dictionaries.entries import Condition, Dictionary, Term
from sociolect.text.dictionaries.matching import ROOT, Tables, edge_table, folding
from sociolect.text.scanner import Kind, tokenize

_WILDCARD = re.compile(r"(?<!\\)\*+")
_STAR = -1


def compile_terms(dictionary: Dictionary) -> Tables:
    spellings = {term: _spell(term.pattern) for term in dictionary.entries}
    terms = sorted(spellings, key=lambda term: _precedence(term, spellings[term]))
    children: dict[tuple[int, int], int] = {}
    conditions: dict[Condition | None, int] = {None: 0}
    leaves, entries, credits = [], [], []
    weights: list[float] = []
    for term in terms:
        node = ROOT
        for point in spellings[term]:
            node = children.setdefault((node, point), ROOT + 1 + len(children))
        leaves.append(node)
        first_credit = len(weights)
        for category, weight, condition, wanted in dictionary.entries[term]:
            credits.append((category, conditions.setdefault(condition, len(conditions)), wanted))
            weights.append(weight)
        guard = conditions.setdefault(term.context, len(conditions))
        entries.append([-1, guard, first_credit, len(weights)])

    nodes = ROOT + 1 + len(children)
    stars, is_star = np.zeros(nodes, np.int64), np.zeros(nodes, np.bool_)
    for (node, point), child in children.items():
        if point == _STAR:
            stars[node], is_star[child] = child, True
    first_entries = np.full(nodes, -1, np.int64)
    for entry, leaf in reversed(list(enumerate(leaves))):
        entries[entry][0], first_entries[leaf] = first_entries[leaf], entry
    return Tables(
        edge_table({edge: child for edge, child in children.items() if edge[1] != _STAR}),
        stars,
        is_star,
        first_entries,
        np.array(entries, np.int64),
        np.array(credits, np.int64),
        np.array(weights, np.float64),
        *_condition_tables([condition or Condition() for condition in conditions]),
    )


def _folded(text: str) -> list[int]:
    return folding()[char.code_points(fold(text))].tolist()


def _spell(pattern: str) -> list[int]:
    """Code points and wildcards. In `\\*`, and in an emoticon such as `:*`, the star is literal."""
    if pattern[0] in ":;=" and [token.kind for token in tokenize(pattern)] == [Kind.EMOTICON]:
        return _folded(pattern)
    parts = [_folded(part.replace("\\*", "*")) for part in _WILDCARD.split(pattern)]
    return [point for part in parts for point in (_STAR, *part)][1:]


def _precedence(term: Term, spelling: list[int]) -> tuple[bool, int, bool, int, str]:
    """Among terms that cover the same words: in a context first, then exact, then the longest."""
    context = term.context or Condition()
    wildcards = spelling.count(_STAR)
    return (
        term.context is None,
        -len(context.before),
        wildcards > 0,
        wildcards - len(spelling),
        term.pattern,
    )


def _condition_tables(conditions: list[Condition]) -> list[np.ndarray]:
    rows: list[tuple[int, ...]] = []
    contexts: list[int] = []
    members: list[int] = []
    for condition in conditions:
        before, after = _folded(condition.before.strip()), _folded(condition.after.strip())
        start, middle, first_member = len(contexts), len(contexts) + len(before), len(members)
        contexts += [*reversed(before), *after]
        members += condition.categories
        rows.append((start, middle, len(contexts), first_member, len(members)))
    return [np.array(table, np.int64) for table in (rows, contexts, members)]
