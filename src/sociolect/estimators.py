"""The scikit-learn face of `Profiler`: one target, and a sample for each author."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from sociolect._base.arrays import Floats
from sociolect.corpus import Corpus, Target
from sociolect.corpus.labels.spelling import natural_order
from sociolect.features._inputs import TextEstimator
from sociolect.io import read_corpus
from sociolect.io.formats.text_lists import frame_of_texts
from sociolect.links.groups import AUTO
from sociolect.methods import DEFAULT
from sociolect.profiler import Profiler
from sociolect.sources.opening import Use

Texts = Iterable[str | Iterable[str] | None]
_TARGET = "y"


class _ProfilerEstimator(TextEstimator):
    def __init__(
        self,
        method: str = DEFAULT,
        settings: Mapping[str, Any] | None = None,
        *,
        use: Use = None,
        mask_topics: bool = False,
        lang: str | None = None,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.method = method
        self.settings = settings
        self.use = use
        self.mask_topics = mask_topics
        self.lang = lang
        self.seed = seed
        self.device = device

    def set_params(self, **params: Any) -> Self:
        """`settings__c` is the method's setting `c`, so that a grid can name it."""
        own = {key: params.pop(key) for key in list(params) if key.startswith("settings__")}
        super().set_params(**params)
        if own:
            changes = {key.removeprefix("settings__"): value for key, value in own.items()}
            self.settings = {**(self.settings or {}), **changes}
        return self

    def _fit(self, X: Texts, target: Target, groups: ArrayLike | None) -> Self:
        frame = frame_of_texts(X)
        check_consistent_length(np.arange(frame.height), target.values, groups)
        if groups is not None:
            names = [str(group) for group in np.asarray(groups, object).ravel()]
            frame = frame.with_columns(group=pl.Series(names).rank("dense"))
        group = AUTO if groups is None else "group"
        profiler = Profiler(
            self.method,
            self.settings,
            use=self.use,
            mask_topics=self.mask_topics,
            seed=self.seed,
            group=group,
            device=self.device,
        )
        self.profiler_ = profiler.fit(self._read(frame).with_targets([target]))
        return self

    def _read(self, frame: pl.DataFrame) -> Corpus:
        return read_corpus(frame, lang=self.lang, unlabelled=True, keep="group")

    def _estimate(self, X: Texts) -> Floats:
        """An author with no text gets the estimate that ignores it."""
        check_is_fitted(self)
        found = self.profiler_.estimate(self._read(frame_of_texts(X))).targets[_TARGET].estimates
        (model,) = self.profiler_.models.values()
        return np.where(np.isnan(found), model.targets[_TARGET].calibration.guess(), found)


class ProfilerClassifier(ClassifierMixin, _ProfilerEstimator):
    """Calibrated probabilities of classes, from a string or a list of documents for each author.

    The parameters are those of `Profiler`. `lang` is for the methods that need a language.

    Attributes:
        classes_: The labels as they were given, sorted.
        profiler_: The fitted `Profiler`, whose one target is `y`.
    """

    def fit(self, X: Texts, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Authors with equal `groups` stay together when some are held out to calibrate."""
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        names = [str(label) for label in self.classes_]
        classes = tuple(sorted(names, key=natural_order))
        values = np.array([classes.index(name) for name in names], np.float64)[codes]
        return self._fit(X, Target(_TARGET, classes, values), groups)

    def predict_proba(self, X: Texts) -> Floats:
        """A column for each of `classes_`."""
        learned = self._estimate(X)
        names = [str(label) for label in self.classes_]
        return learned @ np.equal.outer(self.profiler_.targets[_TARGET], names)

    def predict(self, X: Texts) -> NDArray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class ProfilerRegressor(RegressorMixin, _ProfilerEstimator):
    """A number and its 90% interval. See `ProfilerClassifier` for the samples and parameters."""

    def fit(self, X: Texts, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        numbers = column_or_1d(check_array(y, ensure_2d=False, input_name="y"), warn=True)
        return self._fit(X, Target(_TARGET, (), numbers.astype(np.float64)), groups)

    def predict(self, X: Texts) -> Floats:
        return self._estimate(X)[:, 0]

    def predict_interval(self, X: Texts) -> Floats:
        """Two columns: the low and the high end."""
        return self._estimate(X)[:, 1:]
