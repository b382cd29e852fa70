"""Columns that vary within an author, in evaluate and check."""

import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.stats import chi2_contingency, spearmanr
from scipy.stats.contingency import association, crosstab

import sociolect
from sociolect import SociolectError, check, evaluate, read_corpus
from sociolect.analysis.evaluation import splits
from sociolect.cli import main
from sociolect.corpus.covariate import split_by
from sociolect.corpus.made_up import made_up_posts
from sociolect.links.groups import author_groups

NUMBER = pl.col("author").str.slice(-3).cast(int)
MANY_POSTS, POSTS = (
    made_up_posts(count, seed=0).select("author", "text", "gender", half=pl.int_range(pl.len()) % 2)
    for count in (240, 60)
)


def essays(authors=96):
    """Two of four prompts each. Gender shows only in a word that belongs to the prompt."""
    generator, rows = np.random.default_rng(0), []
    for author in range(authors):
        for prompt in author // 2 % 4, (author // 2 + 1) % 4:
            cue = [["kayak", "marsh"], ["violin", "tulip"], ["quartz", "dingo"], ["fjord", "zebu"]]
            words = [*map(str, generator.integers(300, size=12)), *[cue[prompt][author % 2]] * 3]
            rows.append((f"a{author:03}", " ".join(words), "fm"[author % 2], f"p{prompt}"))
    return pl.DataFrame(rows, ["author", "text", "gender", "prompt"], orient="row")


@pytest.fixture(scope="module")
def by_prompt():
    return evaluate(essays(), by="prompt", group="none", slices="gender")


def test_the_pooled_score_is_that_of_all_texts_and_counts_authors(by_prompt):
    said = by_prompt.predictions()
    hits = said.select("author", hit=pl.col("gender").eq("male") == (NUMBER % 2 == 1))
    (row,) = by_prompt.pooled().table().filter(measure="accuracy").to_dicts()
    assert (row["authors"], row["texts"]) == (96, 192)
    assert row["value"] == pytest.approx(hits["hit"].mean())
    error = hits.group_by("author").mean()["hit"].std() / 96**0.5
    assert (row["high"] - row["low"]) / 2 >= 0.95 * 1.96 * error
    assert len(set(by_prompt.pooled().trials[0].groups)) == 96
    assert by_prompt.pooled().slices()["authors", "texts"].rows() == [(48, 96)] * 2


def test_a_model_that_knows_only_the_prompt_loses_to_cross_validation(by_prompt):
    (row,) = by_prompt.pooled().table().filter(measure="accuracy").to_dicts()
    assert row["value"] < 0.65 < 0.85 < row["cross_validated"]
    (gap,) = by_prompt.pooled().gaps().filter(measure="accuracy").to_dicts()
    assert gap["value"] == pytest.approx(row["value"] - row["cross_validated"])
    assert (gap["high"] < -0.2, gap["better"]) == (True, "cross-validated")
    found = json.loads(json.dumps(by_prompt.to_dict(), allow_nan=False))
    assert (len(found["gaps"]), len(found["pooled"]["gaps"])) == (8, 2)


def test_each_value_is_printed_only_with_the_details(by_prompt):
    assert "p3" not in repr(by_prompt)
    assert len(repr(by_prompt).splitlines()) < 40
    assert "p3" in repr(by_prompt.details())


