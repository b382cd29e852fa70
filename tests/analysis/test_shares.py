import io

import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, nonsense, posts
from polars.testing import assert_frame_equal

import sociolect
from sociolect import SociolectError, shares
from sociolect.analysis.population import census as population
from sociolect.cli import main
from sociolect.corpus.made_up import made_up_posts
from sociolect.io import limits

CYRILLIC = list("абцдефгхийклмнопярстувшжыз")


def in_cyrillic(posts):
    text = pl.col("text").str.to_lowercase()
    return posts.with_columns(text.str.replace_many(list("abcdefghijklmnopqrstuvwxyz"), CYRILLIC))


def with_women(count, of, prefix="new"):
    """The posts of `of` authors, of whom `count` are women."""
    posts = made_up_posts(2 * of, seed=2, prefix=prefix)
    women, men = (posts.filter(gender=one)["author"].unique().sort() for one in ("female", "male"))
    return posts.filter(pl.col("author").is_in([*women[:count], *men[: of - count]]))


def labels_of(posts, count, *columns):
    return posts.select("author", *columns).unique().sort("author").sample(count, seed=0)


def row(table, label, **where):
    return table.filter(pl.col("class") == label, **where).row(0, named=True)


def assert_near(found, truth, width=0.2):
    """Coverage is tested on many samples elsewhere; one sample may miss its interval a little."""
    assert found["low"] <= found["share"] <= found["high"]
    assert abs(found["share"] - truth) < found["high"] - found["low"] < width


@pytest.fixture(scope="module")
def model():
    posts = made_up_posts(300, seed=1)
    noise = (pl.col("author").str.tail(3).cast(int) // 6 % 2).replace_strict(
        {0: "heads", 1: "tails"}
    )
    corpus = sociolect.read_corpus(
        posts.with_columns(coin=noise), targets=["gender", "open", "coin"]
    )
    return sociolect.Profiler(group="none").fit(corpus)


@pytest.fixture(scope="module")
def skewed():
    return with_women(40, of=400)


def test_a_skewed_population_is_estimated_better_than_by_counting(model, skewed, caplog):
    table = shares(model, skewed)
    assert table.columns == ["target", "class", "share", "low", "high"]
    assert table["class"].to_list() == ["female", "male", "heads", "tails"]
    assert table["share"].sum() == pytest.approx(1)
    assert_near(row(table, "female"), 0.1)
    counted = (model.predict(skewed)["gender"] == "female").mean()
    assert abs(row(table, "female")["share"] - 0.1) < abs(counted - 0.1) / 2
    assert "No mean for open" in caplog.text


def test_a_target_that_was_not_learned_cannot_be_told(model, skewed, caplog):
    assert list(row(shares(model, skewed), "heads").values()) == ["coin", "heads", None, None, None]
    assert "Cannot tell coin: the model did not beat its baseline" in caplog.text


def test_unfamiliar_text_cannot_be_told_until_there_are_labels(model, skewed, caplog):
    foreign = in_cyrillic(skewed)
    assert shares(model, foreign)["share"].is_null().all()
    assert "Cannot tell gender: the text is unlike the training data" in caplog.text
    table = shares(model, foreign.drop("gender"), labels=labels_of(skewed, 150, "gender"))
    assert_near(row(table, "female"), 0.1)


def test_labels_give_the_mean_of_a_number_and_new_classes(model, skewed):
    labels = labels_of(skewed, 100, "open", "gender")
    labels[0, "gender"] = "nonbinary"
    table = shares(model, skewed, labels=labels)
    mean = table.filter(target="open").row(0, named=True)
    assert mean["class"] is None
    assert_near(mean, labels_of(skewed, 400, "open")["open"].mean(), 0.1)
    assert_near(row(table, "nonbinary"), 0.01, 0.06)


def test_too_few_labels_are_not_used(model, skewed, caplog):
    table = shares(model, skewed, labels=labels_of(skewed, 5, "gender", "open"))
    assert row(table, "female") == row(shares(model, skewed), "female")
    assert table.filter(target="open")["share"].to_list() == [None]
    assert "The labels of gender are not used" in caplog.text


