"""Surveys and exports as their owners published them."""

import json
import logging
import random

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.io import limits, read_batches, read_corpus, write_table

ANSWERS = "".join(f"R_{n},day {n},{'FM'[n % 2]},{20 + n}\n" for n in range(6))
NAMES = {"text_column": "Q1", "targets": ["Q2", "Q3"]}


@pytest.mark.parametrize("ids", ["Pid", "row"])
@pytest.mark.parametrize(
    "questions", ["PID,Your day,Gender,Age", "Your code,Your day,Sex,Age", ",Open,Are you a man?,"]
)
def test_a_row_of_questions_is_no_author(read, tmp_path, caplog, questions, ids):
    corpus = read(f"Pid,Q1,Q2,Q3\n{questions}\n{ANSWERS}Total,,,135\n", author_column=ids, **NAMES)
    assert (len(corpus), corpus.targets["Q2"].classes) == (6, ("f", "m"))
    assert "1 row of questions or headings left out" in caplog.text
    assert "1 row of totals left out" in caplog.text
    assert len(read_corpus(pd.read_csv(tmp_path / "posts.dat"), author_column=ids, **NAMES)) == 6


@pytest.mark.parametrize(
    "first",
    ["admin,Is anyone here?,F,30", "R_9,Why?,X,31", "Total,my words,F,32", "Mary Ann,hi,X,"],
)
def test_an_odd_first_author_stays(read, caplog, first):
    assert len(read(f"Pid,Q1,Q2,Q3\n{first}\n{ANSWERS}", author_column="pid", **NAMES)) == 7
    assert not caplog.messages


def test_someone_may_be_called_total(read):
    assert read("author,text\na,x\nTotal,my words\n").authors == ["Total", "a"]


def test_a_notice_in_a_stream_of_posts_is_no_author(read):
    lines = [{"user": {"id": 7}, "text": "x"}, {"delete": {"status": {"id": 1}}}]
    assert read("\n".join(map(json.dumps, lines)), author_column="user.id").authors == ["7"]


def test_rows_as_authors_differ_between_files(read):
    with pytest.raises(SociolectError, match="each row is an author, say author_column='row'"):
        read("text,x\na,1\n")
    one, other = (read("text,x\na,1\n,\nb,2\n", name, author_column="row") for name in "xy")
    assert [author[-3:] for author in one.authors + other.authors] == ["x:2", "x:4", "y:2", "y:4"]


def test_each_text_column_is_a_document(read):
    corpus = read("author,a,b,gender\n1,x,y,F\n2,,z,M\n", text_column=["a", "B"])
    assert corpus.texts() == [f"x{DOCUMENT_BREAK}y", "z"]
    with pytest.raises(SociolectError, match="no column 'c'"):
        read("author,a,b\n1,x,y\n", text_column=["a", "c"])


