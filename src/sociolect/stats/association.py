"""One regression per column of a sparse matrix, with controls, without making the matrix dense."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orth
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit

from sociolect._base.arrays import Floats, Integers

# A variable of which the controls leave less than this part does not vary.
_NOTHING_LEFT = 1e-11


class Associations(NamedTuple):
    """For each column: the partial correlation, its 95% interval, the p-value and the slope."""

    r: Floats
    low: Floats
    high: Floats
    p: Floats
    slope: Floats


class Regressions:
    """Regresses every column of `values` on a predictor, a constant and the controls.

    Word rates are skewed and mostly zero, and then each usual standard error is far too small in
    one tail. That of least squares fails when a small class happens to hold a word's heavy users;
    the robust one fails when it happens to hold none of its users. The larger of the two is used.
    """

    def __init__(self, values: csr_array, controls: Floats, groups: Integers) -> None:
        self._values, self._authors = values, len(groups)
        centred = controls - controls.mean(axis=0)
        scaled = centred[:, np.ptp(controls, axis=0) > 0]
        scaled /= np.linalg.norm(scaled, axis=0)
        self._basis = orth(np.column_stack([np.full(len(groups), len(groups) ** -0.5), scaled]))
        self._fit = (values.T @ self._basis).T
        _, self._group_of, self._sizes = np.unique(groups, return_inverse=True, return_counts=True)
        self._free = self._authors - self._basis.shape[1] - 1
        self.degrees_of_freedom = min(self._free, len(self._sizes) - 1)

        total = _column_squares(values)
        squares = total - (self._fit**2).sum(axis=0)
        self._squares = np.where(squares > _NOTHING_LEFT * total, squares, np.nan)
        self._group_squares = self._squared_group_sums(np.ones(self._authors))
        between = self._squared_group_sums(self._sizes[self._group_of] ** -0.5)
        self._within_squares = np.maximum(self._squares - between, 0)

    def on(self, predictor: Floats) -> Associations | None:
        """None if the controls determine the predictor. Columns that do not vary give NaN."""
        centred = predictor - predictor.mean()
        x = centred - self._basis @ (self._basis.T @ centred)
        if not np.ptp(predictor) or x @ x <= _NOTHING_LEFT * (centred @ centred):
            return None
        products = self._values.T @ x
        scale = np.sqrt((x @ x) * self._squares)
        r = np.clip(products / scale, -1, 1)
        classical = (1 - r**2) / self._free * self._design_effect(x)
        error = np.sqrt(np.maximum(classical, self._robust_variance(x, products) / scale**2))
        error = np.maximum(error, np.finfo(float).eps)
        margin = stdtrit(self.degrees_of_freedom, 0.975) * error
        p = 2 * stdtr(self.degrees_of_freedom, -np.abs(r) / error)
        low, high = np.clip([r - margin, r + margin], -1, 1)
        return Associations(r, low, high, p, products / (x @ x))

    def _robust_variance(self, x: Floats, products: Floats) -> Floats:
        """The cluster-robust variance of the sum of x times each column's residuals."""
        mean, sizes = products / self._authors, self._sizes[self._group_of]
        weights = x * sizes
        by_size = self._values.T @ weights - (weights @ self._basis) @ self._fit
        spread = self._squared_group_sums(x) - 2 * mean * by_size + mean**2 * sizes.sum()
        return spread * len(self._sizes) / (len(self._sizes) - 1)

    def _design_effect(self, x: Floats) -> Floats:
        """How much the variance grows because both x and a column are alike within groups."""
        between = (np.bincount(self._group_of, x) ** 2 / self._sizes).sum() / (x @ x)
        squares = between * self._group_squares + (1 - between) * self._within_squares
        return np.maximum(squares / self._squares, 1)

    def _squared_group_sums(self, weights: NDArray[np.floating]) -> Floats:
        """Add up each column's weighted residuals within groups, and then their squares.

        Residuals are dense, so the square of (values - basis @ fit) is expanded term by term.
        """
        adder = csr_array((weights, (self._group_of, np.arange(self._authors))))
        values, basis = adder @ self._values, adder @ self._basis
        mixed = basis.T @ basis @ self._fit - 2 * (values.T @ basis).T
        return _column_squares(values) + (self._fit * mixed).sum(axis=0)


def _column_squares(values: csr_array) -> Floats:
    return np.bincount(values.indices, values.data**2, values.shape[1]).astype(np.float64)
