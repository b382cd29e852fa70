"""The five feature selectors of Miculicich Werlen (PAN 2015). Give them z-scored features.

A `y` of floating-point type is a number, treated as at most 11 classes; any other `y` is classes.
`fit(X, y, groups)` keeps each group whole in the inner folds, which hold at most 1,000 authors. A
ranking's size is the best of 12, from 2 to all. The paper leaves these choices open.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect._base.errors import SociolectError
from sociolect._base.parallel import thread_map
from sociolect.corpus.columns import column_key, no_such_column
from sociolect.features._inner_folds import InnerFolds, Labelled
from sociolect.features._inputs import check_count, check_parameter
from sociolect.solvers import rankings
from sociolect.solvers.nu_svm import PART_SIZE

_SIZES_TRIED = 12
# Each step of the search fits every candidate on every fold, so it gets a smaller sample.
_SEARCH_SAMPLE = 300


class _Selector(SelectorMixin, BaseEstimator):
    columns_: Integers  # the chosen columns, the best or the first chosen first

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.columns_)


class _ValidatedSelector(_Selector):
    """Compares subsets by a classifier ("svm" with `nu`, or "lda") on `folds` inner folds."""

    def __init__(
        self,
        size: int | None = None,
        classifier: Literal["svm", "lda"] = "svm",
        nu: float = 0.01,
        folds: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.size = size
        self.classifier = classifier
        self.nu = nu
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        check_count("size", 1 if self.size is None else self.size)
        check_count("folds", self.folds, 2)
        check_parameter(
            "classifier", self.classifier, self.classifier in ("svm", "lda"), "svm or lda"
        )
        check_parameter("nu", self.nu, 0 < self.nu <= 1, "a number above 0, up to 1")
        rows, y = validate_data(self, X, y, dtype=np.float64)
        check_consistent_length(y, groups)
        self.columns_ = np.array(self._choose(Labelled.of(rows, y, groups)), np.int64)
        return self

    @abstractmethod
    def _choose(self, authors: Labelled) -> Sequence[int] | Integers: ...

    def _inner_folds(self, authors: Labelled, limit: int) -> InnerFolds:
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        return InnerFolds(authors, limit, self.classifier, self.nu, self.folds, seed)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class _RankingSelector(_ValidatedSelector):
    _rank: Callable[[Floats, Integers], Integers]

    def _choose(self, authors: Labelled) -> Integers:
        return self._rank(authors.rows, authors.labels)[: self.size or self._best_size(authors)]

    def _best_size(self, authors: Labelled) -> int:
        """Each inner fold is tested on a ranking that never saw it. A tie keeps more features."""
        width, inner = authors.rows.shape[1], self._inner_folds(authors, PART_SIZE)
        if not inner.is_possible:
            return width
        sizes = np.unique(np.geomspace(min(2, width), width, _SIZES_TRIED).round().astype(int))
        errors = np.zeros(len(sizes))
        for fold, outside in enumerate(inner.folds):
            order = self._rank(inner.rows[~outside], inner.labels[~outside])
            errors += [inner.error(order[:size], fold) for size in sizes]
        return int(sizes[errors == errors.min()].max())


class SvmRfeSelector(_RankingSelector):
    """The `size` features that last longest when a linear SVM drops its weakest one at a time.

    Without a `size`, inner cross-validation chooses it.
    """

    _rank = staticmethod(rankings.by_elimination)


class InformationGainSelector(_RankingSelector):
    """The `size` features that say most about the class, once split at their median.

    Without a `size`, inner cross-validation chooses it.
    """

    _rank = staticmethod(rankings.by_information_gain)


class OddsRatioSelector(_RankingSelector):
    """The `size` features with the highest odds ratio for a class, once split at their median.

    Without a `size`, inner cross-validation chooses it.
    """

    _rank = staticmethod(rankings.by_odds_ratio)


class ForwardBackwardSelector(_ValidatedSelector):
    """Add the feature that lowers the inner error most, or else drop one, until no step helps.

    The search starts from the best single feature, or from all of them if that is better. It
    keeps at most `size`. A number's error is its RMSE.
    """

    def _choose(self, authors: Labelled) -> list[int]:
        inner = self._inner_folds(authors, _SEARCH_SAMPLE)
        columns = range(authors.rows.shape[1])
        if not inner.is_possible:
            return list(columns)[: self.size]
        chosen: list[int] = []
        lowest, most = np.inf, self.size or len(columns)

        def step(subsets: list[list[int]]) -> bool:
            nonlocal chosen, lowest
            errors = list(thread_map(inner.error, subsets))
            if not errors or min(errors) >= lowest:
                return False
            chosen, lowest = subsets[np.argmin(errors)], min(errors)
            return True

        def additions() -> list[list[int]]:
            return [[*chosen, c] for c in columns if c not in chosen and len(chosen) < most]

        def removals() -> list[list[int]]:
            return [[c for c in chosen if c != gone] for gone in chosen if len(chosen) > 1]

        # With a small ν, an SVM on a few features is noise, and a search from one gets nowhere.
        step(additions() + ([list(columns)] if len(columns) <= most else []))
        while step(additions()) or step(removals()):
            pass
        return chosen


class ManualSelector(_Selector):
    """The features given by their positions, or by their names if `X` is a data frame."""

    def __init__(self, features: Sequence[str | int] = (0,)) -> None:
        self.features = features

    def fit(self, X: Any, y: Any = None) -> Self:
        validate_data(self, X)
        names = getattr(self, "feature_names_in_", map(str, range(self.n_features_in_)))
        self.columns_ = find_columns(self.features, list(names), "X")
        return self


def find_columns(wanted: Sequence[str | int], names: Sequence[str], source: str) -> Integers:
    """The position of each wanted name or position, once."""
    positions: dict[str | int, int] = {column_key(name): at for at, name in enumerate(names)}
    positions |= {at: at for at in range(len(names))}
    found = []
    for feature in wanted:
        key = column_key(feature) if isinstance(feature, str) else feature
        if key not in positions:
            raise SociolectError(no_such_column(source, str(feature), names))
        found.append(positions[key])
    return np.array(list(dict.fromkeys(found)), np.int64)
