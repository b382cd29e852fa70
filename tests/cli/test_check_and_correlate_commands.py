import io
import json
import sys

import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, people, posts
from polars.testing import assert_frame_equal

import sociolect
from sociolect.cli import main


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    documents = [posts(rng, 8, habits=["lovely"] * 3 * (row % 2)) for row in range(60)]
    documents[2] = documents[0]
    rows = [
        {
            "author": f"[bold]{row}\x1b[2J",
            "text": text,
            "gender": ("male", "female")[row % 2],
            "income": 1000 + row % 7 * 100 + row % 2 * 900,
            "school": row // 5,
        }
        for row, own in enumerate(documents)
        for text in own
    ]
    pl.DataFrame(rows).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


@pytest.fixture
def run(capsys):
    def command(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return command


def test_check_prints_findings_as_plain_text(run, table):
    status, out, _ = run("check", table)
    assert status == 0
    assert "60 authors" in out
    assert "female 30, male 30" in out
    assert "shared-text" in out
    assert "[bold]2" in out
    assert "\x1b" not in out


def test_check_gives_json_and_needs_no_labels_in_the_test_corpus(run, table, tmp_path):
    test = tmp_path / "test.csv"
    pl.read_csv(table).tail(8).select("text", author=pl.lit("new")).write_csv(test)
    status, out, _ = run("check", table, "--test", test, "--target", "income", "--json")
    found = json.loads(out)
    assert (status, list(found["targets"]), found["other"]["authors"]) == (0, ["income"], 1)
    assert found["findings"][0]["code"] == "shared-text"
    assert found["findings"][0]["other_authors"] == ["new"]
    assert "No findings" in run("check", test)[1]


def test_check_finds_the_same_people_in_the_test_corpus(run, tmp_path):
    documents, labels = people(np.random.default_rng(0), 20, 2)
    for start, name in enumerate(("train", "test")):
        corpus = corpus_of(documents[start::2], labels[start::2], prefix=name)
        corpus.documents.write_csv(tmp_path / f"{name}.csv")
    out = run("check", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--json")[1]
    assert json.loads(out)["findings"][0]["code"] == "same-person"


def test_correlate_writes_the_table_of_the_library(run, table, tmp_path):
    arguments = "correlate", table, "--target", "gender", "--control", "income:number"
    arguments += "--control", "lang", "--group", "school"
    corpus = sociolect.read_corpus(table)
    expected = sociolect.correlate(corpus, "gender", ["income:number"], group="school")
    assert run(*arguments, "-o", tmp_path / "out.parquet")[0] == 0
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected, check_row_order=False)
    assert pl.read_csv(io.StringIO(run(*arguments)[1])).shape == expected.shape


@pytest.mark.parametrize(
    ("target", "title"),
    [("gender", "More in gender female"), ("income:number", "More with higher income")],
)
def test_correlate_shows_the_strongest_on_a_terminal(run, table, monkeypatch, target, title):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run("correlate", table, "--target", target)[1]
    assert title in out
    assert "lovely" in out


def test_correlate_names_a_missing_control(run, table):
    status, _, error = run("correlate", table, "--target", "gender", "--control", "incom")
    assert status == 2
    assert "Did you mean 'income'" in error
