"""A ν-SVM's margins as a sum over random landmarks, so that a model holds no author's row."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, Integers, shaped
from sociolect.solvers.nu_svm import NuSvm, radial, radial_sums

# With these, `benchmarks/reproduce_liwc.py` stays within the noise of the SVM's own accuracy.
_LANDMARKS_PER_AUTHOR, _FEWEST_LANDMARKS, _MOST_LANDMARKS = 4, 64, 512
_PROBES_PER_LANDMARK, _FARTHEST_PROBE = 4, 1.2
_SHRINKAGE, _RIDGE = 0.02, 1e-6


class LandmarkSvm(NamedTuple):
    """For z-scored features. The pairs of classes are in the order of `np.triu_indices`."""

    landmarks: Floats
    weights: Floats  # landmarks × pairs
    biases: Floats  # classes × classes

    @classmethod
    def fit(cls, rows: Floats, labels: Integers, nu: float, seed: int) -> Self:
        """Of the authors, the landmarks know only the mean and covariance.

        Their weights are fitted by least squares to the SVM's margins at probes around the authors.
        """
        svm, random, width = NuSvm.fit(rows, labels, nu), np.random.default_rng(seed), rows.shape[1]
        count = np.clip(_LANDMARKS_PER_AUTHOR * len(rows), _FEWEST_LANDMARKS, _MOST_LANDMARKS)
        covariance = (1 - _SHRINKAGE) * np.cov(rows.T) + _SHRINKAGE * np.eye(width)
        spread = np.linalg.cholesky(covariance).T
        landmarks = rows.mean(axis=0) + random.standard_normal((count, width)) @ spread
        probes = rows[np.resize(random.permutation(len(rows)), _PROBES_PER_LANDMARK * count)]
        distances = random.uniform(0, _FARTHEST_PROBE, (len(probes), 1))
        probes += distances * random.standard_normal(probes.shape) @ spread
        wanted = (svm.margins(probes) - svm.biases)[:, *np.triu_indices(len(svm.biases), 1)]
        nearness = radial(probes, landmarks)
        curvature = nearness.T @ nearness + _RIDGE * np.eye(count)
        weights: NDArray = np.linalg.solve(curvature, nearness.T @ wanted)
        return cls(landmarks, weights, svm.biases)

    def margins(self, rows: Floats) -> Floats:
        """Rows × classes × classes: how far each class wins against each other."""
        pulls = np.zeros((len(rows), *self.biases.shape))
        pairs = np.triu_indices(len(self.biases), 1)
        pulls[:, *pairs] = radial_sums(rows, self.landmarks, self.weights)
        return pulls - pulls.transpose(0, 2, 1) + self.biases

    def predict(self, rows: Floats) -> Integers:
        """The class that wins most pairs."""
        return (self.margins(rows) > 0).sum(axis=2).argmax(axis=1)

    def scores(self, rows: Floats) -> Floats:
        """Each class's worst margin, which is positive only for a class that wins every pair."""
        others = ~np.eye(len(self.biases), dtype=bool)
        return self.margins(rows).min(axis=2, where=others, initial=np.inf)

    def state(self) -> dict[str, Any]:
        return {"landmarks": self.landmarks, "weights": self.weights, "biases": self.biases}

    @classmethod
    def restore(cls, state: dict[str, Any], features: int, classes: int) -> Self:
        count = len(state["landmarks"])
        weights = shaped(state["weights"], count, classes * (classes - 1) // 2)
        biases = shaped(state["biases"], classes, classes)
        return cls(shaped(state["landmarks"], count, features), weights, biases)
