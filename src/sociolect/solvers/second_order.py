"""Second Order Attributes (López-Monroy et al. 2013, 2014): which profiles use each term."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Integers, one_hot

_AUTHORS_PER_SUBPROFILE = 5


def relative_frequencies(counts: csr_array) -> csr_array:
    """Each count over its author's total."""
    totals = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    shares = counts.data / np.where(totals > 0, totals, 1)
    return csr_array((shares, counts.indices, counts.indptr), shape=counts.shape)


def fit_profiles(
    counts: csr_array, labels: NDArray, subprofiles: int, seed: Any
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


def _term_weights(frequencies: csr_array, profile_of: Integers) -> Floats:
    """The sum of `log2(1 + tf / length)` over each profile's authors, normalised twice."""
    damped = np.log1p(frequencies.data) / np.log(2)
    damped = csr_array((damped, frequencies.indices, frequencies.indptr), shape=frequencies.shape)
    weights = damped.T @ one_hot(profile_of, profile_of.max() + 1)
    for axis in 0, 1:  # over each profile's terms, then over each term's profiles
        totals = weights.sum(axis=axis, keepdims=True)
        weights /= np.where(totals > 0, totals, 1)
    return weights
