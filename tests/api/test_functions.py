"""Whatever a command does, one call does."""

import ast
import inspect
import re
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.main import get_command

import sociolect
from sociolect import Profiler, SociolectError
from sociolect.cli import app
from sociolect.corpus.made_up import made_up_posts

POSTS = made_up_posts(60, seed=0)
NEW = made_up_posts(12, seed=1, prefix="new")
SURVEY = POSTS.select(user="author", body="text", party="variety")
OWN_NAMES = {"author_column": "user", "text_column": "body"}
COMMANDS = get_command(app).commands


@pytest.fixture(scope="module")
def model():
    return Profiler().fit(SURVEY, targets="party", **OWN_NAMES)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_a_function_with_its_options(name):
    function = getattr(sociolect, {"features": "category_rates"}.get(name, name))
    own = {"source": "corpus", "sources": "corpus"} | ({"test": "other"} if name == "check" else {})
    flags = {own.get(one.name, one.name) for one in COMMANDS[name].params}
    arguments = set(inspect.signature(function).parameters)
    # How to print, and the size of the process's thread pools, are the command's business.
    assert flags - {"as_json", "details", "jobs"} == arguments


def test_only_the_command_spells_out_a_flag():
    package = Path(sociolect.__file__).parent
    for path in set(package.rglob("*.py")) - {
        *package.glob("cli/*.py"),
        package / "_base/wording.py",
    }:
        tree = ast.parse(path.read_text())
        docstrings = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and id(node) not in docstrings:
                assert not re.search(r"(?<![\w!-])--[a-z]{2}", str(node.value)), path
        for node in tree.body:  # A constant would keep the wording of whoever imported it first.
            assert not (isinstance(node, ast.Assign) and "option(" in ast.unparse(node)), path


def test_one_message_names_the_argument_or_the_flag(tmp_path, run):
    SURVEY.rename({"user": "author", "body": "text"}).write_csv(tmp_path / "survey.csv")
    printed = run("train", tmp_path / "survey.csv", "-o", tmp_path / "model", code=2).err
    with pytest.raises(SociolectError, match="targets= among its columns: party") as error:
        Profiler().fit(tmp_path / "survey.csv")
    assert str(error.value).replace("targets=", "--target") in printed


def test_a_corpus_that_is_read_already_can_change_its_targets():
    corpus = sociolect.read_corpus(POSTS)
    assert list(Profiler().fit(corpus, targets=["open"]).targets) == ["open"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.predict(NEW, targets="gender"), "targets= does not apply to predict"),
        (lambda m: m.predict(NEW, maps="a:b=c"), "maps= does not apply to predict"),
        (lambda m: m.predict(["a text"], text_column="body"), "text_column= does not apply"),
        (lambda m: m.predict(sociolect.read_corpus(NEW), lang="en"), "lang= does not apply"),
        (lambda m: Profiler().fit(POSTS, target="gender"), "target= does not apply.*targets"),
        (lambda m: Profiler(device="cuda").fit(POSTS), "device='cuda' does not apply"),
        (lambda m: sociolect.predict(m, NEW, device="cuda"), "device= does not apply"),
        (lambda m: sociolect.predict(m, NEW, pan="answers", evidence=True), "Add output="),
        (lambda m: sociolect.predict(NEW, m), "Give a trained Profiler"),
        (lambda m: sociolect.evaluate(POSTS, test_labels="labels.csv"), "test_labels= needs"),
        (lambda m: sociolect.evaluate(POSTS, test=NEW, cluster="local"), "only folds"),
        (lambda m: sociolect.evaluate(POSTS, test=NEW, test_columns={"x": "y"}), "cannot rename x"),
        (lambda m: sociolect.explain(m, lang="en"), "no corpus for lang="),
        (lambda m: sociolect.shares(m, NEW, maps="party:a=b"), "maps= .*labels="),
        (lambda m: sociolect.shares(m, sociolect.read_corpus(NEW), lang="en"), "lang= does not"),
        (lambda m: Profiler().fit(POSTS, targets="open").predict(NEW, evidence=True), "classes"),
    ],
)
def test_an_option_that_does_not_apply_is_an_error(model, call, message):
    with pytest.raises(SociolectError, match=message):
        call(model)


@pytest.mark.parametrize("flags", [["--by", "a", "--by", "b"], ["-o", "a.csv", "--output=b.csv"]])
def test_a_single_option_cannot_be_repeated(flags, run):
    assert f"{flags[0]} takes one value" in run("shares", "model", "posts.csv", *flags, code=2).err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: sociolect.train(POSTS, "variety"), r"targets=\['variety'\]"),
        (lambda m: sociolect.evaluate(m, NEW), "To test a ready model"),
        (lambda m: sociolect.evaluate(NEW, m), "To test a ready model"),
        (lambda m: sociolect.correlate(POSTS, ["gender", "open"]), "one label at a time"),
        (lambda m: sociolect.lexicon(POSTS, ["gender"]), "one label at a time"),
        (lambda m: sociolect.lexicon(POSTS, "gender", "words.parquet"), "End its name in .csv"),
        (lambda m: sociolect.sample(POSTS, 0.1), "n= cannot be 0.1"),
        (lambda m: sociolect.explain(m, top=2.5), "top= cannot be 2.5"),
    ],
)
def test_a_likely_slip_is_named_and_writes_nothing(model, call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SociolectError, match=message):
        call(model)
    assert not list(tmp_path.iterdir())


