import json

import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, people
from scipy.stats import binomtest, pearsonr
from sklearn import metrics

import sociolect
from sociolect import SociolectError, evaluate, read_corpus
from sociolect.analysis.evaluation.splits import parting_folds
from sociolect.corpus.made_up import made_up_posts
from sociolect.links.pairs import group_sizes
from sociolect.stats.folds import assign_folds

POSTS = made_up_posts(150, seed=0)
TRUTH = POSTS.unique("author").sort("author")
NUMBER = pl.col("author").str.slice(-3).cast(int)


@pytest.fixture(scope="module")
def result():
    settings = {"ngram.min_df": 1000}  # It can learn nothing.
    return evaluate(POSTS, ["stack", "ngram"], folds=3, settings=settings, slices="variety")


def row(table, **where):
    return table.filter(**where).row(0, named=True)


def test_measures_equal_independent_references(result):
    said = result.predictions().filter(method="stack")
    probabilities = said.select("^variety\\..*$").to_numpy()
    right = [(said[name] == TRUTH[name]).to_numpy() for name in ("gender", "variety")]
    expected = {
        ("variety", "accuracy"): right[1].mean(),
        ("variety", "macro-F1"): metrics.f1_score(
            TRUTH["variety"], said["variety"], average="macro"
        ),
        ("variety", "log loss"): metrics.log_loss(TRUTH["variety"], probabilities),
        ("joint", "joint accuracy"): (right[0] & right[1]).mean(),
        ("open", "RMSE"): metrics.root_mean_squared_error(TRUTH["open"], said["open"]),
        ("open", "MAE"): metrics.mean_absolute_error(TRUTH["open"], said["open"]),
        ("open", "R²"): metrics.r2_score(TRUTH["open"], said["open"]),
        ("gender", "recall (male)"): right[0][TRUTH["gender"] == "male"].mean(),
        ("open", "correlation"): pearsonr(TRUTH["open"], said["open"]).statistic,
    }
    table = result.table().filter(method="stack")
    for (target, measure), value in expected.items():
        found = row(table, target=target, measure=measure)
        assert found["value"] == pytest.approx(value)
        assert found["low"] < value < found["high"]
    accuracy = row(table, target="gender", measure="accuracy")
    wilson = binomtest(int(right[0].sum()), 150).proportion_ci(method="wilson")
    assert (accuracy["low"], accuracy["high"], accuracy["baseline"]) == pytest.approx(
        (*wilson, 0.5)
    )


def test_auc_is_the_mean_over_the_folds_and_a_model_stores_the_same_measures(result):
    said = result.predictions().filter(method="stack")
    folds = assign_folds(list(result.corpus.targets.values()), np.arange(150), 3, seed=0)
    areas = [
        metrics.roc_auc_score(TRUTH["gender"].filter(own), said["gender.male"].filter(own))
        for own in folds == np.arange(3)[:, None]
    ]
    table = result.table().filter(method="stack")
    assert row(table, target="gender", measure="AUC")["value"] == pytest.approx(np.mean(areas))
    stored = sociolect.Profiler().fit(POSTS).scores
    assert stored["target", "measure"].equals(table["target", "measure"])


def test_a_method_that_learns_nothing_is_flagged_and_loses_the_comparison(result):
    assert set(result.weak_targets()["method", "target"].rows()) == {
        ("ngram", target) for target in ("gender", "variety", "open")
    }
    assert row(result.table(), method="ngram", measure="Cllr")["value"] == pytest.approx(
        1, abs=0.02
    )
    assert row(result.differences(), target="variety")["low"] > 0.3
    assert row(result.differences(), target="open")["high"] < 0


