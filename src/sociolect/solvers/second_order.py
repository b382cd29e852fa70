"""Second Order Attributes (López-Monroy et al. 2013, 2014): which profiles use each term."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, one_hot

_AUTHORS_PER_SUBPROFILE = 5


def relative_frequencies(counts: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    """Each count over its author's total."""
    totals = counts @ np.ones(counts.shape[1], counts.dtype)
    shares = counts.data / np.repeat(np.where(totals > 0, totals, 1), np.diff(counts.indptr))
    return scipy.sparse.csr_array((shares, counts.indices, counts.indptr), shape=counts.shape)


def fit_profiles(
    counts: scipy.sparse.csr_array, labels: NDArray, subprofiles: int, seed: Any
) -> tuple[Floats, NDArray]:
    """Terms × profiles, and the class of each profile."""
    frequencies = relative_frequencies(counts)
    classes, class_of = np.unique(labels, return_inverse=True)
    weights = _term_weights(frequencies, class_of)
    if subprofiles == 1:
        return weights, classes
    # The attributes add up to 1, so the last one adds nothing.
    authors, cluster_of = frequencies @ weights[:, :-1], np.zeros_like(class_of)
    for index in range(len(classes)):
        cluster_of[class_of == index] = _clusters(authors[class_of == index], subprofiles, seed)
    profiles, profile_of = np.unique(np.c_[class_of, cluster_of], axis=0, return_inverse=True)
    return _term_weights(frequencies, profile_of), classes[profiles[:, 0]]


def _clusters(authors: NDArray, most: int, seed: Any) -> Integers:
    from sklearn.mixture import GaussianMixture

    most = min(most, len(np.unique(authors, axis=0)) // _AUTHORS_PER_SUBPROFILE)
    if most < 2:
        return np.zeros(len(authors), int)
    # The attributes differ so little that the mixture's floor on variances would hide them.
    authors = (authors - authors.mean(axis=0)) / authors.std(axis=0).max()
    options = {"covariance_type": "diag", "reg_covar": 1e-2, "max_iter": 1000, "random_state": seed}
    mixtures = [GaussianMixture(size, **options).fit(authors) for size in range(1, most + 1)]
    return min(mixtures, key=lambda mixture: mixture.bic(authors)).predict(authors)


def _term_weights(frequencies: scipy.sparse.csr_array, profile_of: Integers) -> Floats:
    """The sum of `log(1 + tf / length)` over each profile's authors, normalised twice."""
    entries = np.log1p(frequencies.data), frequencies.indices, frequencies.indptr
    members = one_hot(profile_of, profile_of.max() + 1).astype(frequencies.dtype)
    weights = (scipy.sparse.csr_array(entries, shape=frequencies.shape).T @ members).astype(float)
    for axis in 0, 1:  # over each profile's terms, then over each term's profiles
        totals = weights.sum(axis=axis, keepdims=True)
        weights /= np.where(totals > 0, totals, 1)
    return weights
