"""Logistic regressions of sparse rows, by the solver that suits the strength of their penalty."""

import numpy as np
from scipy.sparse import csr_array

from sociolect._base.arrays import Floats, Floats32
from sociolect._base.sparse import ScaledRows
from sociolect.solvers.dual_descent import fit_sparse_logistic

# Dual descent needs ever more passes as `c` grows: on tf-idf, 10 at 1, 60 at 30 and over 1,000 at
# 10,000. Past this it is not twice as fast as LIBLINEAR's Newton method (benchmarks/solvers.py).
_LARGEST_DUAL_C = 30
_TOLERANCE = 1e-3  # of log odds


def fit_logistic(rows: csr_array, signs: Floats, c: float) -> Floats32:
    """For each column of +1, -1 and NaN (no label), one of weights that ends in the bias."""
    if c <= _LARGEST_DUAL_C or not rows.shape[1]:
        return fit_sparse_logistic([ScaledRows.of(rows)], signs, c, seed=0, tolerance=_TOLERANCE)
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=c, solver="liblinear", max_iter=1000, random_state=0)
    table = np.empty((rows.shape[1] + 1, signs.shape[1]), np.float32)
    for column, labels in enumerate(signs.T):
        known = np.flatnonzero(~np.isnan(labels))
        model.fit(rows[known].astype(float, copy=False), labels[known])
        table[:, column] = np.append(model.coef_, model.intercept_)
    return table
