import gzip
import io
import random
import zipfile

import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.corpus import DOCUMENT_BREAK
from sociolect.corpus.covariate import split_by
from sociolect.io import limits, read_corpus


def author(*texts, attributes='lang="EN"'):
    documents = "".join(f"<document><![CDATA[{text}]]></document>" for text in texts)
    return f"<author {attributes}><documents>{documents}</documents></author>"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def labels(corpus):
    return {name: target.labels()[0] for name, target in corpus.targets.items()}


PAN = {"en/a.xml": author("x &amp; y", ""), "en/truth.txt": "a:::female:::canada\n"}
TRAITS = {"extroverted": 0.1, "stable": 0.2, "agreeable": 0.3, "conscientious": 0.4, "open": -0.5}


@pytest.mark.parametrize(
    ("truth", "edition", "expected"),
    [
        ("a:::MALE:::65-xx", "pan14", {"gender": "male", "age": "65-xx"}),
        ("a:::F:::XX-XX:::0.1:::0.2:::0.3:::0.4:::-0.5", "pan15", {"gender": "female", **TRAITS}),
        ("a;male;great britain\r\n", "pan17", {"gender": "male", "variety": "great britain"}),
        ("\ufeffa:::female\n\n", "pan18", {"gender": "female"}),
        ("a:::bot:::bot", "pan19", {"type": "bot", "gender": "bot"}),
        ("a:::NI", "pan20", {"class": "ni"}),
    ],
)
def test_labels_come_from_the_truth_file_alone(tmp_path, truth, edition, expected):
    leaky = author("x", attributes='lang="EN" age_group="18-24" class="1" type="blog"')
    corpus = read_corpus(write(tmp_path, {"a.xml": leaky, "truth.txt": truth}))
    assert (corpus.edition, labels(corpus)) == (edition, expected)
    assert (corpus.texts(), corpus.languages, corpus.genres) == (["x"], ["en"], ["blog"])


def test_pan_2013_has_its_labels_in_the_file_names(tmp_path):
    xml = "<author><conversations><conversation>a<br/>b</conversation></conversations></author>"
    corpus = read_corpus(write(tmp_path, {"f00_es_20s_male.xml": xml}))
    assert (corpus.authors, corpus.languages, corpus.texts()) == (["f00"], ["es"], ["a\nb"])
    assert labels(corpus) == {"gender": "male", "age": "20s"}


def test_test_labels_lie_beside_the_folder_or_are_given(tmp_path):
    write(tmp_path, {"nl/a.xml": author("x", attributes=""), "nl.txt": "a:::male\nb:::male"})
    write(tmp_path, {"other.txt": "a:::female"})
    corpus = read_corpus(tmp_path / "nl")
    assert (labels(corpus), corpus.languages) == ({"gender": "male"}, ["nl"])
    assert "1 label without text: b" in corpus.summary()
    given = read_corpus(tmp_path / "nl", labels=tmp_path / "other.txt")
    assert (labels(given), given.edition) == ({"gender": "female"}, "pan18")
    for source in ("nl", "nl.txt"):
        assert read_corpus(tmp_path / source, scoring=True).authors == ["a", "b"]


def test_nested_zips_read_as_the_folder_does(tmp_path):
    inner = zipped({**PAN, "__MACOSX/en/._a.xml": "junk"})
    write(tmp_path, {**PAN, "pan.zip": zipped({"set/english.zip": inner})})
    corpus = read_corpus(tmp_path / "pan.zip")
    assert corpus.fingerprint() == read_corpus(tmp_path / "en").fingerprint()
    assert corpus.texts() == ["x & y"]


def test_zip_limits(tmp_path, monkeypatch):
    deep = zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(PAN)})})})
    write(tmp_path, {"deep.zip": deep, "bomb.zip": zipped({"a.xml": author("x" * 1_000_000)})})
    with pytest.raises(SociolectError, match="nested"):
        read_corpus(tmp_path / "deep.zip")
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1000)
    with pytest.raises(SociolectError, match="expands"):
        read_corpus(tmp_path / "bomb.zip")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.xml": author("", " ")}, "the text is missing"),
        ({"a.xml": "<author><document>x</author>"}, r"a\.xml is not well-formed"),
        ({"a.xml": "<posts><post>x</post></posts>"}, "unknown kind.*data frame"),
        ({"a.xml": "<author>" + "<a>" * 5000 + "</a>" * 5000 + "</author>"}, "depth"),
        ({"a.xml": '<!DOCTYPE a [<!ENTITY e SYSTEM "a.xml">]><author>&e;</author>'}, "entities"),
        ({"a.xml": author("x"), "truth.txt": "a:::male\nb:::male:::x"}, "row 2 has 3 fields"),
        ({"a.xml": author("x"), "truth.txt": "a:::1:::2:::3"}, "known PAN edition"),
        ({"a.pdf": "x"}, "holds no PAN"),
        ({"a/b/c.txt": "x"}, "pattern"),
    ],
)
def test_refusals(tmp_path, files, message):
    with pytest.raises(SociolectError, match=message):
        read_corpus(write(tmp_path, files))


