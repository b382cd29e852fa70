"""Cutting a text into passages that are short enough to read at a glance."""

import re

import numpy as np

from sociolect._base.arrays import Integers
from sociolect.corpus import DOCUMENT_BREAK

# A row per passage: where it starts and ends in the author's text.
Spans = Integers

_SHORTEST, _LONGEST = 30, 400
# With fewer documents than this, even a short one is cut into sentences.
_ENOUGH_POSTS = 5
_DOCUMENT = re.compile(rf"\S(?:[^{DOCUMENT_BREAK}]*\S)?")
_SENTENCE_END = r"""(?:[.!?…؟।]["'”’)]*(?=\s)|[。！？]|\S(?=\n))"""
_PASSAGE = re.compile(
    rf"(?=\S)(?:.{{{_SHORTEST},{_LONGEST}}}?{_SENTENCE_END}"
    rf"|.{{0,{_LONGEST}}}\S(?!\S)"  # no end of a sentence in reach
    rf"|\S{{1,{_LONGEST}}})",  # nor a blank
    re.DOTALL,
)


def cut_passages(text: str) -> Spans:
    """Posts, and the sentences of longer documents. Only white space lies between them."""
    documents = [match.span() for match in _DOCUMENT.finditer(text)]
    spans = []
    for start, end in documents:
        if end - start <= _LONGEST and len(documents) >= _ENOUGH_POSTS:
            spans.append((start, end))
        else:
            spans += [match.span() for match in _PASSAGE.finditer(text, start, end)]
    return np.array(spans, np.int64).reshape(-1, 2)
