"""Arguments as people really give them: with `~`, in the wrong order, or of another type."""

import inspect
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sociolect
from sociolect import Profiler, SociolectError
from sociolect.corpus.made_up import made_up_posts

POSTS = made_up_posts(40, seed=0).select("author", "lang", "text", "gender")
MODEL, CORPUS = "~/m.sociolect", "~/in/posts.csv"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    (home / "in").mkdir(parents=True)
    POSTS.write_csv(home / "in" / "posts.csv")
    shutil.copy(Path(__file__).parents[1] / "models/format-1/ngram.sociolect", home / "m.sociolect")
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(home))
    monkeypatch.chdir(tmp_path)
    return home


def test_every_output_can_be_in_the_home_folder(home):
    sociolect.load(MODEL).save("~/copy.sociolect")
    sociolect.predict(MODEL, CORPUS, "~/out.parquet", pan="~/answers")
    sociolect.explain(MODEL, report="~/page.html")
    sociolect.sample(CORPUS, 5, "~/sheet.csv")
    written = {"copy.sociolect", "out.parquet", "answers", "page.html", "sheet.csv"}
    assert {path.name for path in home.iterdir()} == written | {"in", "m.sociolect"}
    assert list(Path().iterdir()) == [Path("home")]


def test_no_input_in_the_home_folder_is_replaced(home):
    whole = home / "in" / "posts.csv"
    for corpus, output in (CORPUS, CORPUS), (whole, CORPUS), (CORPUS, whole), ("~/in", CORPUS):
        with pytest.raises(SociolectError, match=r"also an input|part of the input"):
            sociolect.predict(MODEL, corpus, output)
    for corpus in home / "in", [home / "in"]:
        with pytest.raises(SociolectError, match="part of the input"):
            sociolect.predict(MODEL, corpus, pan="~/in/answers")
    with pytest.raises(SociolectError, match="may hold labels"):
        sociolect.sample(POSTS, 5, CORPUS)
    with pytest.raises(SociolectError, match="names a file"):
        sociolect.predict(MODEL, [CORPUS])


def test_a_name_may_start_with_a_tilde():
    sociolect.write_table(POSTS, "~draft.csv")
    assert len(sociolect.read_corpus("~draft.csv")) == 40
    with pytest.raises(SociolectError, match=r"no model file ~draft.sociolect"):
        sociolect.load("~draft.sociolect")


def test_a_model_in_the_place_of_the_corpus_is_recognised():
    for function in sociolect.predict, sociolect.explain, sociolect.shares:
        with pytest.raises(SociolectError, match=r"m.sociolect is a model, not a corpus"):
            function(CORPUS, MODEL)
    with pytest.raises(SociolectError, match=r"is a model, not a corpus.*predictions to score"):
        sociolect.evaluate(MODEL, CORPUS)
    with pytest.raises(SociolectError, match="is not a sociolect model"):
        sociolect.predict(CORPUS, CORPUS)


def test_labels_need_their_authors_and_a_name():
    genders = dict(POSTS["author", "gender"].rows())
    series = pd.Series(genders, name="gender")
    corpus = sociolect.read_corpus(POSTS.drop("gender"), labels=series.rename_axis("author"))
    assert corpus.column("gender") == sociolect.read_corpus(POSTS).column("gender")
    for labels in genders, series, POSTS["gender"], list(genders.values()):
        with pytest.raises(SociolectError, match=r"labels= is a .*DataFrame\({'author'"):
            sociolect.train(POSTS.drop("gender"), labels=labels)


def test_a_list_in_the_place_of_one_name_is_refused():
    for name in "group", "by", "lang", "encoding":
        with pytest.raises(SociolectError, match=f"{name}= takes one name, not a list"):
            sociolect.evaluate(POSTS, **{name: ["lang"]})
    with pytest.raises(SociolectError, match="group= takes one name, not a Series"):
        Profiler(group=POSTS["lang"]).fit(POSTS)


@pytest.mark.parametrize("function", [sociolect.read_corpus, sociolect.read_batches])
def test_internal_keywords_are_not_shown(function):
    with pytest.raises(SociolectError, match=r"The arguments are.*labelled_only") as refusal:
        function(POSTS, colour="red")
    for name in "scoring", "auditing", "alongside":
        assert name not in f"{inspect.signature(function)} {refusal.value}"


@pytest.mark.parametrize("entries", ["%\n1\tfood\n%\n{}\t1\n", "term,weight\n{},1\n"])
def test_no_option_is_advised_for_the_encoding_of_a_word_list(entries, caplog):
    Path("words").write_bytes(entries.format("très fatigués déjà").encode("cp1252"))
    sociolect.category_rates(POSTS, "words")
    assert "a guess that saving it as UTF-8 avoids" in caplog.text
    assert "encoding=" not in caplog.text
