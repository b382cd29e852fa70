"""Answers that stay within what the training data allows, from a model that gives nobody away."""

import logging
import re

import numpy as np
import polars as pl
import pytest

import sociolect
from sociolect import Profiler
from sociolect.corpus.made_up import made_up_posts
from sociolect.profiler.dataset import Dataset
from sociolect.profiler.storage.container import read_state
from sociolect.profiler.storage.schema import VERSION
from sociolect.stats.combinations import RuledOut, likeliest_allowed

POSTS = made_up_posts(300, seed=0)
UNSEEN = made_up_posts(300, seed=1, prefix="new")
ONE_POST = UNSEEN.group_by("author").head(1)
NUMBER = pl.col("author").str.slice(-3).cast(int)
INCOME = (10 + 3 * pl.col("open") + (NUMBER * 7919 % 1009) / 600).exp().round(2)


def test_unfamiliar_text_is_drawn_towards_the_training_shares():
    rare = pl.when(NUMBER % 50 == 0).then(pl.lit("rare")).otherwise("gender")
    posts = POSTS.select("author", gender=rare, text=pl.col("text") + (rare == "rare").cast(str))
    foreign = ["Сегодня снова идёт дождь, true. " * 30, "我爱你" * 50]
    table = Profiler().fit(posts).predict(foreign)
    assert table["unfamiliar"].all()
    assert table["gender.rare"].is_between(0.02 / 1.5, 0.04).all()


@pytest.mark.parametrize(
    ("label", "lowest", "highest"),
    [
        (INCOME, 0, np.inf),
        (-INCOME, -np.inf, 0),
        ((5 + 10 * pl.col("open")).round().clip(1, 9), 1, 9),
    ],
)
def test_intervals_stay_on_the_labels_scale(label, lowest, highest):
    model = Profiler().fit(POSTS.filter(NUMBER <= 60).with_columns(y=label), targets="y")
    foreign = pl.DataFrame({"author": "x", "text": "我爱你" * 50})
    for table in map(model.predict, (UNSEEN, ONE_POST, foreign)):
        assert lowest <= table["y.low"].min() < table["y.high"].max() <= highest


def test_classes_that_never_go_together_are_not_given_together(tmp_path):
    is_bot = pl.col("variety") == "north"
    labelled = POSTS.with_columns(
        type=pl.when(is_bot).then(pl.lit("bot")).otherwise(pl.lit("human")),
        gender=pl.when(is_bot).then(pl.lit("bot")).otherwise("gender"),
    )
    Profiler().fit(labelled, targets=["type", "gender"]).save(tmp_path / "model")
    table = sociolect.load(tmp_path / "model").predict(ONE_POST)
    assert (table["type"] == "bot").equals(table["gender"] == "bot", check_names=False)
    likeliest = (
        table["gender.bot"] > table.select(pl.max_horizontal("gender.male", "gender.female"))[:, 0]
    )
    assert (likeliest != (table["type.bot"] > 0.5)).any()


def test_a_pair_that_is_merely_rare_is_not_ruled_out():
    posts = POSTS.filter(NUMBER <= 30).filter(
        (pl.col("gender") == "male") | (pl.col("variety") != "north")
    )
    assert Profiler().fit(posts).models["en"].ruled_out == []


@pytest.mark.parametrize("seed", range(3))
def test_the_choice_is_the_best_of_all_allowed_combinations(seed):
    rng, classes = np.random.default_rng(seed), dict.fromkeys("xyz", "abcd")
    probabilities = {name: rng.dirichlet(np.ones(4), 200) for name in classes}
    xy, yz = rng.random((2, 4, 4)) < 0.4
    rules = [
        RuledOut(*names, [("abcd"[i], "abcd"[j]) for i, j in np.argwhere(barred)])
        for names, barred in (("xy", xy), ("yz", yz))
    ]
    products = np.einsum("ni,nj,nk,ij,jk->nijk", *probabilities.values(), ~xy, ~yz)
    best = np.unravel_index(products.reshape(200, -1).argmax(axis=1), (4, 4, 4))
    assert np.array_equal(list(likeliest_allowed(probabilities, classes, rules).values()), best)


@pytest.mark.parametrize("method", ["stack", "ngram", "soa-lsa", "liwc"])
def test_a_model_file_holds_no_authors_label_or_estimate(method, tmp_path):
    def numbers(node):
        if isinstance(node, dict | list):
            for value in node.values() if isinstance(node, dict) else node:
                yield from numbers(value)
        elif isinstance(node, float | np.ndarray):
            yield np.ravel(node)

    posts = POSTS.filter(NUMBER <= 83).with_columns(income=INCOME)
    settings = {"selection": "none"} if method == "liwc" else None
    Profiler(method, settings).fit(posts, targets=["income", "gender"]).save(tmp_path / "model")
    stored = list(numbers(read_state(tmp_path / "model", VERSION)[0]))
    assert not np.isin(posts["income"].unique(), np.concatenate(stored).round(2)).any()
    assert not {83, 2 * 83, 3 * 83} & set(map(len, stored))


def test_an_answer_about_one_text_comes_with_the_accuracy_at_its_length(caplog):
    model = Profiler().fit(POSTS, targets="variety")
    posts = UNSEEN.group_by("author").head(3)
    right = (model.predict(posts["text"])["variety"] == posts["variety"]).mean()
    assert not caplog.records
    with caplog.at_level(logging.WARNING):
        model.predict(["Back to the orchard today, cheers."], evidence=True)
        model.predict(["today"], evidence=True)
    stated, too_short = caplog.messages
    assert " to 63 characters" in stated and "Cllr" in stated
    assert {len(digits) for digits in re.findall(r"\.(\d+)", stated)} == {3}  # as in the tables
    assert float(stated.split("accuracy ")[1].split()[0]) == pytest.approx(right, abs=0.08)
    assert right < model.scores.filter(measure="accuracy")["value"].item() - 0.3
    assert "not measured on texts as short as 5 characters" in too_short


@pytest.mark.parametrize("selection", [np.array([7, 2, 4]), np.arange(9) % 2 == 0])
def test_a_dataset_takes_authors_in_any_order_or_by_a_mask(selection):
    corpus = sociolect.read_corpus(POSTS.filter(NUMBER <= 9))
    whole = Dataset.of(corpus, np.arange(9), seed=0)
    part, authors = whole.take(selection), np.arange(9)[selection]
    assert list(part.texts) == [corpus.texts()[row] for row in authors]
    for place, author in enumerate(authors):
        assert np.array_equal(part.sizes[part.owners == place], whole.sizes[whole.owners == author])
