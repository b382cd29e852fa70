import csv
import errno
from xml.etree import ElementTree

import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect._base.files import atomic_path
from sociolect.io import write_table
from sociolect.io.pan.answers import pan_answers_in
from sociolect.io.predictions import read_predictions
from sociolect.io.writing import check_output, check_output_folder

ODD_IDS = sorted(
    [
        "007",
        "NA",
        "-5",
        "=1+1",
        "'=1+1",
        "@al",
        "../up",
        "a/b",
        "a_b",
        "Ab",
        "ab",
        'q"<&>',
        "nul",
        "\x1b[2J",
        "é" * 300,
        "two\nlines",
    ]
)


def write_pan_answers(frames, folder, edition):
    with pan_answers_in(folder, edition) as add:
        for frame in frames:
            add(frame)


def answers(authors, **targets):
    return pl.DataFrame({"author": authors, "lang": "en", **targets})


def failing(frame):
    yield frame
    raise KeyboardInterrupt


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet"])
def test_tables_read_back_to_the_original_ids(tmp_path, suffix):
    frame = pl.DataFrame({"author": ODD_IDS, "=x": "-a", "=x.-a": 0.5, "open": float("nan")})
    write_table([frame[:3], frame[3:]], tmp_path / f"out{suffix}")
    assert read_predictions(tmp_path / f"out{suffix}").to_dict(as_series=False) == {
        "author": ODD_IDS,
        "=x": ["-a"] * len(ODD_IDS),
        "open": [None] * len(ODD_IDS),
    }


def test_csv_holds_no_formulas_and_leaves_numbers_alone(capsys):
    write_table([pl.DataFrame({"=h": ["=1", "+a", "@b", "-5", "a-b"], "n": -0.5})], None)
    rows = list(csv.reader(capsys.readouterr().out.splitlines()))
    assert [row[0] for row in rows] == ["'=h", "'=1", "'+a", "'@b", "-5", "a-b"]
    assert rows[1][1] == "-0.5"


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_interruption_leaves_the_earlier_table_whole(tmp_path, name):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_table(failing(answers(["a"])), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_full_disk_is_a_message(tmp_path):
    with pytest.raises(SociolectError, match="No space"), atomic_path(tmp_path / "model"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not list(tmp_path.iterdir())


def test_outputs_are_checked_before_the_work(tmp_path):
    for name in ("posts.csv", "truth.txt"):
        (tmp_path / name).write_text("x")
    (tmp_path / "link.csv").symlink_to(tmp_path / "posts.csv")
    check_output(tmp_path / "new.csv", [tmp_path / "posts.csv", "-", None])
    for path, message in [
        (tmp_path / "link.csv", "also an input"),
        (tmp_path / "truth.txt", "part of the input"),
        (tmp_path / "gone/out.csv", "Cannot write"),
        (tmp_path, "is a folder"),
    ]:
        with pytest.raises(SociolectError, match=message):
            check_output(path, [tmp_path / "posts.csv", tmp_path])
    with pytest.raises(SociolectError, match=r"\.parquet"):
        write_table([], tmp_path / "out.xls")


def test_an_output_never_replaces_a_file_of_an_input_folder_or_pattern(tmp_path):
    for name in ("tables/a.csv", "pan/a.xml", "pan/b.xml", "pan/earlier.csv", "uk/al_1.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("x")
    for path, source in [
        ("tables/a.csv", "tables"),
        ("tables/a.csv", "**/*.csv"),
        ("uk/al_1.txt", "{variety}/{author}_*.txt"),
    ]:
        with pytest.raises(SociolectError, match="part of the input"):
            check_output(tmp_path / path, [tmp_path / source])
    check_output(tmp_path / "pan/earlier.csv", [tmp_path / "pan", tmp_path / "tables/*.csv"])
    check_output_folder(tmp_path / "pan-answers", [tmp_path / "pan"])
    with pytest.raises(SociolectError, match="part of the input"):
        check_output_folder(tmp_path / "pan/answers", [tmp_path / "pan"])


def test_a_pan_folder_is_checked_before_the_work_and_not_left_by_a_failure(tmp_path):
    with pytest.raises(KeyboardInterrupt), pan_answers_in(tmp_path / "new/out", "pan17"):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
    (tmp_path / "en").mkdir()
    (tmp_path / "en/a.xml").write_text("<author><document>Hi</document></author>")
    with (
        pytest.raises(SociolectError, match="not a PAN"),
        pan_answers_in(tmp_path, "pan17", ["en"]),
    ):
        pytest.fail("the work has started")


@pytest.mark.parametrize(
    ("edition", "targets", "file", "attributes"),
    [
        ("pan14", {"age": "18-24"}, "a.xml", {"type": "blog", "age_group": "18-24"}),
        ("pan15", {"open": -0.25}, "a.xml", {"type": "twitter", "open": "-0.250000"}),
        ("pan17", {"variety": "new zealand"}, "en/a.xml", {"variety": "new zealand"}),
        ("pan18", {"gender": "male"}, "en/a.xml", {"gender_txt": "male"}),
        ("pan19", {"type": "bot", "gender": "bot"}, "en/a.xml", {"type": "bot", "gender": "bot"}),
        ("pan20", {"class": "ni"}, "en/a.xml", {"type": "NI"}),
        (None, {"party": "green"}, "a.xml", {"party": "green"}),
    ],
)
def test_pan_answers_of_each_edition(tmp_path, edition, targets, file, attributes):
    write_pan_answers([answers(["a"], genre="blog", **targets)], tmp_path, edition)
    assert ElementTree.parse(tmp_path / file).getroot().attrib == {
        "id": "a",
        "lang": "en",
        **attributes,
    }
    expected = {"author": "a", **{name: str(value) for name, value in targets.items()}}
    assert read_predictions(tmp_path).to_dicts() == [expected]


def test_no_id_escapes_the_folder_or_overwrites_another(tmp_path):
    write_pan_answers([answers(ODD_IDS, gender="male")], tmp_path / "out", "pan15")
    files = list(tmp_path.rglob("*.xml"))
    assert {file.parent for file in files} == {tmp_path / "out"}
    assert len({file.name.lower() for file in files}) == len(ODD_IDS)
    assert read_predictions(tmp_path / "out")["author"].to_list() == ODD_IDS


def test_stale_answers_go_only_when_the_new_ones_are_ready(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write_pan_answers([answers(["old"], gender="male")], tmp_path, "pan17")
    with pytest.raises(KeyboardInterrupt):
        write_pan_answers(failing(answers(["new"], gender="male")), tmp_path, "pan17")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["en", "notes.txt", "old.xml"]
    write_pan_answers([answers(["new"], gender="male")], tmp_path, "pan17")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["en", "new.xml", "notes.txt"]


@pytest.mark.parametrize("name", ["a.xml", "en/a.xml"])
def test_a_corpus_is_never_overwritten_by_answers(tmp_path, name):
    (tmp_path / "en").mkdir()
    (tmp_path / name).write_text('<author id="a"><document>x</document></author>')
    with pytest.raises(SociolectError, match="not a PAN answer"):
        write_pan_answers([answers(["a"], gender="male")], tmp_path, "pan17")
    assert "document" in (tmp_path / name).read_text()


def test_two_predictions_for_one_author_are_refused(tmp_path):
    (tmp_path / "out.csv").write_text("author,gender\na,M\nb,F\na,F\n")
    with pytest.raises(SociolectError, match=r"row 2 and .*row 4"):
        read_predictions(tmp_path / "out.csv")