def test_breakdowns_add_up(result):
    stack = {"method": "stack", "target": "gender"}
    accuracy = row(result.table(), **stack, measure="accuracy")["value"]
    assert result.slices().filter(**stack)["value"].mean() == pytest.approx(accuracy)
    confusion = result.confusion().filter(pl.col("true") == pl.col("predicted"), **stack)
    assert confusion["authors"].sum() / 150 == pytest.approx(accuracy)
    bins = result.reliability().filter(**stack)
    error = ((bins["value"] - bins["confidence"]).abs() * bins["authors"]).sum() / 150
    assert row(result.table(), **stack, measure="calibration error")["value"] == pytest.approx(
        error
    )
    coverage = result.by_confidence().filter(**stack)
    assert coverage["coverage"].is_sorted(descending=True)
    assert coverage["value"][-1] > coverage["value"][0] == pytest.approx(accuracy)
    assert result.by_length().filter(**stack)["value"].is_sorted()
    bias = result.by_true_value().filter(method="stack", measure="bias")["value"]
    assert bias[0] > 0 > bias[-1]
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["protocol"].startswith(
        "3-fold"
    )


def test_a_fold_is_answered_exactly_as_by_a_model_that_never_saw_it(result):
    corpus = read_corpus(POSTS)
    folds = assign_folds(list(corpus.targets.values()), np.arange(150), 3, seed=0)
    model = sociolect.Profiler().fit(corpus.take(np.flatnonzero(folds != 0)))
    alone = model.predict(corpus.take(np.flatnonzero(folds == 0)))
    within = result.predictions().filter(method="stack").filter(folds == 0)
    for column in "gender.male", "open.high":
        assert within[column].to_numpy() == pytest.approx(alone[column].to_numpy(), abs=1e-5)


def test_linked_authors_stay_together_and_the_plain_figure_stands_beside():
    corpus = corpus_of(*people(np.random.default_rng(0), 24, accounts=4), targets="gender")
    result = evaluate(corpus, folds=4)
    accuracy = row(result.table(), measure="accuracy")
    assert accuracy["plain"] > 0.9
    assert accuracy["value"] < 0.75
    assert result.links
    assert (
        row(evaluate(corpus, folds=4, group="none").table(), measure="accuracy")["value"]
        == accuracy["plain"]
    )
    assert not sociolect.Profiler().fit(corpus).models[None].targets["gender"].beats_baseline


def test_with_few_links_the_plain_figure_predicts_just_the_linked_authors_anew():
    generator = np.random.default_rng(0)
    documents, labels = people(generator, 160, accounts=1)
    twins = [*range(0, 160, 40)]
    corpus = corpus_of(
        [*documents, *(documents[n] for n in twins)],
        [{"gender": own["gender"]} for own in (*labels, *(labels[n] for n in twins))],
    )
    result = evaluate(corpus, folds=3)
    (grouped,), (plain,) = result.trials[0].of_authors, result.plain_trials[0].of_authors
    linked = group_sizes(result.trials[0].groups) > 1
    assert linked.sum() == 8
    assert np.array_equal(plain.estimates[~linked], grouped.estimates[~linked])
    right = (np.flatnonzero(linked), grouped.truth.values[linked].astype(int))
    assert plain.estimates[right].mean() > grouped.estimates[right].mean() + 0.1


def test_parting_folds_part_links_and_keep_declared_groups():
    groups, declared = np.array([0, 0, 0, 1, 1, 2, 3, 4, 4]), np.array([0, 0, 1, 2, 2, 3, 4, 5, 6])
    folds = [(np.flatnonzero(groups != n), np.flatnonzero(groups == n)) for n in (1, 2, 0, 3, 4)]
    found = parting_folds(folds, groups, declared, np.isin(groups, [0, 4]))
    assert [[part.tolist() for part in fold] for fold in found] == [
        [[2, 5, 6, 8], [0, 1, 7]],
        [[0, 1, 3, 4, 6, 7], [2, 8]],
    ]


