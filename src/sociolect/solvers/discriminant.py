"""Linear discriminant analysis."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, Mask, one_hot, shaped, softmax

# Rates that add up to another rate, or more rates than authors, make the covariance singular.
_RIDGE = 1e-4
_LEAST_PROBABILITY = np.exp(-20)


class Discriminant(NamedTuple):
    """For z-scored features. Classes are numbered from 0."""

    weights: Floats  # features × classes
    biases: Floats

    @classmethod
    def fit(cls, rows: Floats, labels: Integers) -> Self:
        sizes = np.bincount(labels)
        means = (one_hot(labels, len(sizes)).T @ rows) / np.maximum(sizes, 1)[:, None]
        residuals = rows - means[labels]
        covariance = residuals.T @ residuals / max(1, len(rows) - int(np.count_nonzero(sizes)))
        covariance += _RIDGE * np.eye(rows.shape[1])
        weights: NDArray = np.linalg.solve(covariance, means.T)
        priors = np.log(sizes / len(rows), where=sizes > 0, out=np.full(len(sizes), -np.inf))
        return cls(weights, priors - (means.T * weights).sum(axis=0) / 2)

    def predict(self, rows: Floats) -> Integers:
        return (rows @ self.weights + self.biases).argmax(axis=1)

    def scores(self, rows: Floats) -> Floats:
        """Log probabilities, with a floor."""
        return np.log(softmax(rows @ self.weights + self.biases).clip(_LEAST_PROBABILITY))

    def state(self) -> dict[str, Any]:
        return {"weights": self.weights, "biases": self.biases}

    @classmethod
    def restore(cls, state: dict[str, Any], features: int, classes: int) -> Self:
        return cls(shaped(state["weights"], features, classes), shaped(state["biases"], classes))

    @classmethod
    def held_out(cls, rows: Floats, labels: Integers, folds: Mask) -> Integers:
        """Predict the authors of each fold (a row of `folds`) from all the others."""
        predicted = np.zeros(len(labels), np.int64)
        for fold in folds:
            predicted[fold] = cls.fit(rows[~fold], labels[~fold]).predict(rows[fold])
        return predicted
