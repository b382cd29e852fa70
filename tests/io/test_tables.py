import codecs
import csv
import gzip
import io
import json
import random
import sys
import unicodedata
import zipfile
from pathlib import Path

import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.io import limits, read_corpus
from sociolect.io.bytes.failures import zstd

HEADER = ["author", "text", "gender"]
ROWS = [
    ["007", 'Él dijo: "¿qué?", y se fue; después\nllegó | él', "female"],
    ["NA", "'tis #1 for the señora's café, él está aquí", "male"],
    ["123456789012345678", "NA", "male"],
]
FRAME = pl.DataFrame(ROWS, schema=HEADER, orient="row")


def as_csv(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def as_workbook(rows, hidden=()):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes"])
    if hidden:
        draft = book.create_sheet("Draft")
        draft.sheet_state = "hidden"
        for row in hidden:
            draft.append(row)
    sheet = book.create_sheet("Posts")
    for row in rows:
        sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def as_parquet(frame=FRAME):
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()


def as_zip(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("export/posts.csv", content)
    return packed.getvalue()


FORMS = {
    "plain": as_csv,
    "semicolons": lambda: as_csv(delimiter=";"),
    "tabs": lambda: as_csv(delimiter="\t"),
    "pipes": lambda: as_csv(delimiter="|"),
    "all quoted": lambda: as_csv(quoting=csv.QUOTE_ALL),
    "backslashes": lambda: as_csv().replace('""', '\\"'),
    "crlf": lambda: as_csv().replace("\n", "\r\n"),
    "cr": lambda: as_csv().replace("\n", "\r"),
    "no last newline": lambda: as_csv().rstrip(),
    "bom": lambda: codecs.BOM_UTF8 + as_csv().encode(),
    "utf-16": lambda: as_csv().encode("utf-16"),
    "windows": lambda: as_csv().encode("cp1252"),
    "decomposed": lambda: unicodedata.normalize("NFD", as_csv()),
    "title and gaps": lambda: as_csv([["Export, May"], [], HEADER, ["", "", ""], *ROWS, []]),
    "index": lambda: as_csv([["", *HEADER], *([n, *row] for n, row in enumerate(ROWS))]),
    "r row names": lambda: as_csv(
        [HEADER, *([n, *row] for n, row in enumerate(ROWS))], quoting=csv.QUOTE_ALL
    ),
    "header spelling": lambda: as_csv([[" Author", "TEXT ", "Gender"], *ROWS]),
    "header repeated": lambda: as_csv([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "empty columns": lambda: as_csv(
        [[*row, "", ""] for row in (HEADER, *ROWS, HEADER)], quoting=csv.QUOTE_ALL
    ),
    "names like patterns": lambda: as_csv([[*HEADER, "*", "^a$"], *([*row, 1, 2] for row in ROWS)]),
    "qualtrics": lambda: as_csv([HEADER, ["Who?", "Why?", "?"], ['{"ImportId":"Q"}'] * 3, *ROWS]),
    "gzip": lambda: gzip.compress(as_csv().encode()),
    "zstd": lambda: zstd.compress(as_csv().encode()),
    "questions": lambda: as_csv([HEADER, ["What is your id?", "Tell us", "Gender"], *ROWS]),
    "totals": lambda: as_csv([HEADER, *ROWS, [], ["Total", "3", ""]]),
    "json by column": lambda: FRAME.to_pandas().to_json(),
    "json by row": lambda: FRAME.to_pandas().to_json(orient="index"),
    "hidden sheet": lambda: as_workbook([HEADER, *ROWS], hidden=[HEADER, ["old", "draft", "F"]]),
    "zip": lambda: as_zip(as_csv()),
    "json lines": FRAME.write_ndjson,
    "json array": lambda: json.dumps(FRAME.to_dicts(), indent=2),
    "json wrapped": lambda: json.dumps({"count": 3, "data": FRAME.to_dicts()}),
    "parquet": as_parquet,
    "workbook": lambda: as_workbook([["Export"], [], HEADER, *ROWS]),
}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_table_from_a_file_or_a_pipe(form, read, monkeypatch):
    content = as_bytes(FORMS[form]())
    assert read(content).fingerprint() == read_corpus(FRAME).fingerprint()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read_corpus("-").fingerprint() == read_corpus(FRAME).fingerprint()


def test_only_a_repeated_header_is_left_out(read):
    assert read('author,text,,\na,x,,\nb,5" disk,,\nc,text,,\n').authors == ["a", "b", "c"]
    for header in "author,text", '"author","text"':
        assert read(f"\ufeff{header}\na,x\n\ufeff{header}\nb,y\n").authors == ["a", "b"]


@pytest.mark.parametrize("piece_size", [64, 100_000])
@pytest.mark.parametrize(
    "header",
    [
        "text,author,gender,age",
        "author,text,age,gender",
        '\ufeff"Age","Gender","Text","Author"',
        "author,text,gender,party",
    ],
)
def test_joined_files_with_other_columns_are_refused(read, header, piece_size, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_SIZE", piece_size)
    first = "author,text,gender,age\n" + "a,x,f,30\n" * 20
    with pytest.raises(SociolectError, match=r"row 22 is the header of another table.*folder"):
        read(f"{first}{header}\n1,2,3,4\n")


def test_cells_that_spell_names_of_columns_are_no_header(read):
    assert read("author,text,role\na,text,author\ntext,x,role\n").authors == ["a", "text"]
    assert read("author,text,1,2,3\n1,x,3,1,2\n2,y,1,2,3\n").authors == ["1", "2"]
    assert read("author,text\na,x\nAuthor,TEXT\nb,y\n").authors == ["a", "b"]
    assert read("author,text,age\na,x,1\nuser,text,age\nb,y,2\n").authors == ["a", "b"]


def test_columns_name_a_table_without_a_header(read):
    assert read(as_csv(ROWS), columns="author,text,gender").authors == sorted(FRAME["author"])


def test_quotes_in_an_unquoted_table_swallow_no_rows(read):
    texts = ['"open', 'a 5" disk"', '"Hi" she said']
    for count in (2, 3):
        rows = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts[:count]))
        assert read(f"author\ttext\n{rows}").texts() == texts[:count]
    assert read('author,text\na,5" disk\nb,7" disk\n').texts() == ['5" disk', '7" disk']


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_accents_that_come_late(read, encoding, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_SIZE", 100_000)
    content = "author,text\n" + f"a,{'plain ' * 100}\n" * 500 + "b,déjà vu à la française\n"
    assert read(content.encode(encoding)).texts()[1] == "déjà vu à la française"


def test_the_encoding_can_be_named(read):
    assert read("author,text\na,да\n".encode("cp866"), encoding="cp866").texts() == ["да"]


def test_nested_json_fields_long_numbers_and_half_emoji(read):
    lines = '{"user": {"id": 123456789012345678901}, "body": "cut \\ud83d", "tags": [{"a": 1}]}\n'
    corpus = read(lines, author_column="user.id", text_column="body")
    assert (corpus.authors, corpus.texts()) == (["123456789012345678901"], ["cut \ufffd"])


def test_json_lists_of_posts(read):
    joined = [f"x{DOCUMENT_BREAK}y"]
    assert read('{"author": "a", "text": ["x", "y"]}').texts() == joined
    assert read('{"author": "a", "posts": [{"text": "x"}, {"text": "y"}]}').texts() == joined


def test_no_json_list_of_posts_is_lost_without_a_word(read, caplog):
    posts = [[{"author": name, "text": "x"}] for name in "abc"]
    export = {"users": [{"id": 1}], "more": {"quoted": posts[2]}, "old": posts[0], "new": posts[1]}
    assert read(json.dumps(export)).authors == ["a", "b"]
    assert "lists read as one: new, old" in caplog.text
    assert "lists ignored: more.quoted" in caplog.text
    user = {"author": "a", "posts": [{"text": "x"}], "replies": [{"text": "y"}]}
    assert read(json.dumps(user)).texts() == [f"x{DOCUMENT_BREAK}y"]
    assert read(json.dumps(user), text_column="replies.text").texts() == ["y"]


def test_replies_below_a_text_are_not_lost_without_a_word(read, caplog):
    posts = [{"author": "a", "text": "x", "links": [{"url": "u"}], "replies": []}] * 200
    assert read(json.dumps(posts)).authors == ["a"]
    assert "ignored" not in caplog.text
    posts.append(posts[0] | {"replies": [{"data": {"author": "b", "text": "y"}}]})
    for content in (
        json.dumps(posts),
        json.dumps({"posts": posts}),
    ):
        caplog.clear()
        assert read(content).authors == ["a"]
        assert caplog.text.rstrip().endswith("lists ignored: replies")
    read_corpus(pl.DataFrame(posts[::-1]))
    assert "the frame: lists ignored: replies" in caplog.text


def test_json_keyed_by_id_may_hold_lists_of_posts(read):
    users = {name: {"gender": "F", "posts": [{"text": name * 2}]} for name in "ab"}
    corpus = read(json.dumps(users))
    assert (corpus.authors, corpus.texts()) == (["a", "b"], ["aa", "bb"])
    threads = {f"t{name}": {"posts": [{"user": name, "text": "x"}]} for name in "ab"}
    assert read(json.dumps(threads), author_column="user").authors == ["a", "b"]


def test_the_id_of_a_post_is_not_taken_for_that_of_its_owner(read):
    user = json.dumps({"id": 1, "posts": [{"id": 8, "text": "x"}, {"id": 9, "text": "y"}]})
    with pytest.raises(SociolectError, match=r"text_column='posts.text'.*author_column='posts.id'"):
        read(user, author_column="id")
    assert read(user, author_column="id", text_column="posts.text").authors == ["1"]
    assert read(user, author_column="posts.id", text_column="posts.text").authors == ["8", "9"]
    thread = json.dumps({"author": "a", "replies": [{"author": "b", "text": "x"}]})
    assert read(thread).authors == ["b"]


def test_nested_parquet_fields(read):
    content = as_parquet(pl.DataFrame({"user": [{"id": 7}], "text": ["x"]}))
    assert read(content, author_column="user.id").authors == ["7"]


def test_numbers_in_a_workbook(read):
    assert read(as_workbook([HEADER, [7, 12, "F"]])).documents.row(0)[:2] == ("7", "12")
    with pytest.raises(SociolectError, match="rounded"):
        read(as_workbook([HEADER, [123456789012345678, "x", "F"]]))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("author,text\n", {}, "has no rows"),
        ("user,text\na,x\n", {}, "no column 'author'.*user, text.*author_column="),
        ("author,body\na,x\n", {}, "text_column="),
        ("author,text,Text\na,x,y\n", {}, "two columns named 'text'"),
        ("author,text\na,x\n,y\n", {}, "row 3 has no author id"),
        ("author,text\na,x\nb,one, two\n", {}, "row 3 has 3 cells"),
        ("author,text,age\na,one\ntwo,30\n", {}, "row 2 has 2 cells"),
        ('author,text\na,"open\nb,x\n', {}, "row 2 has an unclosed quote"),
        ("author,text\n1.23457E+17,x\n", {}, "rounded"),
        (b"author,text\na,caf\xe9 au lait\n", {"encoding": "utf-8"}, "not utf-8 text near"),
        ("author,text\na,x\n", {"encoding": "klingon"}, "is unknown"),
        ('{"author": "a", "text": "x"}\n{"author": b}\n', {}, "line 2 is not valid JSON"),
        ('[{"author": "a", "text": "x"},', {}, "cut short"),
        ('{"a":' * 5000, {}, "nested"),
        (gzip.compress(b"author,text\na,x\n", mtime=0)[:-9], {}, "cut short"),
        ("<!DOCTYPE html><html>Sign in</html>", {}, "a web page"),
        (gzip.compress(b"RDX3\nX\n", mtime=0), {}, "R data.*write.csv"),
        ('{"author": "a", "text": [{"body": "x"}]}', {}, "text_column='text.body'"),
        ("%PDF-1.7", {}, "a PDF document.*pdftotext"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) and value.isprintable() else "",
)
def test_refusals_name_the_file_and_the_cause(read, content, options, message):
    with pytest.raises(SociolectError, match=message):
        read(content, **options)


def test_a_model_or_an_empty_name_in_place_of_a_corpus():
    with pytest.raises(SociolectError, match="is a model, not a corpus"):
        read_corpus(Path(__file__).parents[1] / "models" / "format-1" / "ngram.sociolect")
    with pytest.raises(SociolectError, match="an empty name"):
        read_corpus("")


def test_a_missing_file(tmp_path):
    with pytest.raises(SociolectError, match=r"gone\.csv does not exist"):
        read_corpus(tmp_path / "gone.csv")


def test_a_long_cell_is_read_up_to_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_SIZE", 50_000)
    text = 'a "long", long\nline ' * 30_000 + "end"
    frame = pl.DataFrame({"author": ["a", "b"], "text": [text, "x"]})
    contents = frame.write_csv(), frame.write_ndjson()
    assert [read(content).texts() for content in contents] == [[text, "x"]] * 2
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 200_000)
    for content in (*contents, as_parquet(frame)):
        with pytest.raises(SociolectError, match="the limit for one document"):
            read(content)


def test_a_quote_left_open_is_refused_at_the_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_SIZE", 500_000)
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 4_000_000)
    rows = 'author,text\na,"' + "many words\n" * 300_000
    assert read(rows + '"\nb,x\n').authors == ["a", "b"]
    with pytest.raises(SociolectError, match=r"row 2 \(is a quote left open"):
        read(rows + "many words\n" * 300_000)


def test_compressed_files_may_not_expand_without_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1000)
    with pytest.raises(SociolectError, match="expands"):
        read(gzip.compress(b"author,text\n" + b"a,x\n" * 200_000))


