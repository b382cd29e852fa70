"""Ridge regressions on the commonest words, from a few words to as many as privacy allows.

A regression gives its training authors away in step with its words per author, even under a strong
penalty. So it is the number of words that has to follow the size of the corpus.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Floats32, Integers
from sociolect._base.kernels import kernel
from sociolect.analysis.lexicon.membership import membership_auc
from sociolect.text.lexicons.common_words import FEWEST_USERS

MOST_WORDS = 2048
_SIZES = np.unique(np.geomspace(2, MOST_WORDS, 21).round().astype(int))
_PENALTIES = np.geomspace(0.1, 30, 6)  # for each author
# A word's shares are divided by this power of their deviation. Below 1, frequent words count more.
_EVENNESS = 0.75
_AUTHORS_AT_A_TIME = 4096
# With fewer of the cells filled, sparse products are the faster.
_SPARSE = 0.03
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
    users = np.bincount(shares.indices, minlength=shares.shape[1])
    count = min(int((users >= FEWEST_USERS).sum()), MOST_WORDS)
    if count < 2:
        return
    words = np.argsort(-users, kind="stable")[:count]
    inputs, average = _Inputs(shares[:, words]), labels.mean(axis=0)
    gram, covariances = inputs.gram(), inputs.scaled.T @ (labels - average)
    judges = np.random.default_rng(0).permutation(len(labels))[:_AUTHORS_AT_A_TIME]
    truth = labels[judges] - average
    total = max(np.square(truth).sum(), 1e-30)
    for size in np.unique(np.minimum(_SIZES, count)):
        # The words of the average text add up to nothing. Another tokeniser, which finds more or
        # fewer tokens, then stretches the scores but does not shift them.
        variances, axes = _principal_axes(gram[:size, :size], inputs.means[:size])
        turned, along = inputs.turned(judges, axes), axes.T @ covariances[:size]
        gains = 1 / (variances + _PENALTIES[:, None] * max(variances.mean(), 1e-12))
        solutions = gains[..., None] * along  # penalties × axes × outputs
        slopes, fits = (
            np.einsum("nx,pxo->pno", m, solutions, optimize=True) for m in (axes, turned)
        )
        leverages, lowest = (gains @ np.square(turned).T)[..., None], 1.0
        for slope, fitted, leverage in zip(slopes, fits, leverages, strict=True):
            left_out = (fitted - leverage * truth) / (1 - leverage)
            spread = np.sqrt(np.square(left_out).sum() / total) + 1e-30
            merit = (left_out * truth).sum() / total / spread
            stretch = max(merit, _LEAST_SPREAD) / spread  # It undoes the penalty's shrinkage.
            membership = membership_auc(stretch * fitted, stretch * left_out, truth)
            lowest = min(lowest, membership)
            weights = stretch * inputs.scales[:size, None] * slope
            yield Candidate(words[:size], weights, average, merit, membership)
        if lowest > limit:
            return


def best_within(found: list[Candidate], limit: float) -> Candidate:
    """The most accurate one within the limit, or else the one that reveals least."""
    return max(found, key=lambda one: (-max(one.membership, limit), one.merit))


class _Inputs:
    """The words' scaled shares. Those of long texts are multiplied as dense blocks."""

    def __init__(self, shares: csr_array) -> None:
        means = shares.mean(axis=0)
        deviations = np.sqrt(np.maximum(shares.power(2).mean(axis=0) - means**2, 1e-18))
        self.scales = deviations**-_EVENNESS
        self.scaled, self.means = csr_array(shares.multiply(self.scales)), means * self.scales
        self._is_sparse = shares.nnz < _SPARSE * np.prod(shares.shape)

    def gram(self) -> Floats:
        """Of the centred columns."""
        authors, words = self.scaled.shape
        if self._is_sparse:
            products = (self.scaled.T @ self.scaled).toarray()
            return products - authors * np.outer(self.means, self.means)
        gram = np.zeros((words, words))
        for start in range(0, authors, _AUTHORS_AT_A_TIME):
            rows = self._centred(slice(start, start + _AUTHORS_AT_A_TIME), words)
            gram += rows.T @ rows
        return gram

    def turned(self, authors: Integers, axes: Floats) -> Floats:
        """Some authors along axes of the first words. The means must be at right angles to them."""
        if self._is_sparse:
            return self.scaled[authors, : len(axes)] @ axes
        return (self._centred(authors, len(axes)) @ axes.astype(np.float32)).astype(np.float64)

    def _centred(self, authors: Integers | slice, words: int) -> Floats32:
        rows = self.scaled[authors, :words].toarray()
        rows -= self.means[:words]
        return rows.astype(np.float32)


def _principal_axes(gram: Floats, normal: Floats) -> tuple[Floats, Floats]:
    """The eigenvalues and eigenvectors within the plane at right angles to a positive `normal`.

    A Householder reflection maps the first axis to the normal, and so the others to the plane.
    """
    mirror = normal / np.linalg.norm(normal)
    mirror[0] += 1
    mirror /= np.sqrt(mirror[0])
    moved = gram @ mirror
    change = np.outer(mirror[1:], (moved - mirror @ moved / 2 * mirror)[1:])
    variances, turns = _eigh((gram[1:, 1:] - change - change.T).astype(np.float32))
    axes: Floats = np.outer(-mirror, mirror[1:] @ turns.astype(np.float64))
    axes[1:] += turns
    return variances.astype(np.float64), axes


@kernel
def _eigh(matrix: Floats32) -> tuple[Floats32, Floats32]:
    """NumPy's takes twice as long, in double precision, and SciPy's holds up other threads."""
    return np.linalg.eigh(matrix)
