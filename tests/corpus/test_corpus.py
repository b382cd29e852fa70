import numpy as np
import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.corpus.covariate import split_by
from sociolect.io import read_corpus

POSTS = pl.DataFrame(
    [
        ("bo", "zebra", "M", "EN", "blog", "jan", "North"),
        ("al", "two", None, "es", "blog", "feb", "South"),
        ("al", "one", "F", "en-GB", "tweet", "jan", None),
        ("al", "three", "female", "en", "tweet", "jan", "South"),
        ("cy", " ", "", None, "blog", "feb", "North"),
    ],
    schema=["author", "text", "gender", "lang", "genre", "month", "region"],
    orient="row",
)


def test_authors_are_sorted_and_their_documents_joined():
    corpus = read_corpus(POSTS, lang="NL")
    assert corpus.authors == ["al", "bo", "cy"]
    assert corpus.texts() == [DOCUMENT_BREAK.join(["one", "three", "two"]), "zebra", ""]
    assert corpus.sizes.tolist() == [11, 5, 0]
    assert corpus.languages == ["en", "en", "nl"]
    assert corpus.genres == ["tweet", "blog", "blog"]
    assert corpus.targets["gender"].labels() == ["female", "male", None]
    assert corpus.label_rows() == [("female",), ("male",), (None,)]
    assert read_corpus(corpus) is corpus


def test_the_order_of_rows_changes_nothing():
    tied = POSTS.filter(pl.col("text") != "three")
    forward, backward = read_corpus(tied), read_corpus(tied.reverse())
    assert forward.fingerprint() == backward.fingerprint()
    assert forward.languages == backward.languages
    assert forward.genres == backward.genres


def test_the_fingerprint_is_stable_and_follows_ids_texts_and_labels():
    assert read_corpus(POSTS).fingerprint().startswith("9f833369e9805f22")
    changes = [{"author": pl.col("author") + "x"}, {"text": pl.lit("x")}, {"gender": pl.lit("m")}]
    frames = [POSTS, *(POSTS.with_columns(**change) for change in changes)]
    assert len({read_corpus(frame).fingerprint() for frame in frames}) == 4


def test_take_keeps_everything_aligned_and_all_classes():
    part = read_corpus(POSTS).take(np.array([1, 2]))
    assert part.texts() == ["zebra", ""]
    assert part.column("Region") == ["North", "North"]
    assert part.targets["gender"].classes == ("female", "male")
    assert part.targets["gender"].known.tolist() == [True, False]
    assert part.take([]).texts() == []


def test_any_column_can_be_a_target():
    corpus = read_corpus(POSTS)
    region = corpus.target("region")
    assert region.labels() == ["south", "north", "north"]
    assert list(corpus.with_targets([region]).targets) == ["region"]


def test_a_column_must_exist_and_be_constant():
    with pytest.raises(SociolectError, match="Did you mean 'region'"):
        read_corpus(POSTS).column("regoin")
    with pytest.raises(SociolectError, match="two values of month"):
        read_corpus(POSTS).column("month")


def test_split_by_a_column_of_documents_or_of_authors():
    months = split_by(read_corpus(POSTS), "month")
    assert {name: part.authors for name, part in months.items()} == {
        "feb": ["al"],
        "jan": ["al", "bo"],
    }
    assert months["feb"].texts() == ["two"]
    assert months["feb"].sizes.tolist() == [3]
    assert months["feb"].targets["gender"].labels() == ["female"]
    assert split_by(read_corpus(POSTS), "genre")["blog"].genres == ["blog", "blog"]
    assert split_by(read_corpus(POSTS), "gender")["female"].documents.height == 3


def test_an_authors_value_on_one_row_covers_their_other_rows_in_a_split():
    assert split_by(read_corpus(POSTS), "region")["South"].documents.height == 3


def test_the_summary_accounts_for_everything():
    labels = pl.DataFrame({"author": ["al", "bo", "cy", "di"], "open": [0.1, 0.5, 0.2, 0.3]})
    assert read_corpus(POSTS, labels=labels).summary() == [
        "the frame: 3 authors, 4 documents, 16 characters",
        "languages: en 2, unknown 1",
        "genres: blog 2, tweet 1",
        "gender: classes female 1, male 1; 2 authors, 1 without a label",
        "open: a number from 0.1 to 0.5; 3 authors",
        "1 author without text: cy",
        "1 label without text: di",
        "1 empty document left out",
        "columns ignored: month, region",
    ]


