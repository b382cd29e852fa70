import sys

import numpy as np
import pytest
import stopwordsiso
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

from sociolect._base.errors import SociolectError
from sociolect.corpus import Target
from sociolect.features import NgramVectorizer
from sociolect.methods.base import Authors, Context, Method, Training
from sociolect.methods.ensemble.counts import LayeredCounts
from sociolect.methods.ensemble.method import Ensemble, Settings
from sociolect.methods.settings import candidates
from sociolect.text.ngrams.counting import Analyzer
from sociolect.text.stop_words import blank_out, stop_words_of
from sociolect.text.tagging import load_tagger

LEXICAL = ("words", "characters")
TELLING = [["kitten", "purring"], ["engines", "roared"], ["violin", "softly"]]
COMMON = ["the", "of", "and", "with", "river", "table", "window", "garden", "bread", "cloud"]
COMMON += ["paper", "stone", "yellow", "jumps"]


def writers(count, classes=3, seed=0):
    random, values = np.random.default_rng(seed), np.arange(count) % classes
    texts = [" ".join(random.choice(COMMON + TELLING[value] * 2, 30)) for value in values]
    return texts, Target("kind", ("a", "b", "c")[:classes], values.astype(float))


def training(texts, *targets, genres=None):
    rows = np.arange(len(texts))
    return Training([*targets], texts, rows, rows * 0 if genres is None else genres, rows // 3 % 3)


def fitted(texts, *targets, genres=None, language="en", **settings):
    method = Ensemble(Settings(**settings), Context(language))
    method.fit(method.extract(Authors(texts)), training(texts, *targets, genres=genres))
    return method


def scores(method, texts, target="kind"):
    return method.score(method.extract(Authors(texts)))[target][..., 0]


def restored(method, state):
    copy = method.blank()
    copy.restore(state)
    return copy


def plain_vote(texts, values, unseen, keep):
    """Level one of the paper, in scikit-learn."""
    stop_words = stopwordsiso.stopwords("en")

    def content(text):
        return " ".join(" " if word in stop_words else word for word in text.split())

    def tags(text):
        return load_tagger("textblob").tag(text).tags

    views = [
        [TfidfVectorizer(preprocessor=content, ngram_range=(1, 3), min_df=2)],
        [
            TfidfVectorizer(preprocessor=content, analyzer="char", ngram_range=(3, 7), min_df=2),
            SelectKBest(chi2, k=keep),
        ],
        [TfidfVectorizer(preprocessor=tags, token_pattern=r"\S+", ngram_range=(1, 3), min_df=2)],
    ]
    votes = []
    for steps in views:
        model = make_pipeline(*steps, OneVsRestClassifier(LogisticRegression(solver="liblinear")))
        votes.append(model.fit(texts, values).predict_proba(unseen))
    return np.mean(votes, axis=0)


@pytest.mark.parametrize("classes", [2, 3])
def test_both_votes_match_scikit_learn(classes):
    (texts, target), unseen = writers(48, classes), writers(6, classes, seed=1)[0]
    genres = np.repeat([4, 7], [30, 18])
    parts = slice(30), slice(30, None)
    expected = np.mean([plain_vote(texts[p], target.values[p], unseen, 80) for p in parts], axis=0)
    method = fitted(texts, target, genres=genres, keep=80)
    np.testing.assert_allclose(np.exp(scores(method, unseen)), expected, atol=2e-4)
    pooled = fitted(texts, target, genres=genres, keep=80, by_genre=False)
    expected = plain_vote(texts, target.values, unseen, 80)
    np.testing.assert_allclose(np.exp(scores(pooled, unseen)), expected, atol=2e-4)


@pytest.mark.parametrize("label", [np.nan, 1.0])
def test_a_genre_whose_labels_are_missing_or_all_alike_has_no_vote(label):
    texts, target = writers(36)
    target.values[24:] = label
    both = fitted(texts, target, genres=np.repeat([0, 1], [24, 12]), views=LEXICAL)
    alone = fitted(texts[:24], target.take(slice(24)), views=LEXICAL)
    np.testing.assert_allclose(scores(both, texts), scores(alone, texts), atol=1e-4)


def test_validated_weights_mute_a_genre_of_noise():
    texts, target = writers(90)
    np.random.default_rng(0).shuffle(target.values[45:])
    method = fitted(texts, target, genres=np.repeat([0, 1], 45), weights="validated")
    good, noisy = (sum(genre.values()) for genre in method.details()["votes"]["kind"])
    assert good > 0.7 and good + noisy == pytest.approx(1, abs=1e-3)


def test_sharing_columns_among_folds_leaks_nothing():
    texts, target = writers(27)
    method = Ensemble(Settings(views=LEXICAL, keep=80), Context("en"))
    features = method.extract(Authors([*texts, texts[4][:40]]))
    arguments = features, np.append(np.arange(27), 4), training(texts, target)
    apart = Method.fit_and_hold_out(method.blank(), *arguments)["kind"]
    np.testing.assert_allclose(method.fit_and_hold_out(*arguments)["kind"], apart, atol=1e-5)


def test_a_number_is_estimated_and_split_exactly_over_the_text():
    texts, kind = writers(36)
    method = fitted(texts, Target("age", (), 20 + 10 * kind.values), genres=np.arange(36) // 18)
    assert np.corrcoef(scores(method, writers(36, seed=1)[0], "age")[:, 0], kind.values)[0, 1] > 0.9
    text = "The violin of the river doesn't play softly."
    parts = method.attribute(text, "age", np.full((1, 1), 0.5))
    total = parts.base + parts.amounts.sum()
    assert total == pytest.approx(scores(method, [text], "age").item() / 2, abs=1e-4)
    stretches = {text[start:end] for start, end in zip(parts.starts, parts.ends, strict=True)}
    assert {"violin", "violin of the river", "oftl", "The violin"} <= stretches


def test_indicators_name_every_view():
    names, amounts = fitted(*writers(30)).indicators("kind")
    assert {"kitten", "‹kit›", "<VBG>"} <= {
        n for n, a in zip(names, amounts, strict=True) if a[0] > 0
    }
    assert "the" not in names


def test_stop_words_become_blanks():
    texts = ["The cat DON’T sit on #the mat", "", "😀 of the"]
    expected = ["    cat       sit    #the mat", "", "😀       "]
    assert blank_out(texts, stop_words_of("en")) == expected
    assert blank_out(["你的我们书"], ["的", "我"]) == ["你  们书"]


@pytest.mark.parametrize("options", [{"language": None}, {"remove_stop_words": False}])
def test_stop_words_can_stay(options):
    assert "the" in fitted(*writers(9), views=("words",), min_df=6, **options).indicators("kind")[0]


@pytest.mark.parametrize("weights", ["uniform", "validated"])
@pytest.mark.parametrize("text", ["", "kitten"])
def test_nothing_to_learn_from(weights, text):
    unknown = np.full(4, np.nan)
    targets = [Target("kind", ("a", "b", "c"), np.array([0, 2, 2, np.nan]))]
    targets += [Target("none", ("a", "b"), unknown), Target("age", (), unknown)]
    method = fitted([text] * 4, *targets, genres=np.array([0, 0, 0, 1]), weights=weights)
    method = restored(method, method.state())
    for target in targets:
        assert np.isfinite(scores(method, ["so", ""], target.name)).all()
    assert scores(method, [""])[0].argsort().tolist() == [1, 0, 2]
    assert len(method.attribute("", "age", np.ones((1, 1))).starts) == 0


@pytest.mark.parametrize(
    ("language", "remedy"),
    [
        (None, "lang='en'"),
        ("fi", "python -m spacy download fi_core_news_sm"),
        ("ar", "'tagger': 'NAME'"),
    ],
)
def test_tags_are_never_dropped_in_silence(language, remedy):
    with pytest.raises(SociolectError, match=f"(?s){remedy}.*'views': 'words,characters'"):
        fitted(*writers(6), language=language)


def test_the_model_records_its_tagger(caplog):
    texts, target = writers(9)
    method = fitted(texts, target, language=None, tagger="textblob")
    state = method.state()
    assert method.details()["tagger"].startswith("textblob ")
    state["reader"]["tagger"]["version"] = "0.1"
    np.testing.assert_allclose(scores(restored(method, state), texts), scores(method, texts))
    assert "textblob 0.1" in caplog.text


@pytest.mark.parametrize("name", ["zz_plain_module", "PATH"])
def test_a_model_cannot_name_any_module_or_path_as_its_tagger(name, tmp_path, monkeypatch):
    (tmp_path / "zz_plain_module.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    method = fitted(*writers(9))
    state = method.state()
    state["reader"]["tagger"]["name"] = name.replace("PATH", str(tmp_path))
    model = restored(method, state)
    assert model.indicators("kind").names
    with pytest.raises(SociolectError, match="installed"):
        scores(model, ["kitten"])
    assert "zz_plain_module" not in sys.modules


def test_the_layers_add_up_to_the_counts():
    texts = ["a" * 70_000, "", "aaaa banana", "banana bandana"]
    counts = LayeredCounts.learn(texts, Analyzer("char", 3, 5), min_df=2)
    plain = NgramVectorizer("char", (3, 5), min_df=2)
    expected = plain.fit_transform(texts).toarray()
    found = sum(layer.matrix().toarray() for layer in counts.layers)
    np.testing.assert_array_equal(found[:, counts.vocabulary.columns(plain.keys_)], expected)
    assert found.shape == expected.shape
    assert found.max() == 69_998


def test_targets_that_share_passes_do_not_change_each_other():
    texts, kind = writers(36)
    other = Target("other", ("x", "y"), np.where(np.arange(36) < 20, np.arange(36) % 2, np.nan))
    both = fitted(texts, other, Target("age", (), kind.values), kind, views=LEXICAL)
    for target in kind, other:
        alone = scores(fitted(texts, target, views=LEXICAL), texts, target.name)
        np.testing.assert_allclose(scores(both, texts, target.name), alone, atol=1e-3)


def test_no_views_at_all_are_refused():
    with pytest.raises(SociolectError, match=r"views cannot be .* one value or more"):
        candidates(Settings, {"views": []})
