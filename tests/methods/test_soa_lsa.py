import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC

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
    for weights, score in zip(np.eye(3), scores(method, [text])[0], strict=True):
        parts = method.attribute(text, "kind", weights[:, None])
        assert parts.base + parts.amounts.sum() == pytest.approx(score, abs=1e-4)
    best = parts.amounts.argmax()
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
    assert len(method.attribute("", "kind", np.ones((3, 1))).starts) == 0