def test_authors_without_an_estimate_are_left_out_and_reported(model, skewed, caplog):
    others = [
        with_women(5, 5, "silent").with_columns(text=pl.lit("")),
        with_women(6, 6, "french").with_columns(lang=pl.lit("fr")),
        in_cyrillic(with_women(7, 7, "odd")),
    ]
    assert shares(model, pl.concat([skewed, *others])).equals(shares(model, skewed))
    assert (
        "5 because they have no text; 6 because it was not learned in their language" in caplog.text
    )
    assert shares(model, others[0])["share"].is_null().all()


def test_by_a_column_that_varies_within_an_author(model):
    posts = with_women(200, of=400)
    early = pl.int_range(pl.len()).over("author") % 2 == 0
    posts = posts.with_columns(month=pl.when(early).then(9).otherwise(10))
    gone = labels_of(posts.filter(gender="female"), 150)["author"].implode()
    table = shares(model, posts.filter(early | ~pl.col("author").is_in(gone)), by="month")
    assert table["month"].unique(maintain_order=True).to_list() == ["9", "10"]
    assert_near(row(table, "female", month="9"), 0.5, 0.35)
    assert_near(row(table, "female", month="10"), 0.2, 0.35)


def test_a_column_may_be_named_like_a_result(model, skewed):
    table = shares(model, skewed.rename({"variety": "class"}), by="class")
    assert table.columns[:3] == ["by.class", "target", "class"]


def test_languages_are_pooled_with_their_own_classes():
    def russian(posts):
        return in_cyrillic(posts).with_columns(
            lang=pl.lit("ru"), variety="far " + pl.col("variety")
        )

    training = pl.concat([made_up_posts(150, seed=1), russian(made_up_posts(150, 3, "ru"))])
    model = sociolect.Profiler(group="none").fit(training.drop("open"))
    table = shares(model, pl.concat([with_women(0, 300), russian(with_women(100, 100, "ru"))]))
    assert_near(row(table, "female"), 0.25)
    assert table.filter(pl.col("class").str.starts_with("far"))["share"].sum() == pytest.approx(
        0.25, abs=0.01
    )
    assert table.filter(target="variety")["share"].sum() == pytest.approx(1)


def test_batches_give_the_same_answer_even_when_only_some_authors_are_kept(
    model, skewed, monkeypatch
):
    corpus, labels = sociolect.read_corpus(skewed), labels_of(skewed, 50, "open")
    exact = row(shares(model, corpus), "female")
    monkeypatch.setattr(population, "MOST_KEPT", 100)
    whole = shares(model, corpus, labels=labels)
    batches = (corpus.take(np.arange(start, 400, 3)) for start in range(3))
    columns = ["share", "low", "high"]
    found = shares(model, batches, labels=labels)[columns].to_numpy()
    np.testing.assert_allclose(found, whole[columns].to_numpy(), atol=1e-6)
    assert_near(row(whole, "female"), 0.1, 0.3)
    assert row(whole, "female") != exact


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "year"}, "year"),
        ({"labels": pl.DataFrame({"author": ["new-001"], "sex": ["f"]})}, "no column for any"),
        ({"labels": pl.DataFrame({"author": ["nobody"], "gender": ["f"]})}, "ids alike"),
        ({"labels": pl.DataFrame({"author": ["new-001"], "gender": ["1"]})}, "maps="),
    ],
)
def test_mistakes_are_explained(model, skewed, arguments, message):
    with pytest.raises(SociolectError, match=message):
        shares(model, skewed, **arguments)


def test_a_list_of_sources_is_not_taken_for_batches(model, skewed):
    assert_frame_equal(shares(model, [skewed[:900], skewed[900:]]), shares(model, skewed))
    with pytest.raises(SociolectError, match="join several with read_corpus"):
        shares(model, iter([skewed, skewed]))


def test_a_file_larger_than_a_batch(model, skewed, tmp_path, monkeypatch):
    skewed.write_csv(tmp_path / "posts.csv")
    arguments = {"by": "variety", "labels": labels_of(skewed, 120, "open")}
    expected = shares(model, skewed, **arguments)
    monkeypatch.setattr(limits, "BATCH_SIZE", 200_000)
    assert_frame_equal(shares(model, tmp_path / "posts.csv", **arguments), expected, abs_tol=1e-6)