def test_without_targets_the_message_lists_the_candidates():
    with pytest.raises(SociolectError, match=r"targets= .*: month, region"):
        read_corpus(POSTS.drop("gender")).require_targets()


def test_sources_merge_by_id_and_each_is_a_genre(tmp_path):
    (tmp_path / "blogs.csv").write_text("author,text,age\nal,long,30\nbo,longer,40\n")
    pl.DataFrame({"author": ["al", "cy"], "text": "short", "age": [30, 50]}).write_parquet(
        tmp_path / "tweets.parquet"
    )
    corpus = read_corpus(tmp_path / "blogs.csv", tmp_path / "tweets.parquet")
    assert corpus.targets["age"].labels() == [30, 40, 50]
    parts = split_by(corpus, "genre")
    assert (parts["blogs"].authors, parts["tweets"].authors) == (["al", "bo"], ["al", "cy"])
    for again in tmp_path / "blogs.csv", tmp_path, tmp_path / "*.csv":
        with pytest.raises(SociolectError, match=r"blogs\.csv is given twice"):
            read_corpus(tmp_path / "blogs.csv", again)


def test_pandas_frames_with_an_index_gaps_and_lists():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {" Text": [["a", "b"], None, "NA"], "gender": pandas.Categorical(["F", None, "M"])},
        index=pandas.Index([1.0, 2.0, 3.0], name="Author"),
    )
    corpus = read_corpus(frame)
    assert corpus.authors == ["1", "2", "3"]
    assert corpus.texts() == [f"a{DOCUMENT_BREAK}b", "", "NA"]
    assert corpus.targets["gender"].labels() == ["female", None, "male"]


def test_a_lazy_frame_reads_like_an_eager_one():
    assert read_corpus(POSTS.lazy()).fingerprint() == read_corpus(POSTS).fingerprint()


def test_rates_are_averaged_by_word_count(tmp_path):
    path = tmp_path / "liwc.csv"
    path.write_text(
        "author;post_id;gender;note;Segment;WC;Tone;i\n"
        "a;1;0;x;1;100;10,0;1\na;2;0;y;1;300;50,0;\nb;3;1;z;1;0;;\n"
    )
    corpus = read_corpus(path, rates=True)
    assert corpus.rates.columns == ["wc", "tone", "i"]
    assert corpus.rates.row(0)[1:] == (40, 1)
    assert corpus.sizes.tolist() == [2400, 0]
    assert corpus.take([0]).rates.height == 1


def test_rates_without_word_counts_and_with_a_broken_cell():
    frame = pl.DataFrame({"author": ["a", "a", "b"], "tone": ["1", "3", "5"]})
    corpus = read_corpus(frame, rates=True)
    assert (corpus.rates["tone"].to_list(), corpus.sizes.tolist()) == ([2, 5], [1000, 1000])
    with pytest.raises(SociolectError, match="row 3: '5 %'"):
        read_corpus(frame.with_columns(pl.col("tone").replace("5", "5 %")), rates=True)
    for count in ("1,200", "1.200"):
        with pytest.raises(SociolectError, match="thousands"):
            read_corpus(frame.with_columns(wc=pl.lit(count)), rates=True)


def test_take_reads_a_mask_as_a_mask_and_refuses_another_order():
    corpus = read_corpus(POSTS)
    for rows in (np.array([True, False, True]), [True, False, True], [0, -1], range(0, 3, 2)):
        assert corpus.take(rows).authors == ["al", "cy"]
    for rows in ([2, 0], [1, 1], [0, 0, 0]):
        with pytest.raises(SociolectError, match="ascending"):
            corpus.take(rows)


def test_a_corpus_prints_as_its_summary():
    lines = repr(read_corpus(POSTS)).splitlines()
    assert lines[:2] == [
        "the frame: 3 authors, 4 documents, 16 characters",
        "  languages: en 2, unknown 1",
    ]
