import pandas as pd
import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.cluster.partitions import Account, Partitioned
from sociolect.io import ReadOptions, limits, read_batches, read_corpus, write_table

NUMBERED = pl.DataFrame({"author": [10, 2, 7], "text": ["x", "y", "z"]})


@pytest.mark.parametrize(
    ("stored", "returned"),
    [(pl.Int16, pl.Int16), (pl.UInt64, pl.UInt64), (pl.Float64, pl.Int64), (pl.String, pl.String)],
)
def test_ids_come_back_in_their_type(stored, returned, tmp_path, monkeypatch):
    frame, expected = (NUMBERED.cast({"author": kind}) for kind in (stored, returned))
    frame.write_parquet(path := tmp_path / "posts.parquet")
    for source in (frame, frame.to_pandas(), path):
        corpus = read_corpus(source)
        assert (corpus.authors, corpus.ids().dtype) == (["10", "2", "7"], returned)
        assert corpus.take([1, 2]).ids().equals(expected["author"][1:])
    table = Partitioned(path, ReadOptions())
    (_, rows), (_, account) = table.split(*table.plan(1).parts, 1)
    assert table.gather([rows], Account.of_parts([account])).ids().dtype == returned
    monkeypatch.setattr(limits, "BATCH_SIZE", 1)
    with read_batches(path) as batches:
        assert len(batches) > 1 and {batch.ids().dtype for batch in batches} == {returned}


def test_ids_of_text_files_stay_text_and_match_integers(tmp_path):
    NUMBERED.write_csv(tmp_path / "posts.csv")
    (tmp_path / "labels.csv").write_text("author,gender\n2,F\n007,M\n")
    assert read_corpus(tmp_path / "posts.csv").ids().dtype == pl.String
    assert read_corpus(tmp_path / "posts.csv", NUMBERED).ids().dtype == pl.String
    corpus = read_corpus(NUMBERED, labels=tmp_path / "labels.csv")
    assert corpus.ids().to_list() == [10, 2, 7]
    assert corpus.targets["gender"].labels() == [None, "female", None]
    scored = read_corpus(NUMBERED, labels=tmp_path / "labels.csv", scoring=True)
    assert scored.ids().to_list() == ["007", "10", "2", "7"]


@pytest.mark.parametrize("kind", ["Int64", "Float64", "category", "object"])
def test_pandas_own_types_of_integers(kind):
    frame = NUMBERED.to_pandas().astype({"author": kind})
    assert read_corpus(frame).ids().to_list() == [10, 2, 7]


def test_an_index_is_the_id_only_by_its_name_or_on_request():
    frame = pd.DataFrame({"text": ["x", "y"]}, index=[5, 3])
    with pytest.raises(SociolectError, match="author_column='index'"):
        read_corpus(frame)
    for name, column in [(None, "index"), ("who", "index"), ("who", "Who"), ("author", None)]:
        corpus = read_corpus(frame.rename_axis(name), author_column=column)
        assert (corpus.ids().to_list(), corpus.texts()) == ([3, 5], ["y", "x"])


def test_labels_go_by_their_author_column_and_not_by_their_row_numbers():
    labels = pd.DataFrame({"author": [1, 0], "gender": ["F", "M"]})
    corpus = read_corpus(pd.DataFrame({"text": ["x", "y"]}), author_column="index", labels=labels)
    assert corpus.targets["gender"].labels() == ["male", "female"]


def test_a_pandas_frame_is_written_with_its_named_index(tmp_path):
    frame = pd.DataFrame({"Sure": [True, False], "p": [0.5, None], "x": ["=1", None]}, [7, 8])
    write_table(frame.rename_axis("author"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "author,Sure,p,x\n7,true,0.5,'=1\n8,false,,\n"
