import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, people, posts
from scipy.stats.contingency import association, crosstab

import sociolect
from sociolect.analysis.audit import overlap
from sociolect.analysis.audit.description import count_words
from sociolect.cli import main

GENDERS = ("female", "male")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def findings(corpus, other=None):
    return {finding.code: finding for finding in sociolect.check(corpus, other).findings}


def alternating(authors):
    return [{"gender": GENDERS[row % 2]} for row in range(authors)]


def test_a_sound_corpus_is_described_and_has_no_findings(rng):
    labels = [
        {**own, "open": row % 7 / 10, "lang": "en"} for row, own in enumerate(alternating(42))
    ]
    labels[0]["gender"] = None
    audit = sociolect.check(corpus_of([posts(rng, 5) for _ in labels], labels))
    found = json.loads(json.dumps(audit.to_dict(), allow_nan=False))
    assert found["findings"] == []
    assert (found["authors"], found["documents"], found["words"]) == (42, 210, 2100)
    assert found["languages"] == {"en": 42}
    assert found["targets"]["gender"]["classes"] == {"female": 20, "male": 21}
    assert found["targets"]["gender"]["missing"] == 1
    assert found["targets"]["open"]["mean"] == pytest.approx(0.3)


def test_words_are_counted_for_empty_short_and_very_long_texts():
    counts = [0, 3, 300_000, 0, 1, 2, 0]
    corpus = corpus_of([["so, " * count] for count in counts])
    assert count_words(corpus).tolist() == counts


def test_shared_text_names_the_groups_and_tells_of_genres(rng):
    documents = [posts(rng) for _ in range(30)]
    documents[25] = documents[3]
    genres = [{"genre": "blog" if row < 15 else "chat"} for row in range(30)]
    finding = findings(corpus_of(documents, genres))["shared-text"]
    assert finding.authors == ["a0003", "a0025"]
    assert finding.groups == [finding.authors]
    assert "crosses genres" in finding.cause


def test_text_too_widespread_to_group_is_still_reported(rng):
    documents = [posts(rng)] * 20 + [posts(rng) for _ in range(20)]
    finding = findings(corpus_of(documents))["shared-text"]
    assert (len(finding.authors), finding.groups) == (20, [])


def test_same_person(rng):
    assert len(findings(corpus_of(*people(rng, 20, 3)))["same-person"].groups) == 20


def test_a_test_corpus_that_shares_text_or_ids(rng):
    documents = [posts(rng) for _ in range(30)]
    documents[9] = documents[8]
    train = corpus_of(documents)
    copied = corpus_of([posts(rng), documents[4][:10] + posts(rng, 10)], prefix="b")
    assert overlap(train, copied).rows.tolist() == [4]
    finding = sociolect.check(train, copied).findings[0]
    assert (finding.authors, finding.other_authors) == (["a0004"], ["b0001"])
    same_ids = corpus_of([posts(rng), posts(rng)])
    assert overlap(train, same_ids).rows.tolist() == [0, 1]
    assert findings(train, same_ids)["same-id"].authors == ["a0000", "a0001"]
    rows, reasons = overlap(train, corpus_of([posts(rng)], prefix="b"))
    assert (len(rows), reasons) == (0, [])


def test_a_test_corpus_with_the_same_people_and_other_column_order(rng):
    documents, labels = people(rng, 30, 2)
    train = corpus_of(documents[::2], labels[::2])
    reordered = [dict(reversed(own.items())) for own in labels[1:30:2]]
    test = corpus_of(documents[1:30:2], reordered, prefix="b")
    assert overlap(train, test).rows.tolist() == list(range(15))
    assert len(findings(train, test)["same-person"].other_authors) == 15


def test_a_ring_of_copies_across_two_corpora(rng):
    script = posts(rng)
    train = corpus_of([script] * 20 + [posts(rng) for _ in range(20)])
    assert overlap(train, corpus_of([script], prefix="b")).rows.tolist() == list(range(20))


def test_tiny_classes_constant_labels_and_little_text(rng):
    labels = [{**own, "variety": "canada"} for own in alternating(40)]
    labels[5]["gender"] = "mael"
    documents = [posts(rng, 3) for _ in labels]
    documents[1], documents[2] = ["ok then"], [""]
    found = findings(corpus_of(documents, labels))
    assert set(found) == {"tiny-class", "constant-label", "little-text"}
    assert found["tiny-class"].authors == ["a0005"]
    assert "mael (1)" in found["tiny-class"].cause
    assert found["constant-label"].target == "variety"
    assert found["little-text"].authors == ["a0001", "a0002"]


@pytest.mark.parametrize(
    ("authors", "damaged"),
    [
        (["9.06e17", "9,06E17", "#NAME?", "17"], 3),
        (["906123456789012000", "906123456789013000", "1234"], 2),
        (["12e34", "1e5", "3.14", "906123456789012000", "906123456789012345"], 0),
    ],
)
def test_damaged_ids(rng, authors, damaged):
    frame = pl.DataFrame({"author": authors, "text": posts(rng, len(authors))})
    finding = findings(sociolect.read_corpus(frame)).get("damaged-id")
    assert (finding.authors if finding else []) == sorted(authors[:damaged])


