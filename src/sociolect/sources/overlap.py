"""Whether a model was trained on some of these authors.

Its sketch finds the same texts. Edited ones, and those of a model without a sketch, show in its
scores. Another genre or population makes a model less sure and less right than it was of its held-
out authors, and its own training authors make it more so. Being too sure needs no labels, so it
shows whatever the new targets are. A method that overfits without growing surer shows by being too
right.
benchmarks/overlap.py measures the misses and the false alarms.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers
from sociolect.corpus import Corpus, Target
from sociolect.methods.base import Authors, Scores
from sociolect.stats.formulas import ranked_pairs
from sociolect.stats.lengths import band_of
from sociolect.stats.measures import Measure

if TYPE_CHECKING:
    from sociolect.profiler.fitted_target import FittedTarget
    from sociolect.profiler.monolingual import MonolingualModel

_FEWEST_AUTHORS, _MOST_AUTHORS = 10, 2000
_SIGNIFICANCE = 2.5  # standard errors
# An answer is sure if this part of the held-out authors got one as sure. An accurate model
# is very sure of many strangers too, and shows its own authors only by never being in doubt.
_SURE = (0.15, 0.5)
# Each point of accuracy that their lengths add to the model's usual makes this many more sure.
_SURE_FOR_ACCURACY = 3.0
# The final model had more authors than those that were held out from, so it is this much surer,
# also at the cap on its confidence. With this few authors, it has twice as many sure answers.
_ALLOWANCE, _FEW_AUTHORS = 1.07, 40
# By how much an AUC or a correlation may rise for that reason, or in an easier population.
_LEEWAY = 0.03


def sign_of_overlap(model: "MonolingualModel", corpus: Corpus) -> str | None:
    part = corpus.take(np.sort(np.random.default_rng(0).permutation(len(corpus))[:_MOST_AUTHORS]))
    texts = part.texts()
    if model.sketch and (sign := model.sketch.sign_of_overlap(texts)):
        return sign
    if len(corpus) < _FEWEST_AUTHORS:
        return None
    scores, sizes = comparable_scores(model, texts)
    return next(signs_in_scores(model, scores, sizes, list(part.targets.values())), None)


def comparable_scores(model: "MonolingualModel", texts: list[str]) -> tuple[Scores, Integers]:
    """Scores and sizes. Texts are cut to the lengths that the model knows: more makes it surer."""
    usual = max(one.calibration.blend.knots[-1] for one in model.targets.values())
    texts = [text[: round(2 * np.exp(usual))] for text in texts]
    scores = model.method.score(model.method.extract(Authors(model.masked(texts))))
    return scores, np.array([len(text) for text in texts])


def signs_in_scores(
    model: "MonolingualModel", scores: Scores, sizes: Integers, labels: list[Target]
) -> Iterator[str]:
    for name, target in model.targets.items():
        if not target.beats_baseline:
            continue
        # A shift of all the scores, as in another genre, is no sign.
        centred = target.calibration.adapted(scores[name], sizes)
        estimates = centred.estimate(scores[name], sizes, np.zeros(len(sizes), np.bool_))
        wanted = name, "RMSE" if target.is_numeric else "accuracy"
        overall = next(one for one in model.measures if (one.target, one.measure) == wanted)
        bands = (band_of(target.by_length, size) for size in sizes.tolist())
        at_lengths = np.mean([(band.measures[0] if band else overall).value for band in bands])
        alike = [
            one
            for one in labels
            if len(one.classes) == len(target.classes) and one.known.sum() >= _FEWEST_AUTHORS
        ]
        signs = _of_a_number if target.is_numeric else _of_classes
        yield from signs(target, overall, float(at_lengths), estimates, alike)


def _of_classes(
    target: "FittedTarget",
    accuracy: Measure,
    at_lengths: float,
    chances: Floats,
    alike: list[Target],
) -> Iterator[str]:
    def is_above(seen: float, most: float, authors: float) -> bool:
        error = np.sqrt(max(most * (1 - most), 0) * (1 / authors + 1 / accuracy.authors))
        return seen > most + _SIGNIFICANCE * error

    reference = target.reference
    if reference is None or len(np.unique(reference.labels)) < 2:
        return
    held_out = np.repeat(reference.probabilities, reference.counts, axis=0)
    easier = max(at_lengths - accuracy.value, 0)
    excess = min(_SURE[0] * _FEW_AUTHORS / target.authors + _SURE_FOR_ACCURACY * easier, 0.35)
    for part in _SURE:
        doubt = np.quantile(1 - held_out.max(axis=1), part) ** _ALLOWANCE
        seen = np.mean(1 - chances.max(axis=1) < doubt)
        if is_above(seen, part + excess, len(chances)):
            yield f"it is as sure of {target.name} for {seen:.0%} as for {part:.0%} of strangers"
    if not alike or len(np.unique(reference.labels)) < len(target.classes):  # An AUC needs all.
        return
    usual = _matched_auc(held_out, np.repeat(reference.labels, reference.counts))
    for truth in alike:
        seen = _matched_auc(chances[truth.known], truth.values[truth.known])
        # An AUC is about as exact as a proportion among three times its rarest class.
        rarest = truth.class_sizes().min()
        if rarest and is_above(seen, usual + easier + _LEEWAY, 3 * rarest):
            yield f"its AUC for {truth.name} is {seen:.2f}, but {usual:.2f} among strangers"


def _matched_auc(chances: Floats, labels: NDArray) -> float:
    """The mean AUC of the classes, each matched with the column that suits it: names may differ."""
    from scipy.optimize import linear_sum_assignment

    areas, one_fold = np.zeros((chances.shape[1],) * 2), np.zeros(len(labels), np.int64)
    for column, label in np.ndindex(areas.shape):
        right, pairs = ranked_pairs(labels == label, chances[:, column], one_fold).sum(axis=1)
        areas[column, label] = right / max(pairs, 1)
    return float(areas[linear_sum_assignment(areas, maximize=True)].mean())


def _of_a_number(
    target: "FittedTarget", rmse: Measure, at_lengths: float, estimates: Floats, alike: list[Target]
) -> Iterator[str]:
    """A calibrated estimate has the variance that the model explains."""
    explained = 1 - (min(at_lengths, rmse.value) / rmse.baseline) ** 2
    if not explained > 0:
        return
    ratio = estimates[:, 0].var() / (explained * rmse.baseline**2)
    # The variances of the logarithms of a variance, and of a squared correlation.
    variance = 2 / len(estimates) + (2 + 4 * (1 - explained) ** 2 / explained) / rmse.authors
    most = _ALLOWANCE**2 * (1 + _FEW_AUTHORS / target.authors)
    if ratio > most * np.exp(_SIGNIFICANCE * np.sqrt(variance)):
        yield f"its estimates of {target.name} spread {ratio**0.5:.1f} times as wide as usual"
    usual = np.sqrt(explained)
    for truth in alike:
        pairs = np.array([estimates[truth.known, 0], truth.values[truth.known]])
        seen = abs(np.corrcoef(pairs)[0, 1]) if np.ptp(pairs, axis=1).all() else 0
        error = np.sqrt(1 / (pairs.shape[1] - 3) + 1 / rmse.authors)  # of Fisher's z
        if seen > np.tanh(np.arctanh(min(usual, 0.999)) + _SIGNIFICANCE * error) + _LEEWAY:
            yield f"it correlates {seen:.2f} with {truth.name}, but {usual:.2f} among strangers"
