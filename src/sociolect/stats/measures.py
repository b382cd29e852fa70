"""How right some predictions are, with 95% intervals, beside the answer that ignores the text."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask
from sociolect.corpus import Target
from sociolect.stats import formulas
from sociolect.stats.formulas import MeasureFormula
from sociolect.stats.intervals import Bootstrap, percentile_interval

JOINT = "joint"
HEADLINE_MEASURES = ("accuracy", "joint accuracy", "RMSE")

# By name. A measure is computed only when it is asked for.
_Makers = dict[str, Callable[[], MeasureFormula]]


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


def measure(
    predictions: Sequence[TargetPredictions],
    bootstrap: Bootstrap,
    only: Container[str] | None = None,
    folds: Integers | None = None,
) -> list[Measure]:
    """Every measure of every target, and joint accuracy where there are several class targets.

    `folds` tells which authors were predicted by the same model; by default all were.
    """
    return [
        Measure(*key, *one.interval(bootstrap), float(one.baseline), one.authors)
        for key, one in formulas_of(predictions, only, folds).items()
    ]


def formulas_of(
    predictions: Sequence[TargetPredictions],
    only: Container[str] | None = None,
    folds: Integers | None = None,
) -> dict[tuple[str, str], MeasureFormula]:
    """By target and measure. One that these authors cannot show is left out."""
    predictions = [one for one in predictions if one.scored.any()]
    found = {}
    for one in predictions:
        scored, own = one.scored, one.take(one.scored)
        own_folds = 0 * own.chosen if folds is None else folds[scored]
        makers = _of_numbers(own) if one.truth.is_numeric else _of_classes(own, own_folds)
        for name, make in makers.items():
            if (only is None or name in only) and (formula := make()).authors:
                quantities = np.full((len(scored), *formula.quantities.shape[1:]), np.nan)
                quantities[scored] = formula.quantities
                found[one.truth.name, name] = formula._replace(quantities=quantities)
    classes = [one for one in predictions if not one.truth.is_numeric]
    if len(classes) > 1 and (only is None or "joint accuracy" in only):
        complete = np.all([one.scored for one in classes], axis=0)
        labels = np.column_stack([one.truth.values for one in classes])[complete]
        if len(labels):
            commonest = np.unique(labels, axis=0, return_counts=True)[1].max() / len(labels)
            found[JOINT, "joint accuracy"] = formulas.joint_accuracy(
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


def _losses(estimates: Floats, truth: Target) -> Floats:
    """Each author's squared error or log loss; NaN without a label or an estimate."""
    if truth.is_numeric:
        return (estimates[:, 0] - truth.values) ** 2
    chances = (estimates * (truth.values[:, None] == np.arange(len(truth.classes)))).sum(axis=1)
    return np.where(truth.known, -np.log(np.maximum(chances, 1e-6)), np.nan)


def _class_shares(predictions: TargetPredictions) -> Floats:
    classes = predictions.truth.values[predictions.scored].astype(int)
    return np.bincount(classes, minlength=len(predictions.truth.classes)) / len(classes)


def _of_classes(predictions: TargetPredictions, folds: Integers) -> _Makers:
    truth, classes = predictions.truth, np.arange(len(predictions.truth.classes))
    true, said = truth.values[:, None] == classes, predictions.chosen[:, None] == classes
    hits, shares = predictions.hits, _class_shares(predictions)
    makers: _Makers = {
        # The commonest class of the tested authors: no constant answer does better on them.
        "accuracy": lambda: formulas.proportion(hits > 0, baseline=shares.max()),
        "macro-F1": lambda: formulas.macro_f1(true, said),
        "AUC": lambda: formulas.auc(true, predictions.estimates, folds),
        "log loss": lambda: MeasureFormula(
            _losses(predictions.estimates, truth), None, _losses(predictions.guesses, truth).mean()
        ),
        "calibration error": lambda: formulas.calibration_error(hits, predictions.confidence),
    }
    if predictions.evidence is not None:
        makers["Cllr"] = partial(formulas.cllr, true, predictions.evidence)
    # The baselines are those of the same answers, dealt out to the authors at random.
    for label, has, got in zip(truth.classes, true.T, said.T, strict=True):
        makers[f"precision ({label})"] = partial(formulas.proportion, has, got, has.mean())
        makers[f"recall ({label})"] = partial(formulas.proportion, got, has, got.mean())
    return makers


def _of_numbers(predictions: TargetPredictions) -> _Makers:
    truth, (estimate, low, high) = predictions.truth.values, predictions.estimates.T
    guess = predictions.guesses[:, 0]
    return {
        "RMSE": lambda: formulas.rmse(estimate - truth, np.sqrt(np.mean((guess - truth) ** 2))),
        "MAE": lambda: formulas.mae(truth, estimate),
        "R²": lambda: formulas.r_squared(truth, estimate, guess),
        "correlation": lambda: formulas.correlation(truth, estimate, guess),
        "interval coverage": lambda: formulas.proportion((low <= truth) & (truth <= high)),
    }
