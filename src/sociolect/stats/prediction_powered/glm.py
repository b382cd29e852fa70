"""Linear and logistic regression over chunks of authors whose values may be uncertain."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sociolect._base.arrays import Floats, Integers

_NEWTON_STEPS = 25
# In root mean square log odds. The next step would be about its square.
_TOLERANCE = 1e-5


class Chunk(NamedTuple):
    """Some authors under each scenario: a set of values that their unknown labels might have."""

    design: Floats  # scenarios × authors × terms
    outcome: Floats  # scenarios × authors
    weights: Floats  # scenarios × authors

    @classmethod
    def certain(cls, design: Floats, outcome: Floats) -> "Chunk":
        return cls(design[None], outcome[None], np.ones((1, len(outcome))))

    def take(self, authors: Integers) -> "Chunk":
        return Chunk(*(table[:, authors] for table in self))

    def weighted(self, weights: Floats) -> "Chunk":
        return self._replace(weights=self.weights * weights)


class Fit(NamedTuple):
    coefficients: Floats
    inverse_information: Floats
    is_logistic: bool

    def influences(self, chunk: Chunk) -> Floats:
        """How far each author moves each coefficient."""
        residuals, _ = _residuals_and_variances(chunk, self.coefficients, self.is_logistic)
        return np.einsum("sa,sat->at", residuals, chunk.design) @ self.inverse_information

    def working_weights(self, chunk: Chunk) -> Floats:
        return _residuals_and_variances(chunk, self.coefficients, self.is_logistic)[1]


def fit(chunks: Iterable[Chunk], is_logistic: bool, start: Floats) -> Fit | None:
    """By Newton's method, a pass over the chunks for each step. None if no estimate is finite."""
    coefficients = start
    for _ in range(_NEWTON_STEPS):
        slope, information, squares, total = 0 * start, np.zeros((len(start),) * 2), 0 * start, 0.0
        for chunk in chunks:
            residuals, variances = _residuals_and_variances(chunk, coefficients, is_logistic)
            rows = chunk.design.reshape(-1, len(start))
            slope += residuals.ravel() @ rows
            information += (rows.T * variances.ravel()) @ rows
            squares += chunk.weights.ravel() @ np.square(rows)
            total += chunk.weights.sum()
        try:
            inverse = np.linalg.inv(information).astype(np.float64)
        except np.linalg.LinAlgError:
            return None
        step = inverse @ slope
        coefficients = coefficients + step
        if not np.isfinite(step).all():
            return None
        if not is_logistic or np.square(step) @ squares < total * _TOLERANCE**2:
            return Fit(coefficients, inverse, is_logistic)
    return None


def _residuals_and_variances(
    chunk: Chunk, coefficients: Floats, is_logistic: bool
) -> tuple[Floats, Floats]:
    """Both are weighted."""
    linear = chunk.design @ coefficients
    if not is_logistic:
        return chunk.weights * (chunk.outcome - linear), chunk.weights
    # Neither chance is 1 less the other, which would round to 0 and hide a separation.
    yes, no = expit(linear), expit(-linear)
    residuals = chunk.outcome * no - (1 - chunk.outcome) * yes
    return chunk.weights * residuals, chunk.weights * yes * no
