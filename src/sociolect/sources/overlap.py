"""Whether a model was trained on some of these authors, of whom its file holds no record.

A model is about twice as sure of its training authors as it was of held-out ones, while another
genre or population makes it less sure. That needs no labels, so it shows whatever the new targets
are. benchmarks/overlap.py measures the misses and the false alarms.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect.corpus import Corpus
from sociolect.methods.base import Authors, Scores
from sociolect.stats.lengths import band_of
from sociolect.stats.measures import Measure

if TYPE_CHECKING:
    from sociolect.profiler.fitted_target import FittedTarget
    from sociolect.profiler.monolingual import MonolingualModel

_MOST_AUTHORS = 2000
_SIGNIFICANCE = 2.5  # standard errors
# An answer is sure if this part of the held-out authors got one as sure. An accurate model
# is very sure of many strangers too, and shows its own authors only by never being in doubt.
_SURE = (0.15, 0.5)
# Each point of accuracy that their lengths add to the model's usual makes this many more sure.
_SURE_FOR_ACCURACY = 3.0
# The final model had more authors than those that were held out from, so it is this much surer,
# also at the cap on its confidence. With this few authors, it has twice as many sure answers.
_ALLOWANCE, _FEW_AUTHORS = 1.07, 40


def sign_of_overlap(model: "MonolingualModel", corpus: Corpus) -> str | None:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(corpus.sizes > 0))[:_MOST_AUTHORS]
    if len(rows) < 2:
        return None
    return sign_in_scores(model, *comparable_scores(model, corpus.take(np.sort(rows)).texts()))


def comparable_scores(model: "MonolingualModel", texts: list[str]) -> tuple[Scores, Integers]:
    """Scores and sizes. Texts are cut to the lengths that the model knows: more makes it surer."""
    usual = max(one.calibration.blend.knots[-1] for one in model.targets.values())
    texts = [text[: round(2 * np.exp(usual))] for text in texts]
    scores = model.method.score(model.method.extract(Authors(texts)))
    return scores, np.array([len(text) for text in texts])


def sign_in_scores(model: "MonolingualModel", scores: Scores, sizes: Integers) -> str | None:
    for name, target in model.targets.items():
        if not target.beats_baseline:
            continue
        # A shift of all the scores, as in another genre, is no sign.
        centred = target.calibration.adapted(scores[name], sizes)
        estimates = centred.estimate(scores[name], sizes, np.zeros(len(sizes), np.bool_))
        measures = {one.measure: one for one in model.measures if one.target == name}
        sign = _too_wide if target.is_numeric else _too_sure
        if found := sign(target, measures, estimates, sizes):
            return found
    return None


def _too_sure(
    target: "FittedTarget", measures: dict[str, Measure], chances: Floats, sizes: Integers
) -> str | None:
    if target.reference is None or not len(target.reference.counts):
        return None
    held_out = np.repeat(target.reference.probabilities.max(axis=1), target.reference.counts)
    accuracy = measures["accuracy"]
    easier = max(_at_lengths(target, accuracy, sizes).mean() - accuracy.value, 0)
    excess = min(_SURE[0] * _FEW_AUTHORS / target.authors + _SURE_FOR_ACCURACY * easier, 0.35)
    for part in _SURE:
        doubt = np.quantile(1 - held_out, part) ** _ALLOWANCE
        seen, most = np.mean(1 - chances.max(axis=1) < doubt), part + excess
        error = np.sqrt(most * (1 - most) * (1 / len(sizes) + 1 / len(held_out)))
        if seen > most + _SIGNIFICANCE * error:
            return f"it is as sure of {target.name} for {seen:.0%} as for {part:.0%} of strangers"
    return None


def _too_wide(
    target: "FittedTarget", measures: dict[str, Measure], estimates: Floats, sizes: Integers
) -> str | None:
    """A calibrated estimate has the variance that the model explains."""
    rmse = measures["RMSE"]
    errors = min(np.square(_at_lengths(target, rmse, sizes)).mean(), rmse.value**2)
    explained = 1 - errors / rmse.baseline**2
    if not explained > 0:
        return None
    ratio = estimates[:, 0].var() / (explained * rmse.baseline**2)
    # The variances of the logarithms of a variance, and of a squared correlation.
    error = np.sqrt(2 / len(sizes) + (2 + 4 * (1 - explained) ** 2 / explained) / rmse.authors)
    if ratio <= _ALLOWANCE**2 * (1 + _FEW_AUTHORS / target.authors) * np.exp(_SIGNIFICANCE * error):
        return None
    return f"its estimates of {target.name} spread {ratio**0.5:.1f} times as wide as for strangers"


def _at_lengths(target: "FittedTarget", overall: Measure, sizes: Integers) -> NDArray:
    """The held-out value of a measure for a text of each size."""
    bands = (band_of(target.by_length, size) for size in sizes.tolist())
    return np.array([band.measures[0].value if band else overall.value for band in bands])