def test_check_lists_the_rounded_ids_that_the_reader_refuses(tmp_path, capsys):
    texts, labels = str(tmp_path / "posts.csv"), str(tmp_path / "labels.csv")
    Path(texts).write_text("author,text\n9.06e+17,one post\n17,another post\n")
    Path(labels).write_text("author,gender\n9.06e+17,F\n17,M\n")
    with pytest.raises(sociolect.SociolectError, match="spreadsheet"):
        sociolect.read_corpus(texts)
    found = {one.code: one.authors for one in sociolect.check(texts).findings}
    assert found["damaged-id"] == ["9.06e+17"]
    with pytest.raises(SystemExit) as stop:
        main(["check", texts, "--labels", labels, "--json"])
    assert stop.value.code == 0
    shown = {one["code"]: one["authors"] for one in json.loads(capsys.readouterr().out)["findings"]}
    assert shown["damaged-id"] == ["9.06e+17"]


@pytest.mark.parametrize(("column", "code"), [("genre", "genre"), ("lang", "language")])
def test_a_label_that_goes_with_genre_or_language(rng, column, code):
    side = rng.integers(2, size=300)
    gender = side ^ (rng.random(300) < 0.2)
    labels = [
        {column: ("en", "es")[one], "gender": GENDERS[other], "open": one + rng.normal()}
        for one, other in zip(side, gender, strict=True)
    ]
    found = sociolect.check(corpus_of([posts(rng, 2) for _ in labels], labels)).findings
    assert [(one.code, one.target) for one in found] == [
        (f"{code}-confound", "gender"),
        (f"{code}-confound", "open"),
    ]
    strength = float(found[0].cause.split("V ")[1][:4])
    assert strength == pytest.approx(association(crosstab(side, gender).count), abs=0.01)


def test_a_label_that_goes_with_length(rng):
    labels = [{**own, "open": row % 2 + rng.random()} for row, own in enumerate(alternating(60))]
    documents = [posts(rng, rng.integers(2, 6) + 5 * (row % 2)) for row in range(60)]
    found = sociolect.check(corpus_of(documents, labels)).findings
    assert [one.code for one in found] == ["length-confound"] * 2


@pytest.mark.parametrize(("authors", "agreeing"), [(4000, 0.57), (24, 0.75)])
def test_a_confound_must_be_both_large_and_significant(rng, authors, agreeing):
    labels = [
        {**own, "genre": ("blog", "chat")[row % 2 ^ (row < agreeing * authors)]}
        for row, own in enumerate(alternating(authors))
    ]
    assert findings(corpus_of([[post] for post in posts(rng, authors)], labels)) == {}


def test_rates_have_no_words(rng):
    frame = pl.DataFrame(alternating(40)).with_columns(
        author=pl.Series([f"a{row}" for row in range(40)]), pronouns=rng.random(40)
    )
    audit = sociolect.check(sociolect.read_corpus(frame, rates=True))
    assert (audit.description.words, audit.findings) == (None, [])


def test_real_corpora_raise_no_false_alarm(data):
    assert set(findings(sociolect.read_corpus(data / "pan15/en"))) == {"same-person"}
    assert set(findings(sociolect.read_corpus(data / "pan14/reviews"))) == {"little-text"}


def test_conflicting_labels_are_all_listed():
    ids = [f"a{number}" for number in range(9)]
    frame = pl.DataFrame({"author": ids * 2, "text": "hi", "gender": [*"FFFFFFFFM", *"M" * 9]})
    (found,) = [one for one in sociolect.check(frame).findings if one.code == "conflicting-labels"]
    assert (found.target, found.authors) == ("gender", ids[:8])


def written_out(documents, labels, **options):
    found = sociolect.check(corpus_of(documents, labels, **options)).findings
    return [one.target for one in found if one.code == "label-in-text"]


@pytest.mark.parametrize(
    ("wording", "targets"),
    [
        ("{post};{gender}", ["gender"]),
        ("{age}{initial} here. {post}", ["gender", "age"]),
        ("I am a {noun} from {variety}, {post}", ["gender", "variety"]),
        ("{post} score_{open:.2f}", ["open"]),
        ("私は{age}歳です。{post}", ["age"]),
        ("I'm 30, not female or male. {post}", []),
    ],
)
def test_a_label_that_is_written_out(rng, wording, targets):
    labels = [
        {**own, "age": int(rng.integers(18, 80)), "variety": ("canada", "new zealand")[row // 30]}
        | {"open": int(rng.integers(1, 9)) / 10}
        for row, own in enumerate(alternating(60))
    ]
    nouns = {"female": "woman", "male": "man"}
    documents = [
        [wording.format(post=post, initial=own["gender"][0], noun=nouns[own["gender"]], **own)]
        for post, own in zip(posts(rng, 60), labels, strict=True)
    ]
    assert written_out(documents, labels) == targets


def test_a_label_that_is_written_out_as_it_was_before_a_map(rng):
    labels = [{"age": age} for age in range(20, 60)]
    documents = [[f"{own['age']} {posts(rng, 1)[0]}"] for own in labels]
    assert written_out(documents, labels, maps=["age:..39=young;40..=old"]) == ["age"]


@pytest.mark.parametrize(("naming", "targets"), [(40, ["group"]), (28, [])])
def test_one_class_that_nearly_all_its_authors_name(rng, naming, targets):
    labels = [{"group": "depressed" if row < 40 else "control"} for row in range(120)]
    documents = [posts(rng, 2) + ["I am depressed"] * (row < naming) for row in range(120)]
    assert written_out(documents, labels, targets=["group"]) == targets