def test_blogs_need_not_be_xml_or_utf8(tmp_path):
    posts = ["R&B < jazz\0, I don’t know what that is", " ", "last"]
    blog = "".join(f"<date>0{n},May,2004</date>\n<post>{p}</post>\n" for n, p in enumerate(posts))
    content = f"<Blog>\n{blog.removesuffix('</post>' + chr(10))}".encode("cp1252")
    corpus = read_corpus(write(tmp_path, {"12.male.17.Non-Profit.Leo.xml": content}))
    assert corpus.documents["text"].to_list() == ["R&B < jazz, I don't know what that is", "last"]
    assert corpus.label_rows() == [("male", "17", "non-profit", "leo")]
    assert list(corpus.targets) == ["gender", "age"]
    assert list(split_by(corpus, "date")) == ["00,May,2004", "02,May,2004"]


def test_text_files_by_file_or_subfolder(tmp_path):
    files = {"al.txt": "one".encode("utf-16"), "bo/1.txt": "two", "bo/2.txt": "three"}
    write(tmp_path / "texts", {**files, "labels.txt": "author\tgender\nal\tF\n", "x.doc": "?"})
    corpus = read_corpus(tmp_path / "texts", labels=tmp_path / "texts/labels.txt")
    assert (corpus.authors, corpus.texts()) == (["al", "bo"], ["one", f"three{DOCUMENT_BREAK}two"])
    assert labels(corpus) == {"gender": "female"}
    assert "1 file ignored: x.doc" in corpus.summary()
    write(tmp_path, {"texts.zip": zipped({f"texts/{name}": text for name, text in files.items()})})
    assert read_corpus(tmp_path / "texts.zip").texts() == corpus.texts()


def test_a_pattern_takes_ids_and_labels_from_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"uk/a_b_1.txt": "x", "us/c_1.txt": "y", "us/c.md": "z"}))
    for pattern in ("{variety}/{author}_*.txt", tmp_path / "{Variety}/{author}_*.txt"):
        corpus = read_corpus(pattern)
        assert (corpus.authors, corpus.targets["variety"].labels()) == (["a_b", "c"], ["uk", "us"])
        assert any("1 file outside the pattern" in line for line in corpus.summary())
    with pytest.raises(SociolectError, match="No file fits"):
        read_corpus("{author}.text")


def test_a_text_file_is_one_author_unless_it_is_a_table(tmp_path):
    letter = "Dear Sir, or Madam\nI write, as the\nauthor, of this"
    write(tmp_path, {"letter.txt": letter, "table.txt": "author\ttext\na\tx\n"})
    write(tmp_path, {"other.txt": "id\tpost\na\tx\nb\ty\n"})
    corpus = read_corpus(tmp_path / "letter.txt")
    assert (corpus.authors, corpus.texts()) == (["letter"], [letter])
    assert read_corpus(tmp_path / "table.txt").authors == ["a"]
    with pytest.raises(SociolectError, match="text_column="):
        read_corpus(tmp_path / "other.txt")


def test_partitioned_parquet_is_one_table(tmp_path):
    frame = pl.DataFrame({"author": ["007", "7"], "text": ["x", "y"], "lang": ["en", "es"]})
    for row in frame.iter_rows(named=True):
        (folder := tmp_path / f"author={row['author']}").mkdir()
        pl.DataFrame([row]).drop("author").write_parquet(folder / "part-0.parquet")
    corpus = read_corpus(write(tmp_path, {"_SUCCESS": ""}))
    assert (corpus.authors, corpus.languages) == (["007", "7"], ["en", "es"])


@pytest.mark.parametrize("name", ["en/a.xml", "en/truth.txt", "1.male.17.Arts.Leo.xml", "pan.zip"])
def test_a_damaged_file_gives_a_corpus_or_our_own_error(tmp_path, name):
    other = zipped(PAN) if name == "pan.zip" else b"<Blog><date>1</date><post>x</post></Blog>"
    whole = PAN[name].encode() if name in PAN else other
    chance = random.Random(name)
    for _ in range(60):
        start = chance.randrange(len(whole))
        damaged = whole[:start] + chance.randbytes(2) + whole[start + chance.choice([0, 2, 999]) :]
        write(tmp_path, {**(PAN if name in PAN else {}), name: damaged})
        try:
            assert len(read_corpus(tmp_path).texts()) == 1
        except SociolectError as error:
            assert tmp_path.name in str(error)


@pytest.mark.parametrize(
    "name",
    ["pan15-first-release", "pan16", "pan17-semicolon-truth", "pan18", "pan19", "pan21", "pan22"],
)
def test_real_samples_of_each_edition(data, name):
    corpus = read_corpus(data / "formats" / name)
    assert len(corpus) == 8 and corpus.sizes.all() and corpus.targets
    assert all(target.known.all() for target in corpus.targets.values())


def test_no_real_blog_post_is_lost(data):
    files = list((data / "blogs").glob("*.xml"))
    corpus = read_corpus(data / "blogs")
    empty = next(int(line.split()[0]) for line in corpus.summary() if "empty document" in line)
    assert len(corpus) == len(files) == 1500
    assert corpus.documents.height + empty == sum(f.read_bytes().count(b"<post>") for f in files)