@pytest.mark.parametrize(
    ("posts", "labels", "names"),
    [
        ("author", "pid,gender\na,F\n", "pid"),
        ("user", "pid,gender\na,F\n", ["user", "pid"]),
        ("author", json.dumps({"a": {"gender": "F"}, "b": {"gender": "M"}}), None),
        ("user", json.dumps({"a": {"person": {"gender": "F"}}}), "user"),
    ],
)
def test_a_labels_file_may_have_its_own_ids(read, tmp_path, posts, labels, names):
    (tmp_path / "labels").write_text(labels)
    corpus = read(f"{posts},text\na,x\n", labels=tmp_path / "labels", author_column=names)
    assert corpus.targets["gender"].labels() == ["female"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_value_labels_and_declared_missing_values(tmp_path, write):
    is_spss = write is pyreadstat.write_sav
    columns = {"author": [1.0, 2, 3, 4], "text": "olé", "party": [1, 2, 3, 9 if is_spss else "a"]}
    words = {"party": {1: "Left", 2: "Centre", 3: "Right"}, "worry": {1: "None", 7: "Much"}}
    missing = (
        {"missing_ranges": {"party": [9]}} if is_spss else {"missing_user_values": {"party": ["a"]}}
    )
    frame = pd.DataFrame({**columns, "worry": [1, 4, 7, 2]})
    write(frame, path := tmp_path / "survey", variable_value_labels=words, **missing)
    corpus = read_corpus(path, targets=["party", "worry"])
    assert (corpus.authors, corpus.texts()) == (["1", "2", "3", "4"], ["olé"] * 4)
    assert corpus.targets["party"].labels() == ["left", "centre", "right", None]
    assert corpus.targets["worry"].labels() == [1, 4, 7, 2]
    assert read_corpus(path, targets="party:number").targets["party"].labels() == [1, 2, 3, None]
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(SociolectError, match="survey cannot be read as"):
        read_corpus(path)


@pytest.mark.parametrize("batch_size", [1, limits.BATCH_SIZE])
def test_what_is_left_out_is_said_once(tmp_path, caplog, monkeypatch, batch_size):
    monkeypatch.setattr(limits, "BATCH_SIZE", batch_size)
    monkeypatch.setattr(limits, "PIECE_SIZE", 60)
    rows = "[deleted],x,1\n,y,1\ncy,z,1\n\u200fcy,[removed],1\ndi,,1\ndi,w,1\n" * 5
    (tmp_path / "posts.csv").write_text("author,text,score\n" + rows, encoding="utf-8")
    caplog.set_level(logging.INFO, "sociolect")
    with read_batches(tmp_path / "posts.csv", unlabelled=True) as batches:
        assert sorted(author for batch in batches for author in batch.authors) == ["cy", "di"]
    for words, level in [
        ("5 rows of deleted accounts", "WARNING"),
        ("5 rows without an author id", "WARNING"),
        ("5 documents marked [deleted] or [removed]", "WARNING"),
        ("with invisible marks", "WARNING"),
        ("5 empty documents", "INFO"),
        ("columns ignored: score", "INFO"),
    ]:
        assert [one.levelname for one in caplog.records if words in one.message] == [level]


def test_a_clean_read_warns_of_nothing(read, tmp_path, caplog):
    (tmp_path / "labels.csv").write_text("author,gender,note\na,F,\n")
    read("author,text,date\na,olé,1\na,,2\nb,x,3\n", labels=tmp_path / "labels.csv")
    assert not caplog.messages


def test_conflicts_are_all_counted_and_can_be_read_as_missing(read, caplog):
    content = "author,text,gender,age\na,x,F,20\na,x,M,20\nb,x,M,30\nb,x,9,31\nc,x,F,40\n"
    with pytest.raises(SociolectError, match=r"gender for 2 authors.*age for 1 author") as refusal:
        read(content)
    assert "drop_conflicts=True" in str(refusal.value) and "maps" not in str(refusal.value)
    corpus = read(content, drop_conflicts=True)
    assert corpus.targets["gender"].labels() == [None, None, "female"]
    assert corpus.targets["age"].labels() == ["20", None, "40"]
    assert "2 authors with two values of gender, read as missing: a, b" in caplog.text


@pytest.mark.parametrize(
    "stamp", ["3/14/22, 9:05\u202fAM - {}: ", "[14.03.22, 09:05:11] {}: ", "[09:05] <{}> "]
)
def test_a_chat_has_an_author_for_each_name(read, tmp_path, stamp):
    said = [("Cy", "At 5:30?\nOr later"), ("Di Li", "note: yes"), ("Cy", "<Media omitted>")]
    chat = "".join(stamp.format(name) + words + "\n" for name, words in said)
    for corpus in (read(chat, "chat.txt"), read_corpus(tmp_path)):
        assert (corpus.authors, corpus.texts()) == (["Cy", "Di Li"], [said[0][1], said[1][1]])
    assert read_corpus(tmp_path / "{author}.txt").authors == ["chat"]
    diary = "3/14/22, 9:05 AM - Woke up.\n3/14/22, 9:30 AM - Plan: none.\n"
    assert read(diary, "diary.txt").texts() == [diary.strip()]


def test_a_chat_may_have_a_title_and_the_apps_own_words(read):
    lines = ["Cy: so \u200e<This message was edited>", 'Cy changed the subject to "A: B"', "Di: no"]
    chat = "".join(f"3/14/22, 9:05 AM - {line}\n" for line in lines)
    assert read(chat, "chat.txt").texts() == ["so", "no"]
    assert read(f"Chat with Di\n\n{chat * 5}", "chat.txt").authors == ["Cy", "Di"]
    assert read(f"They wrote:\n{chat}I left.", "letter.txt").authors == ["letter"]


@pytest.mark.parametrize("seed", range(10))
def test_our_own_tables_read_back_as_written(tmp_path, seed):
    chance, parts = random.Random(seed), ["'", "@", "=", "-", "+", "5", "\t", "\n", '"', "a b"]
    cells = [["".join(chance.choices(parts, k=3)) + "x" for _ in range(20)] for _ in range(2)]
    frame = pl.DataFrame(cells, ["author", "text"])
    write_table(frame, path := tmp_path / chance.choice(["out.csv", "out.tsv"]))
    assert read_corpus(path).fingerprint() == read_corpus(frame).fingerprint()


def test_apostrophes_stay_in_a_table_that_we_did_not_write(read):
    assert read("author,text\na,'@di' she said\nb,@cy hi\n").texts()[0] == "'@di' she said"