def test_the_command(model, skewed, tmp_path, capsys):
    model.save(tmp_path / "model")
    skewed.select("text", "variety", user="author").write_csv(tmp_path / "posts.csv")
    labels = labels_of(skewed, 120, "gender")
    labels.rename({"author": "user"}).write_csv(tmp_path / "labels.csv")
    files = [str(tmp_path / name) for name in ("model", "posts.csv", "labels.csv")]
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "shares",
                *files[:2],
                "--by",
                "variety",
                "--author-column",
                "user",
                "--labels",
                files[2],
            ]
        )
    output = capsys.readouterr()
    expected = shares(model, skewed, by="variety", labels=labels)
    assert pl.read_csv(io.StringIO(output.out)).equals(expected)
    assert "Where variety is islands, north, south: Cannot tell coin" in output.err


def test_a_change_of_topic_that_would_reverse_the_shares_cannot_be_told(model, skewed, caplog):
    def with_topic(step):
        """Every so many posts, everyone now writes about what only the women did."""
        is_changed = pl.int_range(pl.len()) % step == 0
        changed = pl.col("text").str.replace("the orchard|a windmill|the marsh", "the glacier")
        return skewed.with_columns(text=pl.when(is_changed).then(changed).otherwise("text"))

    assert row(shares(model, with_topic(1)), "female")["share"] is None
    assert "Cannot tell gender: these authors use words otherwise" in caplog.text
    slight, steady = (row(shares(model, one), "female") for one in (with_topic(4), skewed))
    assert slight["low"] < 0.1 < slight["high"]
    assert slight["high"] - slight["low"] > 1.5 * (steady["high"] - steady["low"])
    assert "The intervals of gender are widened" in caplog.text
    later = with_topic(1).with_columns(pl.col("author") + " later", year=pl.lit("later"))
    table = shares(model, pl.concat([skewed.with_columns(year=pl.lit("now")), later]), by="year")
    assert row(table, "female", year="now") == steady | {"year": "now"}
    assert row(table, "female", year="later")["share"] is None
    assert "Where year is later: Cannot tell gender" in caplog.text


def test_an_answer_without_labels_states_its_assumption(model, skewed, caplog):
    shares(model, skewed)
    assert "assume that each class writes as it did in the training data" in caplog.text
    assert "widened" not in caplog.text


def test_texts_shorter_than_the_calibrated_ones_cannot_be_told(model, skewed, caplog):
    words = skewed.group_by("author").head(1).with_columns(pl.col("text").str.extract(r", (\w+)"))
    assert shares(model, words)["share"].is_null().all()
    assert "shorter than those on which the model was calibrated" in caplog.text


@pytest.mark.parametrize(("reused", "is_noticed"), [(0, False), (50, True), (100, True)])
def test_labels_that_trained_the_model_are_used_without_it(reused, is_noticed, caplog):
    rng = np.random.default_rng(0)
    documents = [posts(rng, 8, habits=nonsense(rng, 3)) for _ in range(700)]
    gender = rng.choice(["female", "male"], 700)
    corpus = corpus_of(documents, [{"gender": one} for one in gender])
    everyone, labelled = corpus.take(np.arange(600)), corpus.take(np.arange(100))
    trained = corpus.take(np.r_[:reused, 600 : 700 - reused])
    table = shares(sociolect.Profiler().fit(trained), everyone, labels=labelled)
    found = row(table, "female")
    assert ("as if it had been trained on some of them" in caplog.text) == is_noticed
    # The text says nothing, so no honest interval is narrower than that of the labels alone.
    assert found["high"] - found["low"] > 0.95 * 2 * 1.96 * np.sqrt(0.25 * (1 / 100 - 1 / 600))


def test_real_drift_cannot_be_told_and_the_same_wave_can(data):
    posts = pl.read_csv(data / "studies/worry.csv", schema_overrides={"author": pl.String})
    is_trained = pl.col("author").rank("dense") % 2 == 0
    model = sociolect.Profiler().fit(posts.filter(is_trained), targets="gender")
    others = row(shares(model, posts.filter(~is_trained)), "female")
    assert_near(others, 0.65, 0.3)
    assert shares(model, data / "studies/worry-later.csv")["share"].is_null().all()
