"""Second Order Attributes (López-Monroy et al. 2013, 2014): an author as a mix of profiles."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from sociolect._base.arrays import Floats, one_hot
from sociolect._base.errors import SociolectError
from sociolect.features._count_input import CountTransformer, relative_frequencies

_AUTHORS_PER_SUBPROFILE = 5


class SecondOrderAttributes(CountTransformer):
    """Turns term counts into one number per profile: how much the author's terms belong to it.

    A profile is a class. With `subprofiles` above 1, a Gaussian mixture splits each class into at
    most that many profiles, as many as the Bayesian information criterion prefers.

    Attributes:
        term_weights_: Terms × profiles. A row adds up to 1, or to 0 for a term never seen.
        profile_classes_: The class of each profile.
    """

    def __init__(self, subprofiles: int = 1, random_state: Any = None) -> None:
        self.subprofiles = subprofiles
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        if not isinstance(self.subprofiles, int | np.integer) or self.subprofiles < 1:
            raise SociolectError(f"subprofiles is {self.subprofiles!r}. Give a count, 1 or more.")
        frequencies, y = relative_frequencies(self._counts(X, reset=True)), column_or_1d(y)
        check_consistent_length(frequencies, y)
        check_classification_targets(y)
        classes, class_of = np.unique(y, return_inverse=True)
        weights = _term_weights(frequencies, class_of)
        if self.subprofiles > 1:
            # The attributes add up to 1, so the last one adds nothing.
            authors, cluster_of = frequencies @ weights[:, :-1], np.zeros_like(class_of)
            for index in range(len(classes)):
                cluster_of[class_of == index] = self._clusters(authors[class_of == index])
            pairs = np.column_stack([class_of, cluster_of])
            profiles, profile_of = np.unique(pairs, axis=0, return_inverse=True)
            classes, weights = classes[profiles[:, 0]], _term_weights(frequencies, profile_of)
        self.profile_classes_, self.term_weights_ = classes, weights
        self._n_features_out = len(classes)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return relative_frequencies(self._counts(X, reset=False)) @ self.term_weights_

    def _clusters(self, authors: NDArray) -> NDArray[np.integer]:
        from sklearn.mixture import GaussianMixture

        most = min(self.subprofiles, len(np.unique(authors, axis=0)) // _AUTHORS_PER_SUBPROFILE)
        if most < 2:
            return np.zeros(len(authors), int)
        # The attributes differ so little that the mixture's floor on variances would hide them.
        authors = (authors - authors.mean(axis=0)) / authors.std(axis=0).max()
        warnings.filterwarnings("ignore", category=ConvergenceWarning, module="sklearn")
        options = {"covariance_type": "diag", "reg_covar": 1e-2, "random_state": self.random_state}
        mixtures = [GaussianMixture(size, **options).fit(authors) for size in range(1, most + 1)]
        return min(mixtures, key=lambda mixture: mixture.bic(authors)).predict(authors)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _term_weights(frequencies: csr_array, profile_of: NDArray[np.integer]) -> Floats:
    damped = np.log1p(frequencies.data) / np.log(2)
    damped = csr_array((damped, frequencies.indices, frequencies.indptr), shape=frequencies.shape)
    weights = damped.T @ one_hot(profile_of, profile_of.max() + 1)
    for axis in 0, 1:  # over each profile's terms, then over each term's profiles
        totals = weights.sum(axis=axis, keepdims=True)
        weights /= np.where(totals > 0, totals, 1)
    return weights
