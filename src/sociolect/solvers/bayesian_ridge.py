"""Ridge regression on dense columns, averaged over penalties and groups of columns by evidence.

With 100 labels a cross-validated penalty is mostly noise. The marginal likelihood is steadier, and
it also finds the one group that matters among many that do not.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sociolect._base.arrays import Floats, softmax
from sociolect.solvers.spectrum import eigenpairs

# The variance that a group explains over that which it leaves. Each is as likely beforehand.
_SIGNAL_TO_NOISE = np.geomspace(0.02, 20, 13)


class BayesianRidge:
    """The columns should have mean 0 and deviation 1. They are factorised once, for any labels."""

    def __init__(self, rows: NDArray, widths: Sequence[int]) -> None:
        self.rows = rows
        self.groups = [slice(*ends) for ends in pairwise(np.cumsum([0, *widths]))]
        self.spectra = [_spectrum(rows[:, group]) for group in self.groups]

    def weights(self, labels: Floats) -> Floats:
        """The posterior mean, columns × outputs. The outputs share one penalty."""
        labels = labels - labels.mean(axis=0)
        covariances = self.rows.T @ labels.astype(self.rows.dtype)
        (authors, outputs), total = labels.shape, np.square(labels).sum() + 1e-12
        evidence, fits = [], []
        for group, (variances, axes) in zip(self.groups, self.spectra, strict=True):
            along = axes.T @ covariances[group]
            penalties = len(axes) / _SIGNAL_TO_NOISE[:, None]
            gains = 1 / (variances + penalties)
            left = np.maximum(1 - gains @ np.square(along).sum(axis=1) / total, 1e-6)
            complexity = np.log1p(variances / penalties).sum(axis=1)
            evidence.append(-outputs / 2 * (complexity + (authors - 1) * np.log(left)))
            fits.append((axes, gains, along))
        pairs = zip(softmax(np.ravel(evidence)).reshape(len(fits), -1), fits, strict=True)
        return np.vstack(
            [axes @ ((p @ gains)[:, None] * along) for p, (axes, gains, along) in pairs]
        )


def _spectrum(rows: NDArray) -> tuple[Floats, Floats]:
    """The eigenvalues of `rows.T @ rows` that are not zero, and their vectors as columns."""
    is_wide = len(rows) < rows.shape[1]
    values, vectors = eigenpairs(rows @ rows.T if is_wide else rows.T @ rows)
    return values, rows.T @ (vectors / np.sqrt(values)) if is_wide else vectors
