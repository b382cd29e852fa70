import re

import numpy as np
import polars as pl
import pytest

from sociolect._base.errors import SociolectError
from sociolect.io import read_corpus


def frame(name, labels):
    authors = [f"{number:03}" for number in range(len(labels))]
    return pl.DataFrame({"author": authors, "text": "words", name: labels})


def target(request, labels, *maps):
    name = request.partition(":")[0]
    return read_corpus(frame(name, labels), targets=[request], maps=maps).targets[name]


def proposed_maps(error):
    return re.findall(r"maps=\['([^']*)'\]", str(error))


@pytest.mark.parametrize(
    ("name", "written", "read"),
    [
        ("gender", ["M", " Male", "f", "", "NA"], ["male", "male", "female", None, None]),
        ("gender", [1, 2, 3], ["1", "2", "3"]),
        ("age", ["50-XX", "18 – 24", "XX-XX"], ["50-xx", "18-24", None]),
        ("party", ["red", ".a", ".Z", "\u200ered"], ["red", None, None, "red"]),
        ("size", ["M", "None"], ["m", "none"]),
        ("smoker", [0.0, 1.0, float("nan")], ["0", "1", None]),
        ("smoker:number", [0, 1], [0, 1]),
        ("score", ["0,5", "-1,25", "2"], [0.5, -1.25, 2]),
        ("score", ["1,234", "0,512", "３", "#DIV/0!"], [1.234, 0.512, 3, None]),
        ("score", ["1.250", "4.000", "3"], [1.25, 4, 3]),
        ("score", [-1, 0, 1, 2], [-1, 0, 1, 2]),
        ("age", [18, 45, 99], [18, 45, 99]),
        ("score:class", [1, 2, 3], ["1", "2", "3"]),
        ("open", [0.1, 0.2], [0.1, 0.2]),
    ],
)
def test_spellings_and_kinds(name, written, read):
    assert target(name, written).labels() == read


def test_bands_are_in_natural_order():
    assert target("age", ["100-xx", "10-99", "5-9"]).classes == ("5-9", "10-99", "100-xx")


@pytest.mark.parametrize(
    ("written", "maps", "read"),
    [
        (["50-64", "65-XX", "18-24"], ["age:50-64,65-xx=50-xx"], ["50-xx", "50-xx", "18-24"]),
        ([13, 17, 20, 40], ["Age:..17=young;30..=old", "age:..=NA"], ["young"] * 2 + [None, "old"]),
        (["a", "b"], ["age:a=b;b=a"], ["b", "a"]),
        ([8.0, 9, 8.9, 7.5, 7], ["age:8,9=NA"], [None, None, 8.9, 7.5, 7]),
        (["old, wise", "new"], ["age:old, wise=old"], ["old", "new"]),
    ],
)
def test_maps(written, maps, read):
    assert target("age", written, *maps).labels() == read


@pytest.mark.parametrize(
    ("name", "written", "read"),
    [
        ("score", [1, 3, 5, -99], [1, 3, 5, None]),
        ("x", [*range(20, 70), 98, 99, 99], [*range(20, 70), None, None, None]),
        ("x", [*range(20, 70), 430], [*range(20, 70), None]),
        ("x", [*range(1950, 2000), 197], [*range(1950, 2000), None]),
        ("x", [*range(1, 6)] * 9 + [8, 9, 9, 9], [*range(1, 6)] * 9 + [None] * 4),
        ("x", [*range(11)] * 4 + [-1, -8, -8, 99], [*range(11)] * 4 + [None] * 4),
        ("x", [*range(20, 103, 4), *[99] * 20], [*range(20, 103, 4), *[None] * 20]),
        ("age", [*range(18, 90, 8), 200], [*range(18, 90, 8), None]),
        ("x", [*range(1, 11), -1], [*range(1, 11), None]),
        ("score", [1, 2, 999], ["1", "2", None]),
        ("score", ["1", "3", "5", "refused"], [1, 3, 5, None]),
        ("age", ["18-24", "50-64", "65-xx", "50-xx"], ["18-24", "50-xx", "50-xx", "50-xx"]),
        ("age", ["18-24", "25-34", "19", "30", "70"], ["18-24", "25-34", "18-24", "25-34", None]),
    ],
)
def test_the_map_that_a_message_proposes_settles_it(name, written, read):
    with pytest.raises(SociolectError) as refusal:
        target(name, written)
    assert target(name, written, proposed_maps(refusal.value)[0]).labels() == read


