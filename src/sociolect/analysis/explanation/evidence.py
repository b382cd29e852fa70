"""The strength of one text as evidence between two hypotheses."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from sociolect._base.arrays import Floats
from sociolect.analysis.explanation.error_rates import error_rates
from sociolect.profiler.fitted_target import FittedTarget
from sociolect.stats.calibration.calibrators import ClassCalibration
from sociolect.stats.evidence.hypotheses import HeldOutRatios, Hypotheses, ratios_at_length
from sociolect.stats.evidence.interval import ratio_interval
from sociolect.stats.evidence.validation import Rate, Validation
from sociolect.stats.evidence.verbal_scale import verbal_step

# Independent held-out texts under each hypothesis. With fewer, an interval would be a guess.
_FEWEST_TEXTS = 10

Doubt = Literal[
    "no text",
    "unfamiliar",
    "no validation",
    "too short",
    "too few",
    "uninformative",
    "near 1",
    "beyond bounds",
]


@dataclass(frozen=True)
class Strength:
    """A likelihood ratio, and what can be said of it. All figures are log10.

    Attributes:
        log10_lr: None for unfamiliar text.
        low, high: Its 95% interval; None where it could not be validated.
        cautious: The end of that interval nearest to 0, within the validation's bounds.
        verbal: The step of the verbal scale at `cautious`. None is "cannot tell".
        doubt: Then, why.
    """

    log10_lr: float | None
    low: float | None = None
    high: float | None = None
    cautious: float | None = None
    verbal: str | None = None
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Omission:
    """The word or passage whose removal weakens the ratio most, of the `tried` among `total`."""

    text: str
    occurrences: int
    tried: int
    total: int
    strength: Strength


@dataclass(frozen=True)
class Evidence:
    """That the author is of the class `hypothesis`, against being of one of the classes `against`.

    Attributes:
        is_named: Whether the user named them. If not, the answer stands against all the others.
        as_misleading: The held-out texts of the disfavoured side that got a ratio as strong.
        better: A class of neither hypothesis that fits the text better than both.
    """

    hypothesis: str
    against: list[str]
    is_named: bool
    strength: Strength
    validation: Validation | None = None
    as_misleading: Rate | None = None
    better: str | None = None
    without_word: Omission | None = None
    without_passage: Omission | None = None


@dataclass(frozen=True)
class Question:
    """Two hypotheses, put to one target of a model."""

    target: FittedTarget
    calibration: ClassCalibration
    hypotheses: Hypotheses
    is_named: bool

    @classmethod
    def of(cls, target: FittedTarget, first: int, others: list[int], is_named: bool) -> Self:
        """With no `others`, all the other classes are the alternative."""
        assert isinstance(target.calibration, ClassCalibration)
        rest = np.unique(others) if others else np.delete(range(len(target.classes)), first)
        return cls(target, target.calibration, Hypotheses(first, rest), is_named)

    def log10_ratios(self, probabilities: Floats, capped: bool = True) -> Floats:
        support = self.calibration.support + (0 if capped else np.inf)
        return self.hypotheses.log10_ratios(self.calibration.likelihoods(probabilities), support)

    def weigh(self, probabilities: Floats, size: int, unfamiliar: bool) -> Evidence:
        """For one text."""
        (first, others), classes = self.hypotheses, self.target.classes
        names = classes[first], [classes[one] for one in others], self.is_named
        if unfamiliar:
            return Evidence(*names, Strength(None, doubt="unfamiliar"))
        ratio = float(self.log10_ratios(probabilities[None])[0])
        likelihoods = self.calibration.likelihoods(probabilities)
        is_better = likelihoods.max() > 2 * likelihoods[[first, *others]].max()
        better = classes[likelihoods.argmax()] if is_better else None
        held_out, plain = self._held_out(size), Strength(ratio)
        if not isinstance(held_out, HeldOutRatios):
            return Evidence(*names, replace(plain, doubt=held_out), better=better)
        validation, (low, high) = Validation.of(held_out), ratio_interval(held_out, ratio)
        nearest = float(np.clip(0, low, high))
        cautious = float(np.clip(nearest, *validation.bounds))
        doubt: Doubt | None = None
        if validation.cllr.high >= 1 or not error_rates(self.target, size, True).beats_baseline:
            doubt = "uninformative"
        elif verbal_step(cautious) is None:
            doubt = "beyond bounds" if verbal_step(nearest) else "near 1"
        verbal = None if doubt else verbal_step(cautious)
        strength = Strength(ratio, low, high, cautious, verbal, doubt)
        wrong = held_out.second if ratio >= 0 else held_out.first.mirrored()
        as_misleading = Rate.of(wrong, wrong.ratios >= abs(ratio))
        return Evidence(*names, strength, validation, as_misleading, better)

    def _held_out(self, size: int) -> HeldOutRatios | Doubt:
        if self.target.held_out is None:
            return "no validation"
        found = ratios_at_length(
            self.target.held_out, self.hypotheses, self.calibration.support, size
        )
        if found is None:
            return "too short"
        return found if found.independent >= _FEWEST_TEXTS else "too few"
