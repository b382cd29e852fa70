import logging

import numpy as np
import polars as pl
import pytest

import sociolect
from sociolect import Profiler, SociolectError
from sociolect.corpus.made_up import made_up_posts

POSTS = made_up_posts(400, seed=0)
UNSEEN = made_up_posts(900, seed=1, prefix="new")
TRUTH = UNSEEN.unique("author").sort("author")
NUMBER = pl.col("author").str.slice(-3).cast(int)


@pytest.fixture(scope="module")
def model():
    return Profiler().fit(POSTS)


def first_posts(count):
    return UNSEEN.group_by("author").head(count)


def test_the_columns_are_the_documented_ones(model):
    assert model.predict(UNSEEN.head(5)).columns == [
        *("author", "gender", "gender.female", "gender.male"),
        *("variety", "variety.islands", "variety.north", "variety.south"),
        *("open", "open.low", "open.high", "unfamiliar"),
    ]


@pytest.mark.parametrize("posts", [1, 3, 30])
def test_confidence_and_intervals_fit_the_amount_of_text(model, posts):
    table = model.predict(first_posts(posts))
    confidence = table.select(pl.max_horizontal("^variety\\..*$")).mean().item()
    assert confidence == pytest.approx((table["variety"] == TRUTH["variety"]).mean(), abs=0.06)
    covered = TRUTH["open"].is_between(table["open.low"], table["open.high"]).mean()
    assert covered == pytest.approx(0.9, abs=0.06)


def test_intervals_narrow_with_more_text(model):
    tables = [model.predict(first_posts(posts)) for posts in (1, 30)]
    little, much = ((table["open.high"] - table["open.low"]).mean() for table in tables)
    assert much < 0.8 * little


def test_min_confidence_blanks_only_the_doubtful_answers(model):
    table = model.predict(first_posts(4), min_confidence=0.8)
    doubtful = table["gender.male"].is_between(0.2, 0.8, closed="none")
    assert table["gender"].is_null().equals(doubtful, check_names=False)
    assert 0 < doubtful.mean() < 1
    with pytest.raises(SociolectError, match="probability"):
        model.predict(UNSEEN, min_confidence=80)


def test_evidence_is_free_of_the_training_shares_and_capped():
    skewed = POSTS.filter((pl.col("gender") == "female") | (NUMBER % 8 == 0))
    model = Profiler().fit(skewed)
    table = model.predict(first_posts(1), evidence=True)
    assert table["gender.male"].mean() < 0.3
    assert abs(table["gender.male.log10_lr"].mean()) < 0.1
    table = model.predict(UNSEEN, evidence=True)
    assert table["gender.male.log10_lr"].to_numpy() == pytest.approx(
        -table["gender.female.log10_lr"].to_numpy()
    )
    assert table["gender.female.log10_lr"].max() == pytest.approx(np.log10(50 + 1))


def test_unfamiliar_text_is_flagged_and_gets_no_confidence_or_evidence(model):
    foreign = pl.DataFrame({"author": ["x"], "text": ["Сегодня снова идёт дождь, my kayak. " * 30]})
    row = model.predict(foreign, evidence=True).row(0, named=True)
    assert row["unfamiliar"]
    assert 0.4 <= row["gender.female"] <= 0.6
    assert row["gender.female.log10_lr"] is None
    assert row["open.high"] - row["open.low"] >= 0.8


def test_adapting_undoes_a_shift_of_the_whole_population(model):
    extra = TRUTH.with_columns(text=pl.lit("Another day with my kayak and the glacier, cheers."))
    shifted = pl.concat([UNSEEN, *(extra.with_columns(pl.col("text") + "." * n) for n in range(6))])
    plain, adapted = (model.predict(shifted, adapt=adapt) for adapt in (False, True))
    plain_right, adapted_right = ((t["gender"] == TRUTH["gender"]).mean() for t in (plain, adapted))
    assert adapted_right > plain_right + 0.1
    with pytest.raises(SociolectError, match="at least 30"):
        model.predict(UNSEEN.head(3), adapt=True)


def test_each_language_has_its_model_and_another_is_reported(caplog):
    language = pl.when(NUMBER <= 3).then(pl.lit("fr")).when(NUMBER <= 60).then(pl.lit("nl"))
    posts = POSTS.filter(NUMBER <= 140).with_columns(lang=language.otherwise("lang"))
    flipped = pl.col("gender").replace({"female": "male", "male": "female"})
    posts = posts.with_columns(
        gender=pl.when(lang="nl").then(flipped).otherwise("gender"),
        open=pl.when(lang="en").then("open"),
    )
    model = Profiler().fit(posts)
    assert list(model.models) == ["en", "nl"]
    assert "3 authors left out" in caplog.text
    english, dutch, french = (
        model.predict(UNSEEN.with_columns(lang=pl.lit(code))) for code in ("en", "nl", "fr")
    )
    assert (english["gender"] == TRUTH["gender"]).mean() > 0.7
    assert (dutch["gender"] == TRUTH["gender"]).mean() < 0.35
    assert dutch["open"].is_null().all()
    assert french["gender"].is_null().all()
    assert "900 authors whose language (fr)" in caplog.text


def test_a_script_without_spaces_is_learned():
    def in_ideographs(posts):
        def spell(text):
            return "".join(chr(0x4E00 + sum(map(ord, word))) * 2 for word in text.split())

        return posts.with_columns(pl.col("text").map_elements(spell, pl.String)).drop("lang")

    table = Profiler().fit(in_ideographs(POSTS)).predict(in_ideographs(UNSEEN))
    assert (table["variety"] == TRUTH["variety"]).mean() > 0.8


