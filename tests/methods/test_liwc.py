import numpy as np
import polars as pl
import pytest

import sociolect
from sociolect._base.errors import SociolectError
from sociolect.corpus import Target
from sociolect.methods import method_class
from sociolect.methods.base import Authors, Context, Training

Liwc = method_class("liwc")
SELECTIONS = ["auto", "rfe", "information-gain", "odds-ratio", "forward-backward", "manual", "none"]


def writers(count=48, seed=0):
    """`side` shows in family words and `open` in money words; the rest is noise."""
    rng = np.random.default_rng(seed)
    side, level = np.arange(count) % 2, np.arange(count) // 2 % 3
    texts = []
    for kin, cash in zip(side, level, strict=True):
        words = ["sister"] * (1 + 8 * kin) + ["money"] * (1 + 8 * cash)
        words += rng.choice(["zorb", "the", "we", "never", "rain"], 100 - len(words)).tolist()
        texts.append(" ".join(rng.permutation(words)))
    return pl.DataFrame(
        {
            "author": [f"a{number:03}" for number in range(count)],
            "text": texts,
            "side": np.array(["a", "b"])[side],
            "open": level / 10,
        }
    )


def fitted(authors, targets, language="en", **settings):
    method = Liwc(Liwc.Settings(**settings), Context(language))
    rows = np.arange(len(targets[0].values))
    method.fit(method.extract(authors), Training(targets, authors.texts, rows, rows * 0, rows % 5))
    return method


def targets_of(table):
    side = Target("side", ("a", "b", "absent"), (table["side"] == "b").to_numpy() * 1.0)
    return [side, Target("open", (), table["open"].to_numpy())]


@pytest.mark.parametrize("classifier", ["svm", "lda"])
@pytest.mark.parametrize("selection", SELECTIONS)
def test_every_variant_learns_a_class_and_a_trait(selection, classifier):
    table, new = writers(), writers(seed=1)
    authors = Authors(table["text"].to_list())
    method = fitted(authors, targets_of(table), selection=selection, classifier=classifier)
    scores = method.score(method.extract(Authors(new["text"].to_list())))
    assert (scores["side"][..., 0].argmax(axis=1) == (new["side"] == "b").to_numpy()).mean() > 0.9
    assert np.isclose(scores["open"].ravel(), new["open"]).mean() > 0.8
    assert {"family", "social"} & set(method.details()["categories"]["side"])


def test_a_manual_list_is_used_as_given_and_explained():
    table = writers()
    authors, targets = Authors(table["text"].to_list()), targets_of(table)
    method = fitted(authors, targets, categories=("Money", "family"))
    assert method.details()["categories"]["side"] == ["money", "family"]
    _, side = method.indicators("side")
    _, trait = method.indicators("open")
    assert side[1, 1, 0] > 3 * abs(side[0, 1, 0]) and trait[0, 0, 0] > 3 * abs(trait[1, 0, 0])
    with pytest.raises(SociolectError, match="Did you mean 'family'"):
        fitted(authors, targets, categories=("famly",))
    with pytest.raises(SociolectError, match="Leave one of them out"):
        Liwc.Settings(categories=("family",), selection="rfe")


def test_targets_with_nothing_to_learn_get_constant_scores():
    targets = [
        Target("one", ("a", "b"), np.ones(12)),
        Target("none", ("a", "b"), np.full(12, np.nan)),
        Target("no number", (), np.full(12, np.nan)),
        Target("number", (), np.array([0.1] * 7 + [0.3] * 5)),
    ]
    method = fitted(Authors([""] * 12), targets)
    scores = method.score(method.extract(Authors(["we", ""])))
    assert scores["one"].argmax(axis=1).ravel().tolist() == [1, 1]
    assert scores["number"].ravel() == pytest.approx([0.1, 0.1])
    assert all(np.isfinite(one).all() for one in scores.values())


def test_another_language_needs_a_dictionary():
    with pytest.raises(SociolectError, match=r"'fr'.*dictionary="):
        fitted(Authors(["oui"]), [Target("open", (), np.zeros(1))], language="fr")


@pytest.mark.parametrize("classifier", ["svm", "lda"])
def test_a_saved_model_needs_no_dictionary_file(tmp_path, classifier):
    path = tmp_path / "mine.dicx"
    path.write_text("DicTerm,kin,cash\nsis*,X,\nmoney,,X\n")
    corpus = sociolect.read_corpus(writers(), targets=["side", "open"])
    settings = {"dictionary": path, "classifier": classifier}
    model = sociolect.Profiler("liwc", settings=settings, group="none").fit(corpus)
    expected = model.predict(corpus)
    model.save(tmp_path / "model.sociolect")
    path.unlink()
    assert sociolect.load(tmp_path / "model.sociolect").predict(corpus).equals(expected)
    assert expected["side"].to_list() == writers()["side"].to_list()


def test_a_table_of_rates_stands_in_for_text(tmp_path):
    table = writers()
    noise = np.random.default_rng(0).random(len(table))
    rates = table.drop("text").with_columns(
        WC=100,
        family=table["text"].str.count_matches("sister") + noise,
        Tone=pl.Series(noise).scatter(0, None),
    )
    corpus = sociolect.read_corpus(rates, targets=["side"], rates=True)
    sociolect.Profiler("liwc", group="none").fit(corpus).save(tmp_path / "model.sociolect")
    model = sociolect.load(tmp_path / "model.sociolect")
    reordered = sociolect.read_corpus(rates.select("Tone", "family", "WC", "author"), rates=True)
    assert model.predict(reordered)["side"].to_list() == table["side"].to_list()
    with pytest.raises(SociolectError, match=r"lacks columns.*: family"):
        model.predict(sociolect.read_corpus(rates.drop("family"), rates=True))
    with pytest.raises(SociolectError, match="rates=True"):
        model.predict(sociolect.read_corpus(table))
