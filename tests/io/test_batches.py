import os
import random
import tempfile

import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.io import limits, read_batches, read_corpus


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture
def small_memory(monkeypatch):
    monkeypatch.setattr(limits, "PIECE_SIZE", 8000)
    monkeypatch.setattr(limits, "BATCH_SIZE", 15_000)


def scattered_posts():
    authors = random.Random(0).choices([*range(40), *[0] * 60], k=800)
    rows = [(f"u{a}", f"post &amp;\n{n}" * (a != 7), f"r{a % 3}") for n, a in enumerate(authors)]
    return pl.DataFrame(rows, schema=["author", "text", "region"], orient="row")


def contents(corpus):
    return list(zip(corpus.authors, corpus.texts(), corpus.column("region"), strict=True))


def test_a_small_input_is_one_batch_with_no_files(scratch):
    with read_batches(scattered_posts(), keep=["region"]) as batches:
        assert [contents(batch) for batch in batches] == [contents(read_corpus(scattered_posts()))]
        assert not list(scratch.iterdir())


@pytest.mark.parametrize("writer", ["write_csv", "write_ndjson", "write_parquet"])
def test_batches_hold_each_author_once_and_whole(writer, tmp_path, scratch, small_memory):
    getattr(scattered_posts(), writer)(tmp_path / "posts")
    expected = contents(read_corpus(scattered_posts()))
    with read_batches(tmp_path / "posts", keep=["region"]) as batches:
        assert len(batches) > 1
        for _ in range(2):
            assert sorted(row for batch in batches for row in contents(batch)) == expected
        (folder,) = scratch.iterdir()
        assert os.name == "nt" or folder.stat().st_mode & 0o077 == 0
    assert not list(scratch.iterdir())


def test_a_labels_file_reaches_every_batch(scratch, small_memory):
    posts = scattered_posts()
    labels = posts.select("author", "region").unique()
    with read_batches(posts.drop("region"), labels=labels) as batches:
        assert sorted(row for b in batches for row in contents(b)) == contents(read_corpus(posts))


def test_files_are_removed_after_a_bad_row_or_an_interruption(tmp_path, scratch, small_memory):
    (tmp_path / "posts.csv").write_text(scattered_posts().write_csv() * 3 + "a,b,c,d\n")
    with pytest.raises(SociolectError, match="4 cells"), read_batches(tmp_path / "posts.csv"):
        pass
    with pytest.raises(KeyboardInterrupt), read_batches(scattered_posts()):
        raise KeyboardInterrupt
    assert not list(scratch.iterdir())
