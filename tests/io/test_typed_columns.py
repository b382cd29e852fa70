"""The types of pandas and Parquet."""

from datetime import datetime
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.io import read_batches, read_corpus

POSTS = {"author": ["a", "b"], "text": ["x", "y"]}
RARE = {
    "decimal": pa.array([Decimal(1)] * 2, pa.decimal256(50, 2)),
    "map": pa.array([[("k", 1)]] * 2, pa.map_(pa.string(), pa.int64())),
    "period": pa.Table.from_pandas(pd.DataFrame({"p": pd.period_range("2020", periods=2)}))["p"],
    "zone": pa.array([datetime(2020, 1, 1)] * 2, pa.timestamp("us", "+05:30")),
    "image": pa.array([b"\xff"] * 2),
}


@pytest.mark.parametrize("kind", RARE)
def test_an_unused_column_may_have_any_type(tmp_path, monkeypatch, kind):
    monkeypatch.setenv("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "0")
    parquet.write_table(pa.table({**POSTS, "rare": RARE[kind]}), tmp_path / "part-00000")
    # With other columns than its neighbour, every column of a part becomes text.
    parquet.write_table(pa.table({"author": ["c"], "text": ["z"]}), tmp_path / "000001_0")
    assert read_corpus(tmp_path).texts() == ["x", "y", "z"]
    with read_batches(tmp_path) as batches:
        assert batches[0].texts() == ["x", "y", "z"]


def test_a_column_that_is_asked_for_must_be_readable(tmp_path):
    parquet.write_table(pa.table(POSTS | RARE), path := tmp_path / "posts.parquet")
    for name, cause in {"decimal": "38 digits", "map": "lists", "image": "not UTF-8"}.items():
        with pytest.raises(SociolectError, match=f"column '{name}' holds .*{cause}"):
            read_corpus(path, targets=name)


def test_uuids_and_lists_of_posts_in_parquet(tmp_path):
    ids = [UUID(int=7), UUID(int=2**127 + 1)]
    posts = [[{"body": "x", "n": 1}, {"body": "y", "n": 2}], []]
    table = pa.table({"author": pa.array([one.bytes for one in ids], pa.uuid()), "posts": posts})
    parquet.write_table(table, tmp_path / "posts.parquet")
    corpus = read_corpus(tmp_path, text_column="posts.body")
    assert (corpus.authors, corpus.texts()) == (list(map(str, ids)), [f"x{DOCUMENT_BREAK}y", ""])


@pytest.mark.parametrize(
    ("ids", "authors"),
    [
        ([1.0, 2.5], ["1", "2.5"]),
        ([Decimal("1.00"), Decimal("2.5")], ["1", "2.5"]),
        ([1.0, "b"], ["1", "b"]),
        ([1, 10**40], ["1", str(10**40)]),
        ([b"1", "é".encode()], ["1", "é"]),
        (["1\u200b", "Jose\u0301\xa0"], ["1", "José"]),
    ],
)
def test_ids_from_pandas_keep_their_labels(ids, authors):
    labels = pd.DataFrame({"author": ["1"], "gender": [b"F"]})
    corpus = read_corpus(pd.DataFrame({**POSTS, "author": ids}), labels=labels)
    assert (corpus.authors, corpus.targets["gender"].labels()) == (authors, ["female", None])


@pytest.mark.parametrize(
    ("cell", "column", "documents"),
    [
        ("é".encode(), "text", ["é"]),
        ([["x"], ("y", None)], "text", ["x", "y"]),
        ([{"text": "x"}, {"Text": "y"}], "text", ["x", "y"]),
        ({"text": "x", "id": 1}, "text", ["x"]),
        ({"full": {"body": "x"}}, "text.full.body", ["x"]),
        ([{"body": "x"}, {"body": 5}], "text.body", ["5", "x"]),
    ],
)
def test_bytes_and_nested_cells_from_pandas(cell, column, documents):
    frame = pd.DataFrame({"user": [{"id": 1}, {"id": 2}], "text": [cell, None]})
    corpus = read_corpus(frame, author_column="user.id", text_column=column)
    assert corpus.texts() == [DOCUMENT_BREAK.join(documents), ""]


def test_several_levels_of_index_and_of_column_names():
    frame = pd.DataFrame({**POSTS, "post": [1, 2]})
    assert read_corpus(frame.set_index(["author", "post"], drop=False)).authors == ["a", "b"]
    assert read_corpus(frame.set_index(["post", "author"], append=True)).authors == ["a", "b"]
    grouped = frame.groupby("author").agg({"text": ["sum", "count"]})
    for form in (grouped, grouped.reset_index()):
        assert read_corpus(form, text_column="text.sum").texts() == ["x", "y"]