def test_a_target_no_better_than_its_baseline_is_flagged_whenever_it_is_used(caplog, tmp_path):
    noise = POSTS.with_columns(age=pl.format("band {}", NUMBER * 7919 % 101 % 2))
    Profiler().fit(noise).save(tmp_path / "model")
    caplog.clear()
    sociolect.load(tmp_path / "model").predict(UNSEEN.head(20))
    (warning,) = [one.message for one in caplog.records if "baseline" in one.message]
    assert "age" in warning
    assert "gender" not in warning


def test_a_grid_is_searched_on_authors_who_then_do_not_score_the_model():
    model = Profiler("ngram", {"min_df": [5000, 2]}).fit(POSTS.filter(NUMBER <= 100))
    fitted = model.models["en"]
    assert [(row["settings"], row["chosen"]) for row in fitted.search] == [
        ({"min_df": 5000}, False),
        ({"min_df": 2}, True),
    ]
    assert fitted.method.settings.min_df == 2
    of_everyone = model.scores.filter(~pl.col("measure").str.contains("precision|recall"))
    assert set(of_everyone["authors"]) == {100 - fitted.search[0]["authors"]}


@pytest.mark.parametrize(
    ("profiler", "posts", "message"),
    [
        (Profiler("svm"), POSTS, "Choose one of: stack"),
        (Profiler("ngram", {"depth": 1}), POSTS, "settings: words, characters"),
        (Profiler("ngram", {"c": "-1"}), POSTS, "above 0"),
        (Profiler("ngram", {"words": "3,1"}), POSTS, "shortest and the longest"),
        (Profiler(seed=-1), POSTS, "seed"),
        (Profiler(), POSTS.filter(gender="male"), "only one class, male"),
        (Profiler(), POSTS.filter(NUMBER <= 3), "3 labelled authors"),
        (Profiler(), POSTS.with_columns(text=pl.lit(" ")), "text"),
        (Profiler(), POSTS.select("author", "text", mood="gender"), "targets= .* mood"),
        (Profiler(group="lang"), POSTS, "fewer than 2 groups"),
    ],
)
def test_mistakes_are_named(profiler, posts, message):
    with pytest.raises(SociolectError, match=message):
        profiler.fit(posts)


def test_an_untrained_profiler_says_so():
    with pytest.raises(SociolectError, match="not trained"):
        Profiler().predict(UNSEEN)


def test_the_library_says_nothing_about_an_ordinary_run(caplog):
    with caplog.at_level(logging.WARNING):
        Profiler().fit(POSTS).predict(POSTS.filter(NUMBER == 1))
    assert not caplog.records


def test_a_good_model_of_a_rare_class_is_not_called_useless():
    posts = made_up_posts(1000, seed=2).filter((pl.col("gender") == "female") | (NUMBER % 50 == 0))
    model = Profiler().fit(posts.drop("variety", "open"))
    accuracy = model.scores.filter(measure="accuracy").row(0, named=True)
    assert accuracy["low"] < accuracy["baseline"]
    assert model.models["en"].targets["gender"].beats_baseline


def test_a_sparsely_labelled_target_keeps_its_rare_words_and_all_its_authors():
    crowd = pl.select(number=pl.int_range(6000)).select(
        author=pl.format("crowd-{}", "number"),
        gender=pl.when(pl.col("number") % 2 == 0).then(pl.lit("f")).otherwise(pl.lit("m")),
        text=pl.format("nothing new {}", pl.col("number") % 7),
    )
    words = [f"{chr(0x4E00 + n % 12)} is nothing new" for n in range(60)]  # Five users each.
    few = pl.DataFrame(
        {"author": [f"few-{n}" for n in range(60)], "text": words, "variety": [*"ab"] * 30}
    )
    scores = Profiler().fit(pl.concat([crowd, few], how="diagonal")).scores
    assert scores.filter(target="variety", measure="accuracy")["value", "authors"].row(
        0
    ) == pytest.approx((1, 60), abs=0.05)


@pytest.mark.parametrize("method", ["stack", "ngram"])
@pytest.mark.parametrize(("origin", "unit"), [(1985, 30), (1.7e9, 500), (0, 1e-12)])
def test_a_numbers_origin_and_unit_do_not_matter(method, origin, unit):
    posts = POSTS.filter(NUMBER <= 80).drop("gender", "variety")
    plain, scaled = (
        Profiler(method).fit(one).predict(UNSEEN.head(100))["open"].to_numpy()
        for one in (posts, posts.with_columns(open=origin + unit * pl.col("open")))
    )
    assert (scaled - origin) / unit == pytest.approx(plain, abs=0.005)


def test_a_few_large_groups_that_mean_nothing_cost_little(model):
    sites = POSTS.with_columns(site=NUMBER * 7919 % 101 % 3)
    tables = [
        one.predict(UNSEEN, evidence=True) for one in (model, Profiler(group="site").fit(sites))
    ]
    plain, grouped = ((table["open.high"] - table["open.low"]).mean() for table in tables)
    assert grouped < 1.2 * plain
    assert tables[1]["gender.male.log10_lr"].max() > 1.5


def test_a_minor_language_does_not_name_the_authors_who_state_none():
    posts = POSTS.filter(NUMBER <= 60).with_columns(lang=pl.when(NUMBER <= 12).then(pl.lit("es")))
    assert list(Profiler().fit(posts).models) == [None, "es"]