def test_a_programs_own_folders_are_not_data(tmp_path):
    rows = "author,text\na,x\n"
    write(tmp_path, {"_all/lang=en/0.csv": rows, "_all/_temporary/0/lang=en/0.csv": rows})
    corpus = read_corpus(tmp_path / "_all")
    assert corpus.texts() == ["x"]
    assert "1 file ignored: _temporary/0/lang=en/0.csv" in corpus.summary()
    write(tmp_path / "texts", {"_al_/1.txt": "x", "bo/1.txt": "y", "_temporary/1.txt": "z"})
    assert read_corpus(tmp_path / "texts").authors == ["_al_", "bo"]


def test_a_truth_row_of_2013_may_have_a_remark(tmp_path):
    truth = "a:::male:::30s:::remark\nb:::female:::10s\n"
    corpus = read_corpus(write(tmp_path, {"a.xml": author("x"), "truth.txt": truth}))
    assert labels(corpus) == {"gender": "male", "age": "30s"}


def test_a_word_document_is_named(tmp_path):
    write(tmp_path, {"essay.docx": zipped({"word/document.xml": "<w:document/>"})})
    with pytest.raises(SociolectError, match=r"a Word document.*plain text"):
        read_corpus(tmp_path / "essay.docx")


def test_only_finished_files_count_and_a_survey_counts_once(tmp_path):
    rows = "author,text\na,x\n"
    write(tmp_path, {"job/_temporary/0.csv": rows, "both/s.csv": rows, "both/s.sav": "$FL2"})
    with pytest.raises(SociolectError, match="holds no PAN"):
        read_corpus(tmp_path / "job")
    assert read_corpus(tmp_path / "both").texts() == ["x"]


def test_a_text_file_may_hold_a_web_page(tmp_path):
    assert read_corpus(write(tmp_path, {"a.txt": "<html><p>x</p></html>"})).texts() == ["x"]


ROWS = "author,text\na,x\n"


def test_notes_about_the_data_are_no_authors(tmp_path, caplog):
    about = {"README.txt": "About us", "LICENSE.txt": "Free"}
    for data in {"posts.csv": ROWS}, {"a.txt": "x"}:
        folder = write(tmp_path / str(len(next(iter(data)))), data | about)
        assert read_corpus(folder, unlabelled=True).authors == ["a"]
    assert not caplog.messages


@pytest.mark.parametrize(
    "files",
    [
        {"posts.csv": ROWS, "posts.jsonl": '{"author": "a", "text": "x"}'},
        {"posts.csv": ROWS, "posts.csv.gz": gzip.compress(ROWS.encode())},
        {"posts.csv": ROWS, "download.zip": zipped({"export/posts.csv": ROWS})},
        {"a.txt": "x", "download.zip": zipped({"a.txt": "x"})},
        {"en/a.xml": author("x"), "en.zip": zipped({"en/a.xml": author("x")})},
    ],
)
def test_a_copy_in_another_form_doubles_no_text(tmp_path, files):
    corpus = read_corpus(write(tmp_path, files))
    assert (corpus.authors, corpus.texts()) == (["a"], ["x"])
    assert any("1 file ignored" in line for line in corpus.summary())


def test_a_zip_with_other_rows_under_the_same_name_is_read(tmp_path):
    write(tmp_path, {"posts.csv": ROWS, "more.zip": zipped({"posts.csv": "author,text\nb,y\n"})})
    assert read_corpus(tmp_path).authors == ["a", "b"]


def test_a_pattern_opens_only_what_could_fit(tmp_path, monkeypatch):
    files = {"posts-1.csv": ROWS, "cut.zip": "PK", "other/cut.zip": "PK", "in/deep/p.csv": ROWS}
    monkeypatch.chdir(write(tmp_path, files))
    for pattern in "posts-*.csv", tmp_path / "p*.csv", "i*/*/p.csv", "i*/**/*.csv":
        assert read_corpus(pattern).texts() == ["x"]
    with pytest.raises(SociolectError, match=r"No file fits.*in/deep"):
        read_corpus("in/*.csv")


def test_a_pattern_may_name_zips_or_lead_into_one(tmp_path):
    write(tmp_path, {f"day-{n}.zip": zipped({"p.csv": f"author,text\n{n},x"}) for n in (1, 2)})
    assert read_corpus(tmp_path / "day-*.zip").authors == ["1", "2"]
    write(tmp_path, {"t.zip": zipped({"all/uk/al/1.txt": "x", "all/us/bo/1.txt": "y"})})
    with pytest.raises(SociolectError, match="Give a pattern"):
        read_corpus(tmp_path / "t.zip")
    assert read_corpus(tmp_path / "t.zip/all/*/{author}/*.txt").authors == ["al", "bo"]


def test_tables_saved_as_txt_are_no_authors(tmp_path):
    write(tmp_path, {f"{n}.txt": f"Author\tText\r\na{n}\tx\r\n".encode("utf-16") for n in (1, 2)})
    for source in tmp_path, tmp_path / "*.txt":
        assert read_corpus(source).authors == ["a1", "a2"]
