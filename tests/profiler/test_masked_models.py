import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sociolect
from sociolect import SociolectError
from sociolect.corpus.made_up import made_up_posts
from sociolect.text.masking import TopicMask

TOPICS = {
    "north": "in Dublin #Dublin @rte www.rte.ie 🇮🇪 1916",
    "south": "in Boston #Boston @cbs www.cbs.us 🇺🇸 1776",
}
NOTE = "Back to the orchard today, cheers. Never tried a windmill "


@pytest.fixture(scope="module")
def posts():
    """Only four of the authors have each topic, so that none of its words is common."""
    table = made_up_posts(42, seed=0).filter(pl.col("variety") != "islands")
    topic = pl.col("variety").replace(TOPICS)
    has_topic = pl.col("author") <= "made-up-012"
    text = pl.when(has_topic).then(pl.col("text") + " " + topic).otherwise("text")
    return table.select("author", "lang", "variety", text.alias("text"))


def answers(model):
    """To notes that differ in their topic alone."""
    table = model.predict([NOTE + topic for topic in TOPICS.values()], lang="en")
    return table["variety.north"].to_list()


@pytest.mark.parametrize("method", ["stack", "ngram", "soa-lsa", "liwc"])
def test_no_topic_moves_a_masked_model(posts, method, tmp_path):
    path = tmp_path / "style.sociolect"
    model = sociolect.train(posts, path, method=method, mask_topics=True, targets="variety")
    north, south = answers(model)
    assert north == pytest.approx(south, rel=1e-5)
    for copy in sociolect.load(path), pickle.loads(pickle.dumps(model)):
        assert copy.mask_topics and answers(copy) == pytest.approx([north, south], rel=1e-5)
    assert b"dublin" not in path.read_bytes().lower()


def test_sources_get_masked_text_and_a_masked_source_masks_its_own(posts, tmp_path):
    renamed = posts.with_columns(pl.col("text").str.reverse())
    lexicon, source = tmp_path / "places.csv", tmp_path / "style.sociolect"
    lexicon.write_text("term,weight\ndublin,9\nboston,-9\n")
    plain = sociolect.train(posts, use=lexicon, targets="variety")
    assert answers(plain)[0] > answers(plain)[1] + 0.01
    north, south = answers(sociolect.train(posts, use=lexicon, mask_topics=True, targets="variety"))
    assert north == pytest.approx(south, rel=1e-5)
    sociolect.train(posts, source, mask_topics=True, targets="variety")
    (opened,) = sociolect.train(renamed, use=source, targets="variety").fitted.context.sources
    north, south = opened.columns([NOTE + "in colour", NOTE + "in colors"])
    assert north[0] > south[0]
    north, south = opened.columns([NOTE + "in Colourful", NOTE + "in Colorless"])
    assert north == pytest.approx(south, rel=1e-5)


def test_only_training_authors_choose_the_words(monkeypatch):
    posts = made_up_posts(120, seed=0).filter(pl.col("variety") != "islands")
    learn, seen = TopicMask.learn, []
    monkeypatch.setattr(TopicMask, "learn", lambda texts: seen.append(texts) or learn(texts))
    result = sociolect.evaluate(posts, folds=2, mask_topics=True, group="none", targets="variety")
    assert [len(texts) for texts in seen] == [40, 40] and not set(seen[0]) & set(seen[1])
    assert result.to_dict()["mask_topics"] and "with topics masked" in repr(result)
    assert result.to_dict()["scores"][0]["value"] > 0.8


def test_another_language_is_still_unfamiliar(posts):
    model = sociolect.Profiler(mask_topics=True).fit(posts, targets="variety")
    foreign = ["Сегодня утром я опять ходил в сад, и шёл дождь. ", "Hoy fui otra vez al huerto. "]
    table = model.predict([*(text * 9 for text in foreign), NOTE], lang="en")
    assert table["unfamiliar"].to_list() == [True, True, False]


def test_the_estimators_mask(posts):
    authors = posts.group_by("author", "variety", maintain_order=True).agg("text")
    model = sociolect.ProfilerClassifier(mask_topics=True)
    model.fit(authors["text"].to_list(), authors["variety"].to_list())
    np.testing.assert_allclose(*model.predict_proba([NOTE + t for t in TOPICS.values()]), 1e-5)


def test_rates_have_no_words_to_mask():
    rates = pl.DataFrame({"author": range(20), "gender": ["f", "m"] * 10, "posemo": range(20)})
    with pytest.raises(SociolectError, match="no words to mask"):
        sociolect.train(rates, method="liwc", rates=True, mask_topics=True)


def test_a_stored_masked_model_still_gives_its_answers():
    folder = Path(__file__).parents[1] / "models" / "format-2"
    model = sociolect.load(folder / "masked" / "ngram.sociolect")
    answers = model.predict(folder / "made-up-posts.csv", evidence=True)
    expected = pl.read_csv(folder / "masked" / "ngram.csv", schema=answers.schema)
    assert_frame_equal(answers, expected, abs_tol=1e-4)
