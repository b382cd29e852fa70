import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import polars as pl
import pytest

from sociolect.corpus.made_up import made_up_posts


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    done = subprocess.run(
        [sys.executable, "-m", "sociolect", "demo", folder],
        capture_output=True,
        text=True,
        check=True,
        env=os.environ | {"COLUMNS": "80"},
    )
    assert "made up" in done.stderr
    assert "joint accuracy" in done.stdout
    assert len((done.stdout + done.stderr).splitlines()) <= 50
    assert re.match(r"new-008 +\w+ \(0\.\d{3}\) ", done.stdout.splitlines()[-1])
    return folder


@pytest.fixture
def in_demo(demo, monkeypatch):
    monkeypatch.chdir(demo)


def pan_folder(folder, posts):
    folder.mkdir(parents=True)
    truth = []
    for (author, gender, variety), own in posts.group_by("author", "gender", "variety"):
        documents = "".join(f"<document><![CDATA[{text}]]></document>" for text in own["text"])
        xml = f'<author lang="en"><documents>{documents}</documents></author>'
        (folder / f"{author}.xml").write_text(xml, encoding="utf-8")
        truth.append(f"{author}:::{gender}:::{variety}\n")
    (folder / "truth.txt").write_text("".join(truth))
    return folder


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sociolect", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_and_the_default_method_import_no_heavy_library(in_demo):
    assert not imported_by("--help") & {"numpy", "polars", "numba"}
    heavy = {"sklearn", "torch", "pandas", "matplotlib", "dask"}
    training = imported_by("train", "made-up-labelled.csv", "-o", "again.sociolect")
    assert not training & {*heavy, "scipy.stats"}
    answering = imported_by("predict", "again.sociolect", "made-up-new.csv")
    assert not answering & {*heavy, "scipy.sparse", "scipy.special"}
    assert "formulaic" not in imported_by("shares", "again.sociolect", "made-up-new.csv")


def test_every_output_format_holds_the_same_predictions(in_demo, run, tmp_path):
    printed = pl.read_csv(run("predict", "made-up.sociolect", "made-up-new.csv").out.encode())
    assert printed.height == 8
    for suffix, read in {
        "csv": pl.read_csv,
        "jsonl": pl.read_ndjson,
        "parquet": pl.read_parquet,
    }.items():
        assert not run(
            "predict", "made-up.sociolect", "made-up-new.csv", "-o", tmp_path / f"p.{suffix}"
        ).out
        assert read(tmp_path / f"p.{suffix}").equals(printed)


def test_pan_answers_are_complete_fresh_and_score_like_the_table(run, tmp_path):
    train = pan_folder(tmp_path / "train", made_up_posts(60, seed=0))
    posts = made_up_posts(20, seed=1, prefix="new")
    test = pan_folder(tmp_path / "test", posts)
    model, answers, table = tmp_path / "model", tmp_path / "answers", tmp_path / "table.csv"
    run("train", train, "-o", model)
    run("predict", model, train, "--pan", answers)
    run("predict", model, test, "--pan", answers, "-o", table)
    assert (
        sorted(path.stem for path in answers.rglob("*.xml"))
        == posts["author"].unique().sort().to_list()
    )
    from_files, from_table = (
        json.loads(run("score", one, test, "--json").out) for one in (answers, table)
    )
    assert from_files == from_table
    *accuracies, ranking = (row["value"] for row in from_files["scores"])
    assert ranking == pytest.approx(sum(accuracies) / 3)
    (test / "new-001.xml").write_text('<author lang="en"><documents/></author>')
    assert "commonest class" in run("predict", model, test, "--pan", answers).err
    assert ElementTree.parse(answers / "en/new-001.xml").getroot().attrib["gender"] in (
        "female",
        "male",
    )


def test_evaluate_prints_a_grid_and_json(in_demo, run):
    arguments = (
        "evaluate",
        "made-up-labelled.csv",
        "--folds",
        2,
        "--target",
        "gender",
        "--method",
        "ngram",
    )
    assert "c=0.1" in run(*arguments, "--set", "c=0.1,1").out
    assert json.loads(run(*arguments, "--json").out)["scores"][0]["authors"] == 200


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train absent.csv -o kept.csv", "absent.csv"),
        ("train made-up-labelled.csv -o kept.csv --target mood", "gender, variety"),
        ("train made-up-labelled.csv -o kept.csv --map gender:female=male", "only one class"),
        ("train made-up-new.csv -o kept.csv", "--labels"),
        ("train made-up-labelled.csv -o kept.csv --set penalty", "KEY=VALUE"),
        ("train made-up-labelled.csv -o absent/model", "Cannot write"),
        ("train made-up-labelled.csv -o made-up-labelled.csv", "also an input"),
        ("predict absent made-up-new.csv -o kept.csv", "no model file"),
        ("predict made-up-new.csv made-up.sociolect -o kept.csv", "is a model, not a corpus"),
        ("predict made-up-new.csv made-up-labelled.csv -o kept.csv", "not a sociolect model"),
        ("predict made-up.sociolect made-up-new.csv -o out.doc", ".jsonl"),
        ("predict made-up.sociolect made-up-new.csv -o kept.csv --min-confidence 9", "probability"),
        ("score made-up-predictions.csv made-up-labelled.csv", "No predicted author"),
    ],
)
def test_a_mistake_exits_with_2_and_leaves_the_output_whole(in_demo, demo, run, command, message):
    (demo / "kept.csv").write_text("earlier")
    captured = run(*command.split(), code=2)
    assert message in captured.err.partition("Error: ")[2]
    assert (captured.out, (demo / "kept.csv").read_text()) == ("", "earlier")


def test_a_forecast_of_labels_says_that_it_wrote_no_sheet(in_demo, run, tmp_path):
    labels = pl.read_csv("made-up-labelled.csv").select("author", "gender").unique().sort("author")
    labels.head(40).write_csv(tmp_path / "pilot.csv")
    shown = run(
        "sample", "made-up-labelled.csv", "--labels", tmp_path / "pilot.csv", "--margin", 0.1
    )
    assert "Labels needed for ±0.1" in shown.out
    assert "No sheet was written" in shown.err


def test_ids_reach_a_terminal_as_plain_text(in_demo, run, tmp_path, monkeypatch):
    posts = pl.DataFrame({"author": ["[red]a[/red]", "b\x1b[2J"], "text": "Back to my kayak."})
    posts.write_parquet(tmp_path / "posts.parquet")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = run("predict", "made-up.sociolect", tmp_path / "posts.parquet").out
    assert "[red]a[/red]" in shown
    assert "\x1b[2J" not in shown


def test_pan15_trains_and_predicts_in_four_languages(data, run, tmp_path):
    run("train", data / "pan15", "-o", tmp_path / "model", "--group", "none")
    run("predict", tmp_path / "model", data / "pan15", "--pan", tmp_path / "answers")
    scores = json.loads(run("score", tmp_path / "answers", data / "pan15", "--json").out)["scores"]
    overall = {row["language"]: row["value"] for row in scores if row["measure"] == "global"}
    assert list(overall) == ["en", "es", "it", "nl", "all"]
    assert overall["all"] > 0.85  # These are the training authors.
