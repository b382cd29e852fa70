"""Small corpora of nonsense words, for the tests of links, audits and correlations."""

import numpy as np
import polars as pl

from sociolect.io import read_corpus

TRAITS = ("extroverted", "stable", "agreeable", "conscientious", "open")


def nonsense(rng, count):
    letters = rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (count, 6))
    return ["".join(word) for word in letters]


COMMON = nonsense(np.random.default_rng(99), 300)


def posts(rng, count=20, habits=(), words=10):
    vocabulary = np.array([*COMMON, *list(habits) * 10])
    return [" ".join(post) for post in rng.choice(vocabulary, (count, words))]


def corpus_of(documents, labels=None, prefix="a", **options):
    """Author i has `documents[i]` and `labels[i]`."""
    rows = [
        {"author": f"{prefix}{row:04}", "text": text, **(labels[row] if labels else {})}
        for row, own in enumerate(documents)
        for text in own
    ]
    return read_corpus(pl.DataFrame(rows, infer_schema_length=None), **options)


def people(rng, count, accounts):
    """The documents and seven labels of `count` people who each have several accounts."""
    documents, labels = [], []
    for _ in range(count):
        habits = nonsense(rng, 10)
        own = {"gender": str(rng.choice(["female", "male"]))}
        own["age"] = str(rng.choice(["18-24", "25-34"]))
        own |= {trait: int(rng.integers(-3, 6)) / 10 for trait in TRAITS}
        documents += [posts(rng, habits=habits) for _ in range(accounts)]
        labels += [own] * accounts
    return documents, labels