def test_matched_folds_keep_groups_apart_and_the_training_as_large():
    table = essays(240).with_columns(
        pl.col("text").repeat_by(NUMBER % 7 + 1 + 2 * (NUMBER // 2 % 4 == 0)).list.join(" "),
        home=NUMBER // 2,
    )
    corpus, groups = read_corpus(table), np.arange(240) // 2
    for part in splits.left_out_parts(corpus, "prompt", groups, "home"):
        folds = splits.matched_folds(corpus, groups, part.same_people, part, 0)
        assert sorted(np.concatenate([tested for _, tested in folds])) == list(range(120))
        for training, tested in folds:
            assert not set(groups[training]) & set(part.groups[tested])
            assert (len(training), part.same_people[training].sum()) == (120, 60)
            ratio = corpus.sizes[training].sum() / corpus.sizes[~part.same_people].sum()
            assert ratio == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("column", ["site", "half"])
def test_a_left_out_value_is_answered_as_by_a_model_of_the_other_authors(column):
    """A site has whole authors. Only the first 20 authors have a second half."""
    table = POSTS.with_columns(site=NUMBER // 2 % 2, half=pl.col("half") * (NUMBER <= 20))
    said = evaluate(table, by=column, group="none").predictions().filter(split="1")
    others = table.filter(~pl.col("author").is_in(said["author"].implode()))
    alone = sociolect.Profiler(group="none").fit(others).predict(table.filter(pl.col(column) == 1))
    assert said["gender.male"].to_numpy() == pytest.approx(alone["gender.male"], abs=1e-5)


def test_a_value_that_is_one_group_has_nothing_to_be_compared_with():
    result = evaluate(POSTS.with_columns(site=NUMBER // 2 % 3), by="site", group="site")
    assert result.pooled().gaps().is_empty()
    assert "cross_validated" not in result.table()


@pytest.mark.parametrize("how", [{"folds": 2}, {"test": MANY_POSTS.filter(NUMBER > 140)}])
def test_a_slice_is_predicted_from_its_own_documents(how):
    # Half of each author's documents say nothing.
    mute = pl.when(half=1).then("text").otherwise(pl.format("{}", pl.int_range(pl.len())))
    how = {k: v.with_columns(text=mute) if k == "test" else v for k, v in how.items()}
    result = evaluate(MANY_POSTS.with_columns(text=mute), slices="half", group="none", **how)
    silent, telling = result.slices().to_dicts()
    assert silent["authors"] == telling["authors"] == result.table()["authors"][0]
    assert silent["value"] < telling["value"]
    assert any("half varies within authors" in note for note in result.notes)
    trial = result.trials[0]
    part = split_by(result.tested, "half")["1"].take(trial.folds == 0)
    model = sociolect.Profiler(group="none").fit(
        result.corpus.take(~np.isin(result.corpus.authors, part.authors))
    )
    within = trial.slices["half", "1"].of_authors[0].estimates[trial.folds == 0, 1]
    assert within == pytest.approx(model.predict(part)["gender.male"].to_numpy(), abs=1e-5)


def test_authors_who_share_any_value_are_one_group():
    threads = {"a": "xy", "b": "y", "c": "z", "d": "xw", "e": "w", "f": [None], "g": [None]}
    rows = [(author, author, one) for author, own in threads.items() for one in own]
    table = pl.DataFrame(
        [*rows, ("h", "", "z"), ("h", "h", "v")], ["author", "text", "thread"], orient="row"
    )
    assert author_groups(read_corpus(table), "thread").groups.tolist() == [0, 0, 1, 0, 0, 2, 3, 1]


def test_a_training_author_who_shares_a_value_with_the_test_is_left_out():
    table = POSTS.with_columns(thread=NUMBER + 10 * pl.col("half") * NUMBER.is_between(31, 33))
    result = evaluate(table.filter(NUMBER <= 40), test=table.filter(NUMBER > 40), group="thread")
    assert "3 training authors left out" in result.notes[0]


@pytest.mark.parametrize(
    "call",
    [
        lambda: evaluate(POSTS, group="half"),
        lambda: sociolect.Profiler(group="half").fit(POSTS),
        lambda: sociolect.correlate(POSTS, "gender", group="half"),
        lambda: sociolect.lexicon(POSTS, "gender", group="half"),
    ],
)
def test_one_giant_group_is_refused(call):
    with pytest.raises(SociolectError, match=r"chain 2 of them .* 60 of the 60 .* by='half'"):
        call()


def test_a_large_chained_group_is_warned_of(caplog):
    author_groups(read_corpus(POSTS.with_columns(half=pl.when(NUMBER <= 40).then("half"))), "half")
    assert "40 of the 60 authors. It is held out as a whole" in caplog.text


@pytest.fixture(scope="module")
def survey():
    generator = np.random.default_rng(0)
    hidden = generator.normal(size=(2, 300))
    return pl.DataFrame(
        {
            "author": range(300),
            "text": [str(n) for n in generator.integers(10**8, 10**9, size=300)],
            "gender": np.where(hidden[0] > 0, "f", "m"),
            "open": hidden[0],
            "site": np.array([*"abc"])[np.digitize(hidden.sum(axis=0), [-0.5, 0.5])],
            "day": [date(2020, 1, 1) + timedelta(int(99 * x)) for x in hidden.sum(axis=0)],
            "coin": generator.choice(["heads", "tails"], 300),
        }
    )


def test_strengths_equal_independent_references(survey):
    audit = check(survey, controls=["site", "day", "coin", "genre"])
    found = {(one.target, one.column): one for one in audit.confounds}
    for pair, measure, value in [
        (("gender", "site"), "Cramér's V", association(crosstab(*survey["gender", "site"]).count)),
        (
            ("open", "day"),
            "rank correlation",
            spearmanr(survey["open"], survey["day"].to_physical())[0],
        ),
    ]:
        assert (found[pair].measure, found[pair].value) == (measure, pytest.approx(value, abs=0.01))
        assert value - 0.12 < found[pair].low < value < found[pair].high < value + 0.12
    assert (found["gender", "coin"].low, found["gender", "genre"].value) == (0, None)
    flagged = [one.cause.split(" (")[0] for one in audit.findings if one.code == "column-confound"]
    assert flagged == [f"{a} goes with {b}" for b in ("site", "day") for a in ("gender", "open")]
    (alone,) = check(survey, targets="gender", controls="coin").confounds
    expected = chi2_contingency(crosstab(*survey["gender", "coin"]).count, correction=False).pvalue
    assert alone.p == pytest.approx(expected, rel=0.5)
    assert found["gender", "coin"].p >= alone.p


def test_many_numbers_are_left_out_in_bands():
    place = NUMBER - NUMBER.min()
    table = MANY_POSTS.with_columns(gender=place // 120, years=place // 4 + 18, wave=place // 60)
    table = table.with_columns(day=pl.date(2020, 1, 1) + pl.duration(days=NUMBER))
    audit = check(table, controls=["years", "wave", "day"])
    years, wave, day = (one.remedy for one in audit.findings if one.code == "column-confound")
    bands = "years:..37=low;..57=middle;..=high"
    assert f"evaluate by='years' and maps=['{bands}']." in years
    assert "evaluate by='wave'." in wave
    assert "a few periods of day" in day
    parts = split_by(read_corpus(table, maps=bands), "years")
    assert {name: len(part) for name, part in parts.items()} == {
        "low": 80,
        "middle": 80,
        "high": 80,
    }


def test_many_documents_of_few_authors_are_little_evidence():
    generator, alarms = np.random.default_rng(0), []
    for _ in range(20):
        own = generator.random(30).repeat(20)
        table = pl.DataFrame(
            {
                "author": np.arange(30).repeat(20),
                "text": map(str, generator.integers(10**9, size=600)),
                "gender": np.array([*"fm"] * 15).repeat(20),
                "topic": np.where(generator.random(600) < own, "x", "y"),
            }
        )
        alarms.append(check(table, controls="topic").confounds[0].p <= 0.05)
    assert sum(alarms) <= 3
    leaning = table.with_columns(topic=pl.when(gender="f").then("topic").otherwise(pl.lit("x")))
    assert check(leaning, controls="topic").confounds[0].p < 0.01


def test_the_command_prints_the_tests_and_names_a_missing_column(survey, tmp_path, capsys):
    survey.write_csv(path := tmp_path / "survey.csv")
    for column, code in ("day", 0), ("dya", 2):
        with pytest.raises(SystemExit, match=str(code)):
            main(["check", str(path), "--control", column])
    printed = capsys.readouterr()
    assert "rank correlation" in printed.out
    advice = "--by period, after adding a column that has a few periods of day"
    assert advice in " ".join(printed.out.split())
    assert "no column 'dya'" in printed.err