@pytest.mark.parametrize("size", [30, 300])
def test_skewed_numbers_are_no_slips(size):
    chance = np.random.default_rng(size)
    for _ in range(10):
        for values in (chance.lognormal(10, 1, size), 10 * chance.pareto(0.8, size)):
            assert target("x", values.round()).labels() == values.round().tolist()


def test_a_language_can_be_mapped():
    assert read_corpus(frame("lang", ["Dutch"]), maps="lang:dutch=nl").languages == ["nl"]


def test_a_suspected_code_can_be_declared_real():
    assert target("score", [1, 3, -99], "score:-99=-99").labels() == [1, 3, -99]


@pytest.mark.parametrize(
    ("written", "maps", "message"),
    [
        ([13, 20, 40], ["age:13..17=teen"], "covers the age values 20, 40"),
        ([1, 2], ["age=1"], "not of the form"),
        ([1, 2], ["age:5..1=x"], "lower number first"),
        ([1, 2], ["aeg:1=2"], "no column 'aeg'"),
        (["1,234", "900", "12"], [], "thousands or decimals"),
        (["1,234", "0.5", "12"], [], "thousands or decimals"),
        (["45.000", "1.250", "900"], [], "1.250 the point may mark thousands"),
        (["45,000", "900"], ["age:..999=low;1000..=high"], "thousands or decimals"),
        (["", "NA"], [], "no author has a label"),
    ],
)
def test_refusals(written, maps, message):
    with pytest.raises(SociolectError, match=message):
        target("age", written, *maps)


def test_a_map_that_changes_nothing_is_reported():
    corpus = read_corpus(frame("age", ["young", "old"]), maps=["age:yuong=child"])
    assert "maps=: no age value becomes child" in corpus.summary()


def test_two_labels_for_one_author_show_both_rows_but_do_not_stop_a_prediction(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("author,text,gender\na,x,F\nb,y,F\na,z,M\n")
    with pytest.raises(SociolectError, match=r"'F' \(.*row 2\) and 'M' \(.*row 4\)"):
        read_corpus(path)
    assert read_corpus(path, unlabelled=True).authors == ["a", "b"]


def test_ids_survive_the_join_to_a_labels_file(tmp_path):
    ids = ["007", "123456789012345678", "7", "NA", "null"]
    (tmp_path / "posts.csv").write_text("user,text\n" + "".join(f"{id_},None\n" for id_ in ids))
    rows = "".join(f"{id_};{number}\n" for number, id_ in enumerate(ids[:4]))
    (tmp_path / "labels.csv").write_text(f"User;Age\n{rows}gone;9\n")
    options = {"author_column": "user", "labels": tmp_path / "labels.csv"}
    corpus = read_corpus(tmp_path / "posts.csv", **options)
    assert (corpus.authors, corpus.texts()) == (ids, ["None"] * 5)
    assert corpus.targets["age"].labels() == [0, 1, 2, 3, None]
    assert read_corpus(tmp_path / "posts.csv", labelled_only=True, **options).authors == ids[:4]
    assert "gone" in read_corpus(tmp_path / "posts.csv", scoring=True, **options).authors


def test_labels_that_match_nobody_show_both_kinds_of_id():
    with pytest.raises(SociolectError, match=r"like 000, .* like 0"):
        read_corpus(frame("x", [1]), labels=pl.DataFrame({"author": [0], "age": [30]}))