def test_a_group_column_keeps_a_household_together():
    documents, labels = people(np.random.default_rng(1), 24, accounts=4)
    labels = [{"gender": own["gender"], "home": f"h{n // 4}"} for n, own in enumerate(labels)]
    corpus = corpus_of(documents, labels)
    together, apart = (
        row(evaluate(corpus, folds=4, group=g).table())["value"] for g in ("home", "none")
    )
    assert together < 0.75 < 0.9 < apart


def test_a_tested_author_is_never_trained_on():
    flipped = pl.col("gender").replace({"female": "male", "male": "female"})
    # The first 100 would teach the opposite of what the other 50 do.
    posts = POSTS.with_columns(gender=pl.when(NUMBER <= 100).then(flipped).otherwise("gender"))
    result = evaluate(posts, test=posts.filter(NUMBER <= 100), group="none")
    assert row(result.table(), target="gender")["value"] < 0.4
    assert "100 training authors left out" in result.notes[0]
    in_both = pl.when((NUMBER <= 100) & (pl.int_range(pl.len()) % 2 == 0))
    genres = posts.with_columns(genre=in_both.then(pl.lit("a")).otherwise(pl.lit("b")))
    result = evaluate(genres, by="genre")
    assert row(result.table(), split="a", target="gender")["value"] < 0.4
    assert "b (en) cannot be tested" in result.notes[0]


def test_a_test_class_that_training_lacks_counts_as_wrong():
    test = made_up_posts(60, seed=1, prefix="new")
    result = evaluate(POSTS.filter(pl.col("variety") != "north"), test=test)
    assert result.confusion().filter(target="variety", predicted="north")["authors"].sum() == 0
    assert row(result.table(), target="variety")["authors"] == 60


def test_leave_one_out_tests_everyone():
    result = evaluate(POSTS.filter(NUMBER <= 10).drop("open", "variety"), folds="loo")
    assert (result.protocol, row(result.table())["authors"]) == ("leave-one-out", 10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "from 2 up"),
        ({"folds": 3, "by": "genre"}, "only one of"),
        ({"by": "genre"}, "two or more values"),
        ({"adapt": True}, "test= or by="),
        ({"test": POSTS}, "cannot be tested"),
        ({"test": made_up_posts(9, 1, "new").select("author", "text")}, "no labels"),
        ({"settings": {"liwc.selector": "none"}}, r"Add methods=\[.liwc"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(SociolectError, match=message):
        evaluate(POSTS, **options)


def test_three_groups_are_three_folds_and_too_few_for_most_intervals(tmp_path):
    sites = POSTS.with_columns(site=NUMBER * 7919 % 101 % 3)
    result = evaluate(sites, ["stack", "ngram"], group="site")
    assert result.protocol == "leave one group out"
    error = row(result.table(), measure="RMSE")
    assert error["value"] < 0.75 * error["baseline"]
    assert error["low"] is None
    sociolect.write_report(result, tmp_path / "page.html")
    assert "None" not in (tmp_path / "page.html").read_text()


def test_chance_correlation_is_the_baseline():
    noise = POSTS.filter(NUMBER <= 12).select("author", "text", open=NUMBER * 7919 % 101 / 100)
    assert row(evaluate(noise, folds="loo").table(), measure="correlation")[
        "baseline"
    ] == pytest.approx(-1)


def test_an_unlabelled_genre_is_skipped_with_a_note():
    genres = POSTS.select(
        "author", "text", genre=NUMBER % 5 % 3, gender=pl.when(NUMBER % 5 != 2).then("gender")
    )
    result = evaluate(genres, by="genre")
    assert set(result.table()["split"]) == {"0", "1"}
    assert "2 cannot be tested" in result.notes[0]


def test_a_target_that_a_split_cannot_test_is_named():
    few = POSTS.filter(NUMBER <= 40).with_columns(genre=NUMBER // 21)
    result = evaluate(few.with_columns(open=pl.when(genre=0).then("open")), by="genre")
    assert "open" not in result.table()["target"]
    assert "0 (en) cannot be tested on open" in result.notes[0]
