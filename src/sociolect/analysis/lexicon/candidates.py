"""Ridge regressions on the commonest words, from a few words to as many as privacy allows.

A regression gives its training authors away in step with its words per author, even under a strong
penalty. So it is the number of words that has to follow the size of the corpus.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Integers
from sociolect.analysis.lexicon.membership import membership_auc
from sociolect.text.lexicons.common_words import FEWEST_USERS

MOST_WORDS = 2048
_SIZES = np.unique(np.geomspace(2, MOST_WORDS, 21).round().astype(int))
_PENALTIES = np.geomspace(0.1, 30, 6)  # for each author
# A word's shares are divided by this power of their deviation. Below 1, frequent words count more.
_EVENNESS = 0.75
_AUTHORS_AT_A_TIME = 4096
# Where the words say nothing, the scores still spread over this part of the labels' deviation.
_LEAST_SPREAD = 0.01


class Candidate(NamedTuple):
    """Its `merit` and `membership` AUC come from leaving out one training author at a time."""

    words: Integers
    weights: Floats  # words × outputs
    intercepts: Floats
    merit: float
    membership: float

    def scores(self, shares: csr_array) -> Floats:
        return shares[:, self.words] @ self.weights + self.intercepts


def candidates(shares: csr_array, labels: Floats, limit: float) -> Iterator[Candidate]:
    """Ever larger ones, until all of one size have a membership AUC above the limit."""
    authors, users = len(labels), np.bincount(shares.indices, minlength=shares.shape[1])
    count = min(int((users >= FEWEST_USERS).sum()), MOST_WORDS)
    words = np.argsort(-users, kind="stable")[:count]
    shares = shares[:, words]
    means, average = shares.mean(axis=0), labels.mean(axis=0)
    deviations = np.sqrt(np.maximum(shares.power(2).mean(axis=0) - means**2, 1e-18))
    scales, centred = deviations**-_EVENNESS, labels - average
    covariances = (shares.T @ centred) * scales[:, None]
    gram = np.zeros((count, count))
    for start in range(0, authors, _AUTHORS_AT_A_TIME):
        rows = ((shares[start : start + _AUTHORS_AT_A_TIME].toarray() - means) * scales).astype("f")
        gram += rows.T @ rows
    judges = np.random.default_rng(0).permutation(authors)[:_AUTHORS_AT_A_TIME]
    rows, truth = (shares[judges].toarray() - means) * scales, centred[judges]
    for size in np.unique(np.minimum(_SIZES, count)) if count > 1 else ():
        # The words of the average text add up to nothing. Another tokeniser, which finds more or
        # fewer tokens, then stretches the scores but does not shift them.
        basis = np.linalg.qr((means * scales)[:size, None], "complete").Q[:, 1:]
        variances, turns = np.linalg.eigh(basis.T @ gram[:size, :size] @ basis)
        axes = basis @ turns
        turned, along = rows[:, :size] @ axes, axes.T @ covariances[:size]
        squares, lowest = np.square(turned), 1.0
        for penalty in _PENALTIES * max(variances.mean(), 1e-12):
            gains = 1 / (variances + penalty)
            fitted, leverage = turned @ (gains[:, None] * along), (squares @ gains)[:, None]
            left_out = (fitted - leverage * truth) / (1 - leverage)
            spread = np.sqrt(np.square(left_out).sum() / max(np.square(truth).sum(), 1e-30)) + 1e-30
            merit = (left_out * truth).sum() / max(np.square(truth).sum(), 1e-30) / spread
            stretch = max(merit, _LEAST_SPREAD) / spread  # It undoes the penalty's shrinkage.
            weights = stretch * scales[:size, None] * (axes @ (gains[:, None] * along))
            membership = membership_auc(stretch * fitted, stretch * left_out, truth)
            lowest = min(lowest, membership)
            yield Candidate(words[:size], weights, average, merit, membership)
        if lowest > limit:
            return


def best_within(found: list[Candidate], limit: float) -> Candidate:
    """The most accurate one within the limit, or else the one that reveals least."""
    return max(found, key=lambda one: (-max(one.membership, limit), one.merit))
