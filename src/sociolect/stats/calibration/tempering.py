"""Probabilities as a mixture of softmaxes at a few temperatures.

Text is not Gaussian: one place name can settle a class, and one quotation can mislead. A single
softmax is then too timid in the middle and too sure at the ends, and a mixture corrects both.
"""

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, softmax

INVERSE_TEMPERATURES = np.array([0.2, 1.0, 1.7])
PLAIN = np.array([0.0, 1.0, 0.0])
# Pseudo-counts at each length, which keep the mixture plain until there are many texts.
_DIRICHLET_PRIOR = np.array([0.3, 8.0, 0.3])
_STEPS = 60


def fit_mixture(blended: Floats, log_prior: Floats, shares: Floats, classes: NDArray) -> Floats:
    """The weight of each temperature (column) at each knot (row), by expectation-maximisation."""
    components = _components(blended, log_prior, INVERSE_TEMPERATURES)
    right = components[:, np.arange(len(classes)), classes].T
    mixture = np.full((shares.shape[1], len(INVERSE_TEMPERATURES)), 1 / len(INVERSE_TEMPERATURES))
    for _ in range(_STEPS):
        likelihoods = ((shares @ mixture) * right).sum(axis=1, keepdims=True)
        counts = mixture * (shares.T @ (right / np.maximum(likelihoods, 1e-300))) + _DIRICHLET_PRIOR
        mixture = counts / counts.sum(axis=1, keepdims=True)
    return mixture


def mixed_probabilities(
    blended: Floats, log_prior: Floats, weights: Floats, inverse_temperatures: Floats
) -> Floats:
    """`weights` has a row per text and a column per temperature."""
    return np.einsum("tnk,nt->nk", _components(blended, log_prior, inverse_temperatures), weights)


def _components(blended: Floats, log_prior: Floats, inverse_temperatures: Floats) -> Floats:
    return softmax(inverse_temperatures[:, None, None] * blended + log_prior)
