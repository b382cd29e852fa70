from math import log2

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.estimator_checks import check_estimator

from sociolect._base.errors import SociolectError
from sociolect.features import LatentSemantics, SecondOrderAttributes


def test_soa_follows_the_formulas():
    counts, classes = [[2, 1, 1], [1, 0, 1], [0, 3, 1]], ["f", "f", "m"]
    f = np.array([log2(1 + 2 / 4) + log2(1 + 1 / 2), log2(1 + 1 / 4), log2(1.25) + log2(1.5)])
    m = np.array([0, log2(1 + 3 / 4), log2(1 + 1 / 4)])
    f, m = f / f.sum(), m / m.sum()
    terms = np.column_stack([f / (f + m), m / (f + m)])
    soa = SecondOrderAttributes().fit(counts, classes)
    np.testing.assert_allclose(soa.term_weights_, terms)
    np.testing.assert_allclose(
        soa.transform(csr_array([[1, 0, 3], [0, 0, 0]])), [terms[0] / 4 + terms[2] * 3 / 4, [0, 0]]
    )


def test_subprofiles_split_only_a_class_with_two_kinds_of_author():
    rates = np.repeat([[40, 5, 5, 20], [5, 5, 40, 20], [5, 20, 40, 5]], 40, axis=0)
    counts = np.random.default_rng(0).poisson(rates * 10)
    soa = SecondOrderAttributes(subprofiles=3, random_state=0).fit(counts, [0] * 80 + [1] * 40)
    assert soa.profile_classes_.tolist() == [0, 0, 1]
    by_kind = SecondOrderAttributes().fit(counts, np.repeat([0, 1, 2], 40))
    np.testing.assert_allclose(np.sort(soa.term_weights_), np.sort(by_kind.term_weights_))


@pytest.mark.parametrize("authors", [40, 600])
def test_lsa_finds_the_singular_vectors(authors):
    random = np.random.default_rng(0)
    rates = random.dirichlet([0.2] * 6, authors) @ random.dirichlet([0.2] * 200, 6)
    counts = csr_array(random.poisson(300 * rates))
    rows = TfidfTransformer().fit_transform(counts).toarray()
    expected = rows @ np.linalg.svd(rows, full_matrices=False).Vh[:5].T
    found = LatentSemantics(5, random_state=0).fit_transform(counts)
    np.testing.assert_allclose(abs(found), abs(expected), atol=1e-4)


def test_lsa_gives_no_more_concepts_than_there_are():
    lsa = LatentSemantics().fit([[1, 0, 2, 0], [2, 0, 4, 0], [0, 1, 0, 1]])
    assert lsa.get_feature_names_out().tolist() == ["latentsemantics0", "latentsemantics1"]


@pytest.mark.parametrize("kind", [SecondOrderAttributes, LatentSemantics])
def test_transformers_keep_to_scikit_learn(kind):
    results = check_estimator(kind(), on_skip=None, on_fail=None)
    assert [one["check_name"] for one in results if one["status"] == "failed"] == []
    with pytest.raises(SociolectError, match="1 or more"):
        kind(0).fit([[1]], [0])
