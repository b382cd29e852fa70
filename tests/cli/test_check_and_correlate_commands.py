import io
import json
import re
import sys

import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, people, posts
from polars.testing import assert_frame_equal

import sociolect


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


def test_check_prints_findings_as_plain_text(run, table):
    out = run("check", table).out
    assert "60 authors" in out
    assert "female 30, male 30" in out
    assert "shared-text" in out
    assert "[bold]2" in out
    assert "\x1b" not in out


def test_check_gives_json_and_needs_no_labels_in_the_test_corpus(run, table, tmp_path):
    test = tmp_path / "test.csv"
    pl.read_csv(table).tail(8).select("text", author=pl.lit("new")).write_csv(test)
    found = json.loads(run("check", table, "--test", test, "--target", "income", "--json").out)
    assert (list(found["targets"]), found["other"]["authors"]) == (["income"], 1)
    assert found["findings"][0]["code"] == "shared-text"
    assert found["findings"][0]["other_authors"] == ["new"]
    assert "No findings" in run("check", test).out


def test_check_finds_the_same_people_in_the_test_corpus(run, tmp_path):
    documents, labels = people(np.random.default_rng(0), 20, 2)
    for start, name in enumerate(("train", "test")):
        corpus = corpus_of(documents[start::2], labels[start::2], prefix=name)
        corpus.documents.write_csv(tmp_path / f"{name}.csv")
    out = run("check", tmp_path / "train.csv", "--test", tmp_path / "test.csv", "--json").out
    assert json.loads(out)["findings"][0]["code"] == "same-person"


def test_correlate_writes_the_table_of_the_library(run, table, tmp_path):
    arguments = "correlate", table, "--target", "gender", "--control", "income:number"
    arguments += "--control", "lang", "--group", "school"
    corpus = sociolect.read_corpus(table)
    expected = sociolect.correlate(corpus, "gender", ["income:number"], group="school")
    logged = run(*arguments, "-o", tmp_path / "out.parquet").out
    assert "q < 0.05" in logged
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), expected, check_row_order=False)
    assert pl.read_csv(io.StringIO(run(*arguments).out)).shape == expected.shape


@pytest.mark.parametrize(
    ("target", "title"),
    [("gender", "More in gender female"), ("income:number", "More with higher income")],
)
def test_correlate_shows_the_strongest_on_a_terminal(run, table, monkeypatch, target, title):
    logged = run("correlate", table, "--target", target, "-o", table.with_name("out.csv")).out
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run("correlate", table, "--target", target).out
    for out in logged, shown:
        assert re.search(f"{title}.*\nlovely +0", out, re.DOTALL)
    assert ["«lovely»" in out for out in (logged, shown)] == [False, True]


def test_correlate_names_a_missing_control(run, table):
    error = run("correlate", table, "--target", "gender", "--control", "incom", code=2).err
    assert "Did you mean 'income'" in error