@pytest.mark.parametrize("seed", range(30))
def test_any_texts_survive_any_cut_into_blocks(seed, read, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(limits, "PIECE_SIZE", chance.randrange(100, 200))
    parts = ['"', ",", ";", "\t", "\n", "\r\n", "\\", "'", "#", " ", "é", "🙂", "word", "{"]
    rows = [
        [f"é{n % 7}", "".join(chance.choices(parts, k=chance.randrange(30)))] for n in range(25)
    ]
    frame = pl.DataFrame(rows, schema=HEADER[:2], orient="row")
    gaps = [row for full in rows for row in ([full, []] if chance.random() < 0.1 else [full])]
    table = as_csv([HEADER[:2], *gaps], delimiter=chance.choice(",;\t"), lineterminator="\r\n")
    for content in (table.encode(chance.choice(["utf-8", "utf-16"])), frame.write_json()):
        assert read(content).texts() == read_corpus(frame).texts()


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_gives_a_corpus_or_our_own_error(form, read):
    chance, whole = random.Random(form), as_bytes(FORMS[form]())
    for _ in range(12):
        start = chance.randrange(len(whole))
        noise = chance.choice([b"", b'"', b"\n", b"\0", b",", b"[", chance.randbytes(3)])
        try:
            corpus = read(whole[:start] + noise + whole[start + chance.choice([0, 1, 9, 999]) :])
        except SociolectError as error:
            assert "posts.dat" in str(error)
        else:
            assert len(corpus.texts()) == len(corpus) > 0


def test_zstandard_with_the_long_window_of_reddits_dumps(read, tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 29})
    content = packer.compress(FRAME.write_ndjson().encode()) + packer.flush()
    assert (
        read(content, "RC_2020-01.zst").texts()
        == read_corpus(tmp_path).texts()
        == read_corpus(FRAME).texts()
    )


def test_a_formatted_message_is_one_document(read):
    parts = ["go ", {"type": "link", "text": "there"}, "!"]
    messages = [{"actor": "Di", "text": ""}, {"from": "Cy", "text": parts}]
    for export in ({"messages": messages}, {"chats": {"list": [{"messages": messages}]}}):
        corpus = read(json.dumps(export), author_column="from")
        assert (corpus.authors, corpus.texts()) == (["Cy"], ["go there!"])
