"""How right some answers are, with 95% intervals, beside the answer that ignores the text."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect.corpus import Target
from sociolect.stats.intervals import Bootstrap, Interval, Statistic, percentile_interval

JOINT = "joint"
CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class TargetPredictions:
    """Predictions beside the truth. A row of NaN is an author who got no answer.

    For classes, `estimates` has a probability and `evidence` a log10 likelihood ratio per class;
    for numbers, `estimates` has the estimate and its interval. `guesses` has the same form, but
    comes from the training labels alone. `chosen` is the class that is given as the answer.
    """

    truth: Target
    estimates: Floats
    guesses: Floats
    evidence: Floats | None
    chosen: Integers

    @property
    def scored(self) -> Mask:
        return self.truth.known & ~np.isnan(self.estimates[:, 0])

    @property
    def hits(self) -> Floats:
        """1 for the right class, 0 for a wrong one, NaN where there is nothing to compare."""
        return np.where(self.scored, self.chosen == self.truth.values, np.nan)

    @property
    def confidence(self) -> Floats:
        """The probability of the chosen class."""
        return self.estimates[np.arange(len(self.chosen)), self.chosen]

    def only(self, kept: Mask) -> "TargetPredictions":
        """The same rows, with no answer for those not kept."""
        return replace(self, estimates=np.where(kept[:, None], self.estimates, np.nan))

    def take(self, rows: NDArray) -> "TargetPredictions":
        evidence = None if self.evidence is None else self.evidence[rows]
        return TargetPredictions(
            self.truth.take(rows),
            self.estimates[rows],
            self.guesses[rows],
            evidence,
            self.chosen[rows],
        )


class Measure(NamedTuple):
    target: str
    measure: str
    value: float
    low: float
    high: float
    baseline: float
    authors: int


class Formula(NamedTuple):
    """A measure as a function of the means of per-author quantities, so it can be resampled."""

    quantities: Floats
    statistic: Statistic | None = None
    baseline: float = np.nan
    is_proportion: bool = False
    bounds: tuple[float, float] = (0, np.inf)

    @property
    def authors(self) -> int:
        first = self.quantities.reshape(len(self.quantities), -1)[:, 0]
        return int(np.count_nonzero(~np.isnan(first)))

    def interval(self, bootstrap: Bootstrap) -> Interval:
        if self.is_proportion:
            return bootstrap.proportion(self.quantities)
        return percentile_interval(np.clip(self.draws(bootstrap), *self.bounds))

    def draws(self, bootstrap: Bootstrap) -> Floats:
        return bootstrap.draws(self.quantities, self.statistic)


def measure(
    predictions: Sequence[TargetPredictions],
    bootstrap: Bootstrap,
    only: Container[str] | None = None,
) -> list[Measure]:
    """Every measure of every target, and joint accuracy where there are several class targets."""
    return [
        Measure(*key, *one.interval(bootstrap), float(one.baseline), one.authors)
        for key, one in formulas(predictions).items()
        if only is None or key[1] in only
    ]


def formulas(predictions: Sequence[TargetPredictions]) -> dict[tuple[str, str], Formula]:
    """By target and measure."""
    predictions = [one for one in predictions if one.scored.any()]
    found = {}
    for one in predictions:
        for name, formula in (_of_numbers if one.truth.is_numeric else _of_classes)(one).items():
            formula.quantities[~one.scored] = np.nan
            found[one.truth.name, name] = formula
    classes = [one for one in predictions if not one.truth.is_numeric]
    if len(classes) > 1:
        complete = np.all([one.scored for one in classes], axis=0)
        labels = np.column_stack([one.truth.values for one in classes])[complete]
        if len(labels):
            commonest = np.unique(labels, axis=0, return_counts=True)[1].max() / len(labels)
            found[JOINT, "joint accuracy"] = joint_accuracy(
                [one.hits for one in classes], commonest
            )
    return found


def beats_baseline(predictions: TargetPredictions, bootstrap: Bootstrap) -> bool:
    """Whether the 95% interval of the gain in squared error, log loss or accuracy is above zero.

    Accuracy alone would not do: a good model of a rare class seldom beats the majority.
    """
    if not predictions.scored.any():
        return False
    numeric = predictions.truth.is_numeric
    # For classes, the tested authors' own shares: no constant probabilities do better on them.
    constant = predictions.guesses if numeric else _class_shares(predictions)[None]
    gains = _losses(constant, predictions.truth) - _losses(predictions.estimates, predictions.truth)
    if percentile_interval(bootstrap.draws(gains)).low > 0:
        return True
    return not numeric and bootstrap.proportion(predictions.hits).low > constant.max()


def joint_accuracy(hits: Sequence[Floats], baseline: float = np.nan) -> Formula:
    return Formula(np.prod(hits, axis=0), None, baseline, is_proportion=True)


def rmse(errors: Floats, baseline: float = np.nan) -> Formula:
    return Formula(errors**2, lambda means: np.sqrt(means[:, 0]), baseline)


def confidence_bins(confidence: Floats) -> Integers:
    """The tenth in which each author's confidence lies."""
    confidence = np.nan_to_num(confidence)
    return np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)


