"""What a ratio is worth: how much more often the model gives it under one hypothesis."""

import numpy as np
from scipy.special import expit

from sociolect.stats.evidence.hypotheses import HeldOutRatios
from sociolect.stats.intervals import student

# Texts count less as their log10 ratio lies further from the one in question, by a Gaussian of this
# deviation. benchmarks/ratios.py measures the coverage.
_BANDWIDTH = 0.5
# Made-up texts with just this ratio, under each hypothesis. Where held-out texts are scarce, they
# draw the interval towards a ratio of 1 and widen it.
_PRIOR_TEXTS = 0.5
# The final model is not quite one of those that judged the held-out texts. This is the deviation
# that it adds to a log10 ratio near 0, and as a part of a larger one.
_MODEL_DEVIATION, _MODEL_PART = 0.05, 0.1
_SLOPE_DEVIATION = 1.0
_WEAKER_STEP = 0.25
_NEWTON_STEPS = 50


def ratio_interval(held_out: HeldOutRatios, ratio: float) -> tuple[float, float]:
    """The 95% interval of a log10 ratio, widened to hold the ratio itself.

    A ratio is worth at least as much as a weaker one, for which there may be more held-out texts.
    """
    low, high = _local_interval(held_out, ratio)
    for weaker in np.arange(_WEAKER_STEP, abs(ratio), _WEAKER_STEP):
        if ratio > 0:
            low = max(low, _local_interval(held_out, weaker)[0])
        else:
            high = min(high, _local_interval(held_out, -weaker)[1])
    return float(min(low, ratio)), float(max(high, ratio))


def _local_interval(held_out: HeldOutRatios, ratio: float) -> tuple[float, float]:
    """By local logistic regression of the true hypothesis on the held-out ratios."""
    sides = held_out.first, held_out.second
    gaps = np.concatenate([np.append(one.ratios - ratio, 0) for one in sides])
    is_first = np.arange(len(gaps)) <= len(held_out.first.ratios)
    inputs, texts = np.column_stack([np.ones(len(gaps)), gaps * np.log(10)]), held_out.independent
    shares = np.concatenate([np.append(s.weights, _PRIOR_TEXTS / s.independent) for s in sides])
    nearness = np.exp(-np.square(gaps / _BANDWIDTH) / 2)
    weights, prior = texts * shares * nearness, np.diag([0, _SLOPE_DEVIATION**-2])
    line = np.array([0.0, 1.0])
    for _ in range(_NEWTON_STEPS):
        chances = expit(inputs @ line)
        curvature = (inputs.T * weights * chances * (1 - chances)) @ inputs + prior
        slope = (weights * (is_first - chances)) @ inputs - prior @ (line - [0, 1])
        step = np.linalg.solve(curvature, slope)
        line += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-8:
            break
    # The sandwich: each side is a sample of its own, of a fixed size.
    scores, spread = inputs * (nearness * (is_first - chances))[:, None], prior
    for rows, side in zip((is_first, ~is_first), sides, strict=True):
        centred = scores[rows] - shares[rows] @ scores[rows]
        spread = spread + (centred.T * shares[rows]) @ centred * texts**2 / side.independent
    lever = np.linalg.inv(curvature)[0]
    middle, variance = line[0] / np.log(10), lever @ spread @ lever / np.log(10) ** 2
    variance += _MODEL_DEVIATION**2 + (_MODEL_PART * middle) ** 2
    reach = student(int(texts)) * np.sqrt(variance)
    return middle - reach, middle + reach
