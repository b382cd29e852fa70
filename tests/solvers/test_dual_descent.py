import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from sociolect._base.sparse import ScaledRows
from sociolect.solvers.dual_descent import fit_sparse_logistic


@pytest.mark.parametrize("c", [0.01, 1, 100])
def test_logistic_regressions_are_liblinears_on_the_labelled_rows(c):
    random = np.random.default_rng(0)
    rows = normalize(random_array((150, 40), density=0.2, rng=random, format="csr"))
    noisy = rows @ random.normal(size=(40, 18)) + random.normal(0, 0.5, (150, 18))
    signs = np.where(random.random(noisy.shape) < 0.2, np.nan, np.sign(noisy - 0.5))
    found = fit_sparse_logistic([ScaledRows.of(rows)], signs, c, seed=0, tolerance=1e-4)
    for weights, labels in zip(found.T, signs.T, strict=True):
        known = np.flatnonzero(~np.isnan(labels))
        exact = LogisticRegression(C=c, solver="liblinear", tol=1e-9).fit(
            rows[known], labels[known]
        )
        np.testing.assert_allclose(weights, np.append(exact.coef_, exact.intercept_), atol=2e-3)
