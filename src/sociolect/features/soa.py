"""Second Order Attributes: an author as a mix of profiles."""

from typing import Any, Self

from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from sociolect._base.arrays import Floats
from sociolect.features._inputs import CountTransformer, check_count
from sociolect.solvers.second_order import fit_profiles, relative_frequencies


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
        check_count("subprofiles", self.subprofiles)
        counts, y = self._counts(X, reset=True), column_or_1d(y)
        check_consistent_length(counts, y)
        check_classification_targets(y)
        fitted = fit_profiles(counts, y, self.subprofiles, self.random_state)
        self.term_weights_, self.profile_classes_ = fitted
        self._n_features_out = len(self.profile_classes_)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return relative_frequencies(self._counts(X, reset=False)) @ self.term_weights_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
