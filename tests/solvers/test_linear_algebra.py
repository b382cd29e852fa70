import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from sociolect._base.sparse import SparseRows
from sociolect.solvers.projection import project
from sociolect.solvers.spectrum import whitening
from sociolect.solvers.svd import principal_axes


@pytest.mark.parametrize("width", [0, 1, 16, 17, 100])
def test_projection_is_the_product(width):
    random = np.random.default_rng(0)
    rows = random_array((30, 50), density=0.04, rng=random, format="csr", dtype=np.float32)
    table = random.normal(size=(width, 50)).T
    np.testing.assert_allclose(project(SparseRows.of(rows), table), rows @ table, atol=1e-6)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_whitening_drops_what_only_rounding_made(kind):
    random = np.random.default_rng(0)
    columns = (random.normal(size=(40, 3)) @ random.normal(size=(3, 7))).astype(kind)
    white = columns @ whitening(columns.T @ columns)
    np.testing.assert_allclose(white.T @ white, np.eye(3), atol=1e-5)
    constant = np.full((40, 2), 0.1, kind) - kind(0.1 + 1e-8)
    assert whitening(constant.T @ constant).shape == (2, 0)


@pytest.mark.parametrize("rank", [0, 1, 4])
def test_many_copies_of_a_few_rows_have_a_few_axes(rank):
    rows = np.eye(5, 30, dtype=np.float32)[np.arange(600) % 5] * (np.arange(30) < rank)
    axes = principal_axes(csr_array(rows), 10, seed=0)
    assert axes.shape == (30, rank)
    np.testing.assert_allclose(rows @ axes @ axes.T, rows, atol=1e-4)
