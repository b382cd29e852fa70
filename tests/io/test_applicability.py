import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.cli import main
from sociolect.io import read_corpus

POSTS = pl.DataFrame({"author": ["a", "b"], "text": ["x", "y"], "gender": ["F", "M"]})


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "pan/a.xml": "<author><document>x</document></author>",
        "texts/a.txt": "x",
        "json/posts.jsonl": POSTS.write_ndjson(),
        "labels.csv": "author,gender\na,F\n",
        "users.csv": "user,body,lang\na,x,nl\n",
        "bare.csv": "a,F\n",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    POSTS.write_parquet("posts.parquet")


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("pan", {"text_column": "body"}),
        ("pan", {"encoding": "cp1252"}),
        ("pan", {"author_column": "user", "labels": "labels.csv"}),
        ("texts", {"text_column": "body", "labels": "labels.csv"}),
        ("texts", {"columns": "author,text"}),
        ("json", {"columns": "author,text"}),
        ("posts.parquet", {"encoding": "cp1252"}),
        ("posts.parquet", {"labelled_only": True}),
        ("posts.parquet", {"labels": "labels.csv", "unlabelled": True}),
        ("posts.parquet", {"maps": "gender:f=w", "unlabelled": True}),
    ],
)
def test_an_option_that_would_change_nothing_is_refused(source, options):
    with pytest.raises(SociolectError, match=f"^{next(iter(options))}= (does not apply|needs)"):
        read_corpus(source, **options)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("pan", {"encoding": "cp1252", "labels": "labels.csv"}),
        ("pan", {"author_column": "user", "labels": "users.csv", "unlabelled": True}),
        ("texts", {"columns": "author,gender", "labels": "bare.csv"}),
        ("json", {"encoding": "cp1252", "labels": "labels.csv", "labelled_only": True}),
        ("texts", {"labels": "labels.csv", "unlabelled": True, "keep": "gender"}),
    ],
)
def test_an_option_may_serve_just_the_labels_or_just_the_source(source, options):
    assert read_corpus(source, **options).authors == ["a"]


@pytest.mark.parametrize("pair", [("users.csv", "pan"), ("pan", "users.csv")])
def test_an_option_may_serve_just_one_of_two_corpora(pair, capsys):
    names = ["--author-column", "user", "--text-column", "body"]
    with pytest.raises(SystemExit) as end:
        main(["check", pair[0], "--test", pair[1], *names])
    assert end.value.code == 0 and "same-id" in capsys.readouterr().out