def test_names_may_be_a_frames_columns(model, tmp_path):
    names = POSTS.select("gender", "variety").to_pandas().columns
    audit = sociolect.check(POSTS, controls=names, targets="open")
    assert [one.column for one in audit.confounds] == list(names)
    labels = NEW.select("author", "gender").unique()
    found = sociolect.explain(model, targets=pd.Index(["party"]))
    for own in labels, labels.to_pandas().set_index("author")["gender"]:
        sociolect.write_report(found, tmp_path / "page.html", inputs={"targets": names, "of": own})
        assert "targets: gender, variety; of: a frame" in (tmp_path / "page.html").read_text()


def test_a_study_takes_several_sources(model, tmp_path):
    texts, labels = POSTS.select("author", "text"), POSTS.select("author", party="variety").unique()
    texts[:500].write_csv(tmp_path / "first.csv")
    parts = [str(tmp_path / "first.csv"), texts[500:]]
    assert_frame_equal(sociolect.sample(parts, 9), sociolect.sample(texts, 9))
    whole, parted = (
        sociolect.shares(one, labels=labels.sort("author")[:40], targets="party")
        for one in (texts, parts)
    )
    assert_frame_equal(parted, whole)


def test_the_demo_finds_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert sociolect.demo("~/try") == tmp_path / "home/try"


def test_a_test_corpus_has_any_target_and_its_own_column_names():
    def accuracy(corpus, **options):
        table = sociolect.evaluate(corpus, **options).table().filter(measure="accuracy")
        return table.select("value", "authors").row(0)

    expected = accuracy(POSTS.select("author", "text", "variety"), test=NEW)
    assert expected[1] == 12
    test = NEW.select("author", "text", party="variety")
    corpus = sociolect.read_corpus(SURVEY, targets="party", **OWN_NAMES)
    assert accuracy(corpus, test=test) == expected
    assert accuracy(corpus, test=sociolect.read_corpus(test)) == expected
    other = {"author": "id", "text": "answer", "party": "vote"}
    own = {"targets": "party", "maps": "party:north=n", **OWN_NAMES}
    assert accuracy(SURVEY, test=test.rename(other), test_columns=other, **own) == expected


def test_a_test_table_may_have_several_text_columns_but_one_for_a_label(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    POSTS.write_csv("train.csv")
    NEW.select("author", "variety", a="text", b=pl.lit("Cheers.")).write_csv("test.csv")
    command = ["evaluate", "train.csv", "--target", "variety", "--test", "test.csv"]
    command += ["--test-column", "text=a", "--test-column", "text=b"]
    assert f"12 authors, {2 * NEW.height} documents" in run(*command).err
    twice = ["--test-column", "variety=a", "--test-column", "variety=variety"]
    assert "must give variety one column" in run(*command, *twice, code=2).err


def test_texts_in_a_list_or_series_keep_their_order_and_index(model):
    documents = NEW.group_by("author").agg("text").sort("author", descending=True)["text"]
    expected = model.predict(NEW).reverse().drop("author")
    for given in documents.to_list(), documents, tuple(documents.to_list()):
        table = model.predict(given)
        assert table["author"].to_list() == list(range(12))
        assert_frame_equal(table.drop("author"), expected)
    texts = [own[0] for own in documents.to_list()[:3]]
    table = model.predict(pd.Series([*texts, None], index=[30, 4, 100, 7]))
    assert table["author"].to_list() == [30, 4, 100, 7]
    assert_frame_equal(table.drop("author")[:3], model.predict(np.array(texts)).drop("author"))
    assert table["party"][3] is None
    assert sociolect.explain(model, texts[:1]).answers[0].answer == table["party"][0]


def test_file_names_are_not_taken_for_texts(model, tmp_path):
    paths = [tmp_path / "one.csv", tmp_path / "two.csv"]
    for path, part in zip(paths, [NEW[:50], NEW[50:]], strict=True):
        part.write_csv(path)
    assert_frame_equal(model.predict(paths), model.predict(NEW))
    with pytest.raises(SociolectError, match="names a file"):
        model.predict([str(path) for path in paths])


def test_integer_ids_merge_with_the_users_frame(model):
    frame = NEW.select("text", id=pl.col("author").str.tail(3).cast(int)).to_pandas()
    table = model.predict(frame.set_index("id"), author_column="id")
    assert table["author"].to_list() == list(range(1, 13))
    merged = frame.merge(table.to_pandas(), left_on="id", right_on="author")
    assert len(merged) == len(frame)


def test_train_and_predict_write_what_the_commands_do(tmp_path):
    model = sociolect.train(POSTS, tmp_path / "model", targets=["gender", "variety"])
    expected = model.predict(NEW)
    assert_frame_equal(sociolect.predict(tmp_path / "model", NEW), expected)
    sociolect.predict(model, NEW, tmp_path / "table.parquet", pan=tmp_path / "answers")
    assert_frame_equal(pl.read_parquet(tmp_path / "table.parquet"), expected)
    assert_frame_equal(sociolect.score(tmp_path / "answers", NEW), sociolect.score(expected, NEW))
    with pytest.raises(SociolectError, match="also an input"):
        sociolect.predict(model, tmp_path / "table.parquet", tmp_path / "table.parquet")
