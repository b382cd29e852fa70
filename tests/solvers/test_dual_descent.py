import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import random_array
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from sociolect._base.sparse import ScaledRows
from sociolect.solvers.dual_descent import fit_sparse_logistic
from sociolect.solvers.logistic import fit_logistic


def problems():
    random = np.random.default_rng(0)
    rows = normalize(random_array((150, 40), density=0.2, rng=random, format="csr"))
    noisy = rows @ random.normal(size=(40, 18)) + random.normal(0, 0.5, (150, 18))
    return rows, np.where(random.random(noisy.shape) < 0.2, np.nan, np.sign(noisy - 0.5))


@pytest.mark.parametrize("c", [0.01, 1, 100])
def test_logistic_regressions_are_liblinears_on_the_labelled_rows(c):
    rows, signs = problems()
    found = fit_sparse_logistic([ScaledRows.of(rows)], signs, c, seed=0, tolerance=1e-4)
    for weights, labels in zip(found.T, signs.T, strict=True):
        known = np.flatnonzero(~np.isnan(labels))
        exact = LogisticRegression(C=c, solver="liblinear", tol=1e-9).fit(
            rows[known], labels[known]
        )
        np.testing.assert_allclose(weights, np.append(exact.coef_, exact.intercept_), atol=2e-3)


@pytest.mark.parametrize("c", [30, 31, 1e6])
def test_the_least_loss_is_reached_however_weak_the_penalty(c):
    rows, signs = problems()
    rows = rows[:, :10]  # No weights separate the classes, which is hard on dual descent.
    for weights, labels in zip(fit_logistic(rows, signs, c).T, signs.T, strict=True):
        known = np.flatnonzero(~np.isnan(labels))
        design = np.column_stack([rows[known].toarray(), np.ones(len(known))]) * labels[known, None]

        def loss(at, design=design):
            return at @ at / (2 * c) + np.logaddexp(0, -design @ at).sum()

        assert loss(weights) == pytest.approx(minimize(loss, np.zeros(11)).fun, rel=1e-3)