def _losses(estimates: Floats, truth: Target) -> Floats:
    """Each author's squared error or log loss; NaN without a label or an estimate."""
    if truth.is_numeric:
        return (estimates[:, 0] - truth.values) ** 2
    chances = (estimates * (truth.values[:, None] == np.arange(len(truth.classes)))).sum(axis=1)
    return np.where(truth.known, -np.log(np.maximum(chances, 1e-6)), np.nan)


def _class_shares(predictions: TargetPredictions) -> Floats:
    classes = predictions.truth.values[predictions.scored].astype(int)
    return np.bincount(classes, minlength=len(predictions.truth.classes)) / len(classes)


def _of_classes(predictions: TargetPredictions) -> dict[str, Formula]:
    classes = np.arange(len(predictions.truth.classes))
    true = predictions.truth.values[:, None] == classes
    said = predictions.chosen[:, None] == classes
    # The commonest class of the tested authors: no constant answer does better on them.
    shares = _class_shares(predictions)
    majority = shares.max()
    majority_f1 = 2 * majority / (1 + majority) / np.count_nonzero(shares)
    loss, guess_loss = (
        _losses(one, predictions.truth) for one in (predictions.estimates, predictions.guesses)
    )
    in_bin = confidence_bins(predictions.confidence)[:, None] == np.arange(CONFIDENCE_BINS)
    gaps = in_bin * (predictions.hits - predictions.confidence)[:, None]
    found = {
        "accuracy": Formula(predictions.hits, None, majority, True),
        "macro-F1": Formula(
            np.hstack([2.0 * (true & said), 1.0 * true + said]),
            _mean_ratio,
            majority_f1,
            bounds=(0, 1),
        ),
        "log loss": Formula(loss, None, guess_loss[predictions.scored].mean()),
        "calibration error": Formula(gaps, lambda means: np.abs(means).sum(axis=1)),
    }
    if predictions.evidence is not None:
        missed = (np.log2(1 + 10**-predictions.evidence) * true).sum(axis=1)
        misled = (np.log2(1 + 10**predictions.evidence) * ~true).sum(axis=1) / (len(classes) - 1)
        costs = true * ((missed + misled) / 2)[:, None]
        found["Cllr"] = Formula(np.hstack([costs, true]), _mean_ratio, 1.0)
    return found


def _of_numbers(predictions: TargetPredictions) -> dict[str, Formula]:
    truth, (estimate, low, high) = predictions.truth.values, predictions.estimates.T
    baseline = np.sqrt(_losses(predictions.guesses, predictions.truth)[predictions.scored].mean())
    x, y = (values - values[predictions.scored].mean() for values in (estimate, truth))
    # Each fold's training mean runs against its test authors, so chance is below zero.
    guess = predictions.guesses[predictions.scored, 0]
    varies = np.ptp(guess) > 0 and np.ptp(truth[predictions.scored]) > 0
    chance = np.corrcoef(guess, truth[predictions.scored])[0, 1] if varies else 0.0
    moments = np.column_stack([x, y, x * x, y * y, x * y])
    return {
        "RMSE": rmse(estimate - truth, baseline),
        "correlation": Formula(moments, _correlation, chance, bounds=(-1, 1)),
        "interval coverage": Formula(1.0 * ((low <= truth) & (truth <= high)), is_proportion=True),
    }


def _mean_ratio(means: Floats) -> Floats:
    """The first half of the columns over the second, averaged over the classes that occur."""
    above, below = np.hsplit(means, 2)
    return np.where(below > 0, above / below, 0).sum(axis=1) / (below > 0).sum(axis=1)


def _correlation(means: Floats) -> Floats:
    x, y, xx, yy, xy = means.T
    return np.clip((xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y)), -1, 1)
