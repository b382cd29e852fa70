"""The compiled loop that finds a dictionary's terms, kept as a tree of characters, in a text."""

from functools import cache
from typing import NamedTuple

import numpy as np

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.kernels import helper, kernel
from sociolect.text import characters as char
from sociolect.text.ngrams.streams import HALF, MIX
from sociolect.text.scanner import Kind, Points, Tokens

BLANK = ord(" ")
ROOT = 1  # node 0 stands for "no such node"


class Tables(NamedTuple):
    """Entries are numbered by precedence. Condition 0 always holds."""

    edges: Integers  # a hash table with rows of (edge key, child)
    stars: Integers  # each node's child through a wildcard
    is_star: Mask
    first_entries: Integers  # of the terms that end at each node; -1 for none
    entries: Integers  # rows of (next entry of the same node, condition, first credit, end credit)
    credits: Integers  # rows of (category, condition, wanted)
    weights: Floats
    conditions: Integers  # rows of (start, middle, end) in `contexts` and (start, end) in `members`
    contexts: Integers  # code points: the words before, from last to first, and the words after
    members: Integers  # categories


class Scratch(NamedTuple):
    """It is as large as the tree, so all the texts of a block share one."""

    active: Integers
    reached: Integers
    step_of_node: Integers  # the latest step that reached each node
    steps: Integers  # how many have been taken, in its one cell
    # The token after each category's latest match, kept apart for odd and even matches.
    last_seen: Integers

    @classmethod
    def of(cls, tables: Tables, categories: int) -> "Scratch":
        nodes = len(tables.stars)
        shapes = nodes, nodes, nodes, 1, (2, categories)
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))


@cache
def folding() -> Points:
    """Maps each code point to the form in which it is matched."""
    table = char.case_table(lowercase=True).copy()
    table[ord("ς")] = ord("σ")
    return table


def edge_table(children: dict[tuple[int, int], int]) -> Integers:
    """The table that leads from a node and a code point to a child."""
    edges = np.zeros((1 << (4 * len(children) + 1).bit_length(), 2), np.int64)
    rows = np.array([(*edge, child) for edge, child in children.items()], np.int64)
    _fill(edges, rows.reshape(-1, 3))
    return edges


@helper
def _slot(edges: Integers, key: int) -> int:
    mask = len(edges) - 1
    slot = np.int64((np.uint64(key) * MIX) >> HALF) & mask
    while edges[slot, 0] != key and edges[slot, 0]:
        slot = (slot + 1) & mask
    return int(slot)


@helper
def _key(node: int, point: int) -> int:
    return node * char.CODE_POINTS + point


@kernel
def _fill(edges: Integers, rows: Integers) -> None:
    for row in range(len(rows)):
        key = _key(rows[row, 0], rows[row, 1])
        slot = _slot(edges, key)
        edges[slot, 0], edges[slot, 1] = key, rows[row, 2]


@helper
def _stands_beside(
    words: Integers, text: Points, fold: Points, tokens: Tokens, token: int, step: int
) -> bool:
    """Whether the words fill whole tokens, read from `token` in the direction `step`."""
    done = 0
    while done < len(words) and 0 <= token < len(tokens.kinds):
        start, end = tokens.starts[token], tokens.ends[token]
        if words[done] == BLANK:
            done += 1
        for offset in range(end - start):
            point = fold[text[start + offset if step > 0 else end - 1 - offset]]
            if done == len(words) or words[done] != point:
                return False
            done += 1
        token += step
    return 0 < done == len(words)


@helper
def _holds(
    tables: Tables,
    condition: int,
    text: Points,
    fold: Points,
    tokens: Tokens,
    first: int,
    after: int,
    last_seen: Integers,
) -> bool:
    start, middle, end, first_member, end_member = tables.conditions[condition]
    for member in range(first_member, end_member):
        if last_seen[tables.members[member]] == first:
            return True
    return _stands_beside(
        tables.contexts[start:middle], text, fold, tokens, first - 1, -1
    ) or _stands_beside(tables.contexts[middle:end], text, fold, tokens, after, 1)


@helper
def match(
    tables: Tables,
    text: Points,
    fold: Points,
    tokens: Tokens,
    is_word: Mask,
    scratch: Scratch,
    counts: Floats,
) -> int:
    """Add one text's matches to its `counts`, and return how many words they cover.

    All the terms that could start at a token are followed at once, so wildcards never backtrack.
    """
    edges, stars, is_star, first_entries, entries, credits, weights = tables[:7]
    kinds, starts, ends = tokens
    active, reached, step_of_node, steps, last_seen = scratch
    last_seen.fill(-1)
    step, turn, covered, first, skipped = steps[0], 0, 0, 0, 0
    while first < len(kinds):
        active[0], active[1], size = ROOT, stars[ROOT], 2 if stars[ROOT] else 1
        best, after, token = -1, first + 1, first
        while size and token < len(kinds) and kinds[token] != Kind.BREAK.value:
            start = starts[token] + (skipped if token == first else 0)
            is_apart = token > first and start > ends[token - 1]
            for place in range(start - is_apart, ends[token]):
                point = int(fold[text[place]]) if place >= start else BLANK
                step, filled = step + 1, 0
                for index in range(size):
                    node = active[index]
                    # A wildcard takes characters of one token, and only a word can start with one.
                    wild = node if is_star[node] and place > start else 0
                    if place == start and is_word[token]:
                        wild = stars[node]
                    child = edges[_slot(edges, _key(node, point)), 1]
                    for found in (child, stars[child], wild):
                        if found and step_of_node[found] != step:
                            step_of_node[found], reached[filled] = step, found
                            filled += 1
                for index in range(filled):
                    active[index] = reached[index]
                size = filled
                if not size:
                    break
            token += 1
            for index in range(size):
                entry = first_entries[active[index]]
                while entry >= 0 and entries[entry, 1]:
                    guard = entries[entry, 1]
                    if _holds(tables, guard, text, fold, tokens, first, token, last_seen[turn]):
                        break
                    entry = entries[entry, 0]
                if entry >= 0 and (best < 0 or token > after or entry < best):
                    best, after = entry, token
        if best < 0 and kinds[first] == Kind.HASHTAG.value and not skipped:
            skipped = 1  # once more, without the "#"
            continue
        if best >= 0:
            words = 0
            for token in range(first, after):
                words += is_word[token]
            for credit in range(entries[best, 2], entries[best, 3]):
                category, condition, wanted = credits[credit]
                if not condition or wanted == _holds(
                    tables, condition, text, fold, tokens, first, after, last_seen[turn]
                ):
                    counts[category] += weights[credit] * max(words, 1)
                    last_seen[1 - turn, category] = after
            covered, turn = covered + words, 1 - turn
        first, skipped = after, 0
    steps[0] = step
    return covered
