"""Phrases, their sentences, and controls that vary within an author."""

import math
import re
from collections import Counter

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from made_up_authors import COMMON

from sociolect import SociolectError, correlate

KANJI = [chr(point) for point in range(0x4E00, 0x4E80)]
KANA = list("あいうえおかきくけこさしすせそたちつてとなにぬねの")


def frame_of(said, authors=40, posts=6, fillers=COMMON[:150], glue=" "):
    """Each post has random words round one of the sayings of its author's side, which vary."""
    rng = np.random.default_rng(0)
    rows = []
    for author in range(authors):
        side = list(said)[author % len(said)]
        for _ in range(posts):
            before, after = (glue.join(rng.choice(fillers, n)) for n in rng.integers(4, 9, 2))
            text = glue.join([before, rng.choice(said[side]), after])
            rows.append((f"id{author:03}", text, side, author % len(said)))
    return pl.DataFrame(rows, ["author", "text", "side", "level"], orient="row")


def found(table, side):
    rows = table.filter(pl.col("class") == side, pl.col("r") > 0, pl.col("q") < 0.05)
    return dict(rows["feature", "repeats"].rows())


def test_a_phrase_is_found_where_its_words_tell_nothing():
    table = correlate(frame_of({"a": ["ice cream"], "b": ["cream ice"]}), "side", group="none")
    assert found(table, "a") == {"ice cream": None}
    assert {"ice", "cream"} <= set(table["feature"])
    assert isinstance(table, pl.DataFrame)


@pytest.mark.parametrize("seed", range(3))
def test_phrases_against_a_plain_count(seed):
    rng = np.random.default_rng(seed)
    words = [f"w{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    units = [*words, ",", *(" ".join(rng.choice(words, size)) for size in (2, 2, 3, 4, 6, 14))]
    posts = [(a, " ".join(rng.choice(units, 9))) for a in range(30) for _ in range(a % 3 + 1)]
    frame = pl.DataFrame(posts, ["author", "text"], orient="row")
    table = correlate(frame.with_columns(x=pl.col("author") * 1.5), "x", group="none")

    uses, sizes = Counter(), Counter()
    for author, text in posts:
        sizes[author] += len(text.split())
        uses[author, (",",)] += text.count(",")
        for run in (part.split() for part in re.sub(r"(w.) (?=\1)", r"\1,", text).split(",")):
            spans = ((i, j) for j in range(len(run) + 1) for i in range(j))
            uses.update((author, tuple(run[i:j])) for i, j in spans)
    totals, users, rates, size = Counter(), Counter(), Counter(), sizes.total()
    for (author, gram), count in (+uses).items():
        totals[gram] += count
        users[gram] += 1
        rates[gram] += count / sizes[author] / 30
    common = [gram for gram in totals if users[gram] >= 5]

    def is_phrase(gram):
        chance = max(totals[gram[:cut]] * totals[gram[cut:]] for cut in range(1, len(gram))) / size
        inside = [totals[one] for one in common if gram in (one[1:], one[:-1])]
        npmi = math.log(totals[gram] / chance) / math.log(size / totals[gram])
        return len(gram) <= 12 and npmi >= 0.35 and max(inside, default=0) < 0.75 * totals[gram]

    expected = {" ".join(gram): gram for gram in common if len(gram) == 1 or is_phrase(gram)}
    assert sum(" " in name for name in expected) >= 3
    assert dict(table["feature", "authors"].rows()) == {n: users[g] for n, g in expected.items()}
    means = {name: rates[gram] for name, gram in expected.items()}
    assert dict(table["feature", "mean"].rows()) == pytest.approx(means)


def test_the_labels_have_no_say_in_what_is_tested():
    frame = frame_of({"a": ["ice cream", "hot dog"], "b": ["green tea", "dog"]})
    frame = frame.with_columns(other=pl.col("author").str.slice(-2, 1))
    assert set(correlate(frame, "side")["feature"]) == set(correlate(frame, "other")["feature"])


def test_words_without_spaces_are_whole():
    said = {
        "a": ["の旦那が", "と旦那は", "もケーキを", "でケーキに"],
        "b": ["の僕が", "とありがとうね"],
    }
    said["b"] += ["もありがとうよ"]
    table = correlate(frame_of(said, fillers=KANJI + KANA, glue=""), "side", group="none")
    assert {"旦那", "ケーキ"} <= set(found(table, "a"))
    assert {"僕", "ありがとう"} <= set(found(table, "b"))
    assert not {"旦", "那", "ケー", "ーキ", "ありがと", "りがとう"} & set(table["feature"])
    assert table.examples("旦那")["match"].to_list() == ["旦那"] * 3


def test_a_space_ends_a_phrase_in_a_script_without_spaces():
    table = correlate(frame_of({"a": ["私 学校"], "b": ["สวัสดี ครับ"]}), "side", group="none")
    assert {name for name in found(table, "a") if not name.isascii()} == {"私", "学校"}
    assert {name for name, repeats in found(table, "b").items() if not repeats} == {"สวัสดี", "ครับ"}


def test_findings_that_say_the_same_name_the_strongest():
    said = {"a": ["adore", "we adore", "adore it", "adore cats"], "b": ["los angeles"]}
    table = correlate(frame_of(said, posts=12), "side", group="none")
    assert found(table, "b") == {
        "los angeles": None,
        "los": "los angeles",
        "angeles": "los angeles",
    }
    assert {found(table, "a")[name] for name in ("we adore", "adore cats")} == {"adore"}
    assert table.filter(pl.col("q") >= 0.05)["repeats"].null_count() == (table["q"] >= 0.05).sum()


def test_sentences_are_by_different_authors_of_the_side():
    frame = frame_of({"a": ["Ice Cream"] * 9 + ["İZMİR"], "b": ["tea"] * 5 + ["ice cream"]})
    table = correlate(frame, "side", group="none")
    examples = table.examples()
    assert set(examples["class", "feature"].rows()) == {
        (side, name) for side in "ab" for name in found(table, side)
    }
    for name, side in ("ice cream", "a"), ("tea", "b"), ("izmir", "a"):
        sentences = table.examples(name).select(pl.concat_str("before", "match", "after"))
        sources = frame.filter(pl.col("text").is_in(sentences.to_series().implode()))
        assert (sources["author"].n_unique(), set(sources["side"])) == (3, {side})
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1)
    assert correlate(shuffled, "side", group="none").examples().equals(examples)
    by_number = correlate(frame, "level:number", group="none")
    assert by_number.examples("ice cream")["match"].to_list() == ["Ice Cream"] * 3


