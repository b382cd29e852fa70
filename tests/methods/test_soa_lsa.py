from math import log2

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK, Target
from sociolect.features import LatentSemantics, SecondOrderAttributes
from sociolect.methods.base import Authors, Context, Training
from sociolect.methods.soa_lsa import Settings, SoaLsa

VARIANTS = ["bow", "soa", "lsa", "lsa+soa"]


def writers(count, seed=0):
    """Texts in which class c favours the words 10c to 10c + 9."""
    random, classes = np.random.default_rng(seed), np.arange(count) % 3
    texts = []
    for one in classes:
        words = [*random.integers(150, size=60), *random.integers(10, size=15) + 10 * one]
        texts.append(" ".join(f"w{word}" for word in words))
    return texts, Target("kind", ("a", "b", "c"), classes.astype(float))


def fitted(texts, *targets, **settings):
    method, rows = SoaLsa(Settings(**settings), Context()), np.arange(len(texts))
    method.fit(
        method.extract(Authors(texts)), Training([*targets], texts, rows, rows * 0, rows % 3)
    )
    return method


def scores(method, texts, target="kind"):
    return method.score(method.extract(Authors(texts)))[target][..., 0]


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


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_match_a_plain_pipeline(variant):
    (texts, target), unseen = writers(30), writers(9, seed=1)[0]
    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform(texts)
    frequent = np.flatnonzero(counts.toarray().sum(axis=0) >= 12)
    blocks = {"bow": TfidfTransformer(), "soa": SecondOrderAttributes(), "lsa": LatentSemantics(8)}
    fusion = make_union(*(make_pipeline(blocks[name], Normalizer()) for name in variant.split("+")))
    plain = make_pipeline(fusion, LinearSVC(C=10, tol=1e-6, dual=False))
    plain.fit(counts[:, frequent], target.values)
    expected = plain.decision_function(vectorizer.transform(unseen)[:, frequent])
    method = fitted(texts, target, variant=variant, concepts=8, min_count=12)
    np.testing.assert_allclose(scores(method, unseen), expected, atol=0.01)


@pytest.mark.parametrize("variant", VARIANTS)
def test_attribution_adds_up_and_points_at_the_telling_words(variant):
    method = fitted(*writers(30), variant=variant)
    text = f"w21 w99 unseen{DOCUMENT_BREAK}w3 W21 w140"
    parts = method.attribute(text, "kind")
    total = parts.base + parts.amounts.sum(axis=0)
    np.testing.assert_allclose(total[:, 0], scores(method, [text])[0], atol=1e-4)
    best = parts.amounts[:, 2, 0].argmax()
    assert text[parts.starts[best] : parts.ends[best]].lower() == "w21"
    names, amounts = method.indicators("kind")
    assert names[amounts[:, 1, 0].argmax()] in {f"w{word}" for word in range(10, 20)}


def test_terms_are_the_papers():
    texts = [f"Don't well-known :) !{DOCUMENT_BREAK}" * 3 for _ in range(6)]
    method = fitted([*texts, "rare"], Target("kind", ("a", "b"), np.arange(7) % 2.0))
    assert set(method.indicators("kind").names) == {"don't", "well-known", ":)", "!"}


def test_a_trait_is_classified_among_the_values_seen():
    texts, kind = writers(30)
    method = fitted(texts, Target("open", (), np.array([-0.2, 0.1, 0.5])[kind.values.astype(int)]))
    np.testing.assert_allclose(
        scores(method, writers(3, seed=1)[0], "open")[:, 0], [-0.2, 0.1, 0.5]
    )


def test_a_number_with_many_values_is_cut_into_eleven_classes():
    texts, kind = writers(66)
    ages = 20 * kind.values + np.linspace(15, 20, 66)
    estimates = scores(fitted(texts, Target("age", (), ages)), texts, "age")[:, 0]
    assert len(set(estimates)) == 11
    assert abs(estimates - ages).mean() < 2


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("text", ["", "so so so so so"])
def test_nothing_to_learn_from(variant, text):
    unknown = np.full(4, np.nan)
    targets = [Target("kind", ("a", "b", "c"), np.array([0, 2, 2, np.nan]))]
    targets += [Target("none", ("a", "b"), unknown), Target("age", (), unknown)]
    method = fitted([text] * 4, *targets, variant=variant, subprofiles=2)
    for target in targets:
        assert np.isfinite(scores(method, ["so", ""], target.name)).all()
        assert np.isfinite(method.indicators(target.name).amounts).all()
    assert len(method.attribute("", "kind").starts) == 0
