"""Shares from a model alone, with intervals that allow for the drift that is found."""

from collections import Counter

import numpy as np

from sociolect._base.arrays import Floats
from sociolect._base.wording import option
from sociolect.analysis.population.census import Census, LanguageCensus
from sociolect.analysis.study.predicting import in_classes
from sociolect.stats.calibration.calibrators import ClassCalibration
from sociolect.stats.intervals import NORMAL
from sociolect.stats.prevalence import Prevalence, adjusted_shares, pooled

# Up to this share of authors, or two, may be left out as unfit for the model.
_MOST_LEFT_OUT = 0.1
# A twentieth of the texts that calibrated a model are shorter than its shortest knot.
_MOST_TOO_SHORT = 0.25
# These three come from benchmarks/shares.py. A drift counts from this many standard errors.
_DRIFT_SIGNIFICANCE = 3.5
# Words drift together, so a score moves this many times as far as if they were independent.
_DRIFT_FACTOR = 2.5
# An interval that drift alone stretches this far to each side says nothing.
_WIDEST_DRIFT = 0.35

_UNLIKE = "the text is unlike the training data"


def remedy() -> str:
    return f"Label a random part of these authors, and give the labels with {option('labels')}."


def shares_by_model(
    census: Census, name: str, classes: tuple[str, ...]
) -> tuple[Floats, list[str]]:
    """Rows of the share, low and high, and what the user should know about them."""
    answering = [one for one in census.languages.values() if name in one.model.targets]
    unfit: Counter[str] = Counter()
    parts, sizes, notes = [], [], []
    for one in answering:
        try:
            own, drift_margin = _prevalence(one, name)
        except _CannotTell as reason:
            unfit[str(reason)] += one.count
            continue
        unfit[_UNLIKE] += one.unfamiliar
        parts.append(
            Prevalence(*in_classes(np.array(own), one.model.targets[name].classes, classes))
        )
        sizes.append(one.count - one.unfamiliar)
        if drift_margin:
            notes.append(
                f"The intervals of {name} are widened, since these authors use words otherwise "
                f"than any mixture of the training classes. {remedy()}"
            )
    authors = sum(one.count for one in answering)
    if not parts or unfit.total() > max(_MOST_LEFT_OUT * authors, 2):
        why = " and ".join(+unfit) or "no author has text in a language for which it was learned"
        return np.full((len(classes), 3), np.nan), [f"Cannot tell {name}: {why}. {remedy()}"]
    unfit["they have no text"] = census.without_text
    unfit["it was not learned in their language"] = census.count - census.without_text - authors
    if left_out := [f"{count:,} because {why}" for why, count in (+unfit).items()]:
        about = f"The shares of {name} leave out some of the {census.count:,} authors"
        notes.append(f"{about}: {'; '.join(left_out)}.")
    return pooled(parts, sizes).intervals(), [*notes, _assumption(census)]


def _assumption(census: Census) -> str:
    models = [one.model for one in census.languages.values()]
    assumed = "Without labels, shares assume that each class writes as it did in the training data"
    if all(model.word_use for model in models):
        return f"{assumed}, but for any drift that shows in the commonest words."
    again = " Train the model again to allow that." if models[0].familiarity else ""
    return f"{assumed}. This model cannot check that against its training words.{again}"


class _CannotTell(Exception):
    pass


def _prevalence(census: LanguageCensus, name: str) -> tuple[Prevalence, float]:
    """The shares among one language's familiar authors, and the margin that drift adds."""
    target = census.model.targets[name]
    calibration, reference = target.calibration, target.reference
    too_short = np.log(census.sizes) < calibration.blend.knots[0] - 1e-9
    if too_short.sum() > max(_MOST_TOO_SHORT * len(too_short), 2):
        raise _CannotTell("the texts are shorter than those on which the model was calibrated")
    if census.is_another_genre or census.unfamiliar == census.count:
        raise _CannotTell(_UNLIKE)
    if not target.beats_baseline or reference is None:
        raise _CannotTell("the model did not beat its baseline")
    assert isinstance(calibration, ClassCalibration)
    prior, as_long = calibration.prior, float(np.mean(census.sizes >= reference.shortest))
    shares, variances = adjusted_shares(
        census.estimates[name] / prior,
        calibration.support,
        census.count - census.unfamiliar,
        lambda shares: as_long * reference.bias(shares, prior),
    )
    errors = _drift(census, name, shares) * _DRIFT_FACTOR / reference.separations()
    margin = float(NORMAL * np.median(errors))
    if margin > _WIDEST_DRIFT:
        raise _CannotTell(
            "these authors use words otherwise than any mixture of the training classes"
        )
    return Prevalence(shares, variances + np.square(errors)), margin


def _drift(census: LanguageCensus, name: str, shares: Floats) -> float:
    """In deviations between authors, as the root mean square over words; 0 if it may be chance."""
    if census.model.word_use is None:
        return 0.0
    drift = census.model.word_use.drift(name, shares, census.word_use)
    return drift.size if drift.z_score > _DRIFT_SIGNIFICANCE else 0.0