def test_sentences_are_short_and_hide_addresses():
    said = "@jo_smith kayak at https://x.org/kayak or kayak@example.com or 020 123 4567"
    frame = frame_of({"a": [f"{'word ' * 40}. {said} {'more ' * 99}"], "b": ["tea"]}, posts=1)
    table = correlate(frame, "side", group="none")
    examples = table.examples("kayak")
    assert examples["before"].str.ends_with("<hidden> ").all()
    assert examples["after"].str.starts_with(" at <link> or <hidden> or <hidden> more").all()
    assert examples["after"].str.len_chars().max() <= 71
    assert table.examples("<link>")["match"].unique().to_list() == ["<link>"]
    assert not [name for name in table["feature"] if "123 4567" in name or "jo_smith" in name]


def test_a_mention_in_a_script_without_spaces_is_hidden():
    frame = frame_of({"a": ["@田中さん kayak"], "b": ["tea"]}, posts=1)
    examples = correlate(frame, "side", group="none").examples("kayak")
    assert {before[-9:] for before in examples["before"]} == {"<hidden> "}


def test_what_few_authors_say_is_no_phrase_and_is_not_quoted():
    frame = frame_of({"a": ["tea"], "b": ["tea"]})
    rare = frame.filter(pl.col("author") < "id004").with_columns(text=pl.lit("Jo Bloggs is ill"))
    table = correlate(pl.concat([frame, rare]), "side", min_authors=1, group="none")
    assert [name for name in table["feature"].unique() if "bloggs" in name] == ["bloggs"]
    assert table.examples("bloggs").is_empty()
    with pytest.raises(SociolectError, match="Not tested: blogs"):
        table.examples("blogs")


def test_a_category_is_shown_by_its_words(tmp_path):
    (tmp_path / "own.dic").write_text("%\n1\tdrink\n%\ncoffee*\t1\ntea\t1\n")
    frame = frame_of({"a": ["Coffees", "tea", "sand"], "b": ["sand"]})
    table = correlate(frame, "side", dictionary=tmp_path / "own.dic", group="none")
    matches = table.examples(["drink", "word_count"])["match"]
    assert (len(matches), set(matches) <= {"Coffees", "tea"}) == (3, True)


def essays():
    """Women get the prompt about holidays more often, and say "lovely" under any prompt."""
    rng = np.random.default_rng(0)
    rows = []
    for author in range(120):
        for _ in range(4):
            is_female = author % 2
            is_holiday = rng.random() < 0.25 + 0.5 * is_female
            words = [*rng.choice(COMMON[:50], 30), *["beach"] * rng.poisson(0.5 + 4 * is_holiday)]
            words += ["lovely"] * rng.poisson(0.5 + 2 * is_female)
            prompt = ("work", "holiday")[int(is_holiday)]
            gender, year = ("male", "female")[is_female], 2000.5 + 7 * is_holiday
            rows.append((f"{author:03}", " ".join(rng.permutation(words)), gender, prompt, year))
    return pl.DataFrame(rows, ["author", "text", "gender", "prompt", "year"], orient="row")


@pytest.mark.parametrize("control", ["prompt", "year:number"])
def test_a_control_may_vary_within_an_author(control):
    frame, text = essays(), pl.col("text")
    assert set(found(correlate(frame, "gender", group="none"), "female")) == {"beach", "lovely"}
    table = correlate(frame, "gender", control, group="none")
    assert set(found(table, "female")) == {"lovely"}
    authors = frame.group_by("author").agg(
        rate=text.str.count_matches("beach").sum() / text.str.count_matches(r"\S+").sum(),
        female=(pl.col("gender").first() == "female") * 1.0,
        holiday=text.filter(prompt="holiday").str.len_chars().sum() / text.str.len_chars().sum(),
    )
    design = sm.add_constant(authors["female", "holiday"].to_numpy())
    slope = table.filter(pl.col("class") == "female", feature="beach")["slope"].item()
    assert slope == pytest.approx(sm.OLS(authors["rate"].to_numpy(), design).fit().params[1])


def test_a_control_with_a_value_for_each_document_is_refused():
    frame = essays().with_columns(essay=pl.format("e{}", pl.row_index()))
    with pytest.raises(SociolectError, match="480 values of essay"):
        correlate(frame, "gender", "essay", group="none")
