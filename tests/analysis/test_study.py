"""`sample`, `shares` without a model, and `regress`."""

import csv
import io

import numpy as np
import openpyxl
import polars as pl
import pytest
import statsmodels.formula.api as smf
from made_up_authors import nonsense
from polars.testing import assert_frame_equal

import sociolect
from sociolect import SociolectError, regress, sample, shares
from sociolect.analysis.study import cross_fitting, regression
from sociolect.cli import main
from sociolect.io import limits


def made_up(count, seed, prefix="a"):
    """A row per author. The text tells the party and the age, and nothing of the coin."""
    rng, words = np.random.default_rng(seed), np.array(nonsense(np.random.default_rng(0), 60))
    is_left, age = rng.random(count) < 0.4, rng.uniform(18, 80, count).round()
    of_party = rng.integers(10, size=(count, 8)) + 10 * (rng.random((count, 8)) < 0.3)
    of_party = (of_party + 10 * is_left[:, None]) % 20
    of_age = (
        20 + rng.integers(5, size=(count, 8)) + 5 * (rng.random((count, 8)) < age[:, None] / 99)
    )
    tokens = words[np.hstack([of_party, of_age, rng.integers(30, 60, (count, 6))])]
    columns = {
        "author": [f"{prefix}{row:04}" for row in range(count)],
        "text": [" ".join(row) for row in rng.permuted(tokens, axis=1)],
        "party": np.where(is_left, "left", "right"),
        "age": age,
        "coin": rng.choice(["heads", "tails"], count),
        "region": np.where(rng.random(count) < 0.05 + 0.3 * is_left, "isles", "main"),
        "school": rng.integers(30, size=count),
        "life score": (is_left + age / 50 + rng.normal(size=count)).round(2),
    }
    return pl.DataFrame(columns)


EVERYONE = made_up(900, 1)
CORPUS = EVERYONE.drop("party", "age", "coin")
LABELS = EVERYONE.select("author", "party", "age", "coin").head(150)


@pytest.fixture(scope="module")
def model():
    return sociolect.Profiler().fit(made_up(200, 2, "b"), targets=["party", "age", "coin"])


def reference(formula, table, fit=smf.ols, **options):
    frame = table.rename({"life score": "score"}).to_pandas()
    return fit(formula, frame).fit(**options)


def widths(table, prefix=""):
    return (table[f"{prefix}high"] - table[f"{prefix}low"]).to_numpy()


def filled(sheet, rows=None):
    answers = EVERYONE.select("author", "party").join(sheet.head(rows or 999)[["author"]], "author")
    return sheet.drop("party").join(answers, "author", "left")


def test_shares_without_a_model_are_narrower_than_the_labels_alone():
    table = shares(CORPUS, labels=LABELS, targets=["party", "coin"], by="region")
    party, coin = (table.filter(target=name) for name in ("party", "coin"))
    truth = EVERYONE.group_by("region").agg((pl.col("party") == "left").mean()).sort("region")
    left = party.filter(pl.col("class") == "left")
    assert (np.abs(left["share"] - truth["party"]).to_numpy() < widths(left)).all()
    most = party.filter(region="main")  # The isles have some 20 labels, too few to gain much.
    assert (widths(most) < 0.9 * widths(most, "labels_only.")).all()
    assert (most["effective_labels"] > 1.3 * most["labels"]).all()
    assert widths(coin) == pytest.approx(widths(coin, "labels_only."), rel=0.05)
    gap = left.row(1, named=True)
    assert gap["minus.isles"] == pytest.approx(left["share"].diff()[1])
    assert gap["minus.isles.low"] < truth["party"].diff()[1] < gap["minus.isles.high"] < 0
    assert "main − isles" in str(table)
    assert [axes.get_title("left") for axes in table.plot().axes] == ["party", "coin"]


def test_no_author_is_predicted_by_a_model_that_saw_their_group(monkeypatch):
    school_of, seen = dict(EVERYONE["text", "school"].rows()), {}
    train, score = cross_fitting.train, cross_fitting.MonolingualModel.score

    def training(dataset, *arguments, **options):
        model = train(dataset, *arguments, **options)
        seen[id(model)] = {school_of[text] for text in dataset.texts}
        return model

    def scoring(model, corpus):
        assert not seen[id(model)] & {school_of[text] for text in corpus.texts()}
        scored.extend(corpus.authors)
        return score(model, corpus)

    scored = []
    monkeypatch.setattr(cross_fitting, "train", training)
    monkeypatch.setattr(cross_fitting.MonolingualModel, "score", scoring)
    table = regress(CORPUS, "life score ~ party", labels=LABELS.head(50), group="school")
    assert sorted(scored) == EVERYONE["author"].to_list()
    assert table.fitted.groups == EVERYONE["school"].head(50).n_unique()


def test_a_model_that_was_trained_on_the_labels_is_put_aside(caplog):
    model = sociolect.Profiler().fit(EVERYONE.head(100), targets="coin")
    table = regress(CORPUS.head(400), "coin ~ 1", labels=LABELS.head(100), model=model)
    assert "as if it had been trained on some of them" in caplog.text
    assert widths(table) > 0.95 * widths(table, "labels_only.")


def test_several_predictors_known_only_for_the_labelled(model):
    table = regress(CORPUS, "`Life Score` ~ party * log(age) + region", labels=LABELS, model=model)
    formula = "score ~ party * np.log(age) + region"
    alone, truth = (reference(formula, one).params for one in (EVERYONE.head(150), EVERYONE))
    order = [term.replace("log", "np.log") for term in table["term"]]
    assert table.columns[:5] == ["term", "estimate", "low", "high", "p"]
    assert table["labels_only"].to_numpy() == pytest.approx(alone[order].to_numpy())
    assert (np.abs(table["estimate"].to_numpy() - truth[order]) < widths(table)).all()
    ratios = widths(table) / widths(table, "labels_only.")
    assert ratios.max() <= 1.1
    assert ratios[order.index("region[T.main]")] < 0.7
    assert (table["p"] < 0.05).equals(table["low"] * table["high"] > 0)


def test_an_outcome_with_two_classes_is_logistic(model):
    table = regress(CORPUS, "party ~ life score + region", labels=LABELS, model=model)
    coded = EVERYONE.head(150).with_columns(party=1 * (pl.col("party") == "right"))
    alone = reference("party ~ score + region", coded, smf.logit, disp=0).params
    assert sorted(table["labels_only"]) == pytest.approx(sorted(alone))
    assert "log odds of party[right]" in str(table)
    assert "<table" in table._repr_html_()
    assert "shape" in str(table.head(2))
    names = [one.get_text() for one in table.plot().axes[0].texts]
    assert names == ["life score", "region[T.main]"]
    flipped = regress(
        CORPUS, "I(party == 'Left') ~ life score + region", labels=LABELS, model=model
    )
    assert flipped["estimate"].to_numpy() == pytest.approx(-table["estimate"].to_numpy())


def test_labels_for_everyone_give_the_ordinary_regression():
    table = regress(CORPUS, "life score ~ center(age)", labels=EVERYONE["author", "age"])
    expected = reference("score ~ center(age)", EVERYONE, cov_type="HC2", use_t=True)
    assert table["estimate"].to_numpy() == pytest.approx(expected.params.to_numpy())
    assert table["low", "high"].to_numpy() == pytest.approx(expected.conf_int().values, rel=2e-3)


def test_batches_and_blocks_share_their_levels_centres_and_knots(model, tmp_path, monkeypatch):
    arguments = {"formula": "age ~ party + bs(life score, df=4) + scale(school) + region"}
    arguments |= {"labels": LABELS, "model": model}
    expected = regress(CORPUS, **arguments)
    CORPUS.sort("region").write_csv(tmp_path / "posts.csv")
    monkeypatch.setattr(limits, "BATCH_SIZE", 50_000)
    monkeypatch.setattr(regression, "CHUNK_CELLS", 20_000)
    assert_frame_equal(regress(tmp_path / "posts.csv", **arguments), expected, abs_tol=1e-5)


def test_covariates_may_stand_in_the_labels_table_or_in_both(model):
    formula = "life score ~ party + region"
    expected = regress(CORPUS, formula, labels=LABELS, model=model)
    survey = EVERYONE["author", "region", "life score"].join(LABELS, "author", "left")
    assert regress(CORPUS["author", "text"], formula, labels=survey, model=model).equals(expected)
    assert regress(CORPUS, formula, labels=EVERYONE.head(150), model=model).equals(expected)


def test_names_and_classes_from_a_file_are_never_run(model, tmp_path):
    code = f"open('{tmp_path}/x','w')"
    level = pl.when(region="main").then(pl.lit(f"{{{code}}}")).otherwise(pl.lit('"+1/0+"'))
    corpus = CORPUS.with_columns(level.alias(code), pl.col("school").alias("log"))
    table = regress(corpus, f"age ~ C(`{code}`) + log(log + 1)", labels=LABELS, model=model)
    assert table["term"][1].lower() == f"c({code})[t.{{{code}}}]".lower()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("age ~ open('x')", "cannot call open"),
        ("age ~ np.load('x')", "cannot call np.load"),
        ("age ~ I((1).real)", "cannot hold '.'"),
        ("age ~ {school}", "cannot hold '{'"),
        ("age", "needs an outcome"),
        ("age + party ~ region", "needs one outcome"),
        ("age ~ party +", "cannot be used"),
        ("age ~ regoin", "no column 'regoin'. Did you mean 'region'"),
        ("age ~ partie", "Did you mean 'party'"),
        ("school ~ region", "names no column of the frame of labels, which has: party"),
        ("age ~ log(school)", r"no number for log\(school\)"),
        ("C(school) ~ age", r"30 classes.*I\(school == '0'\)"),
        ("age ~ C(school) * party", "60 terms, which need 300 labelled authors"),
        ("age ~ school + I(2 * school)", r"the term I\(2 \* school\)"),
        ("I(age > 50) ~ age", "Perfect separation.*follows from age"),
        ("I(party == 'green') ~ age", "holds for 0 of the 150"),
    ],
)
def test_a_formula_that_cannot_be_fitted(formula, message):
    with pytest.raises(SociolectError, match=message):
        regress(CORPUS, formula, labels=LABELS)


def test_labels_that_cannot_support_an_answer():
    def refused(message, labels, formula="party ~ region", **options):
        with pytest.raises(SociolectError, match=message):
            regress(CORPUS, formula, labels=labels["author", "party"], **options)

    refused("too few labels of party: fewer than 10", LABELS.head(9))
    refused("fewer than 5 groups", LABELS, group="region")
    refused("the same party, left", LABELS.filter(party="left"))
    refused(
        "Perfect separation",
        EVERYONE.head(150).filter((pl.col("region") == "main") | (pl.col("party") == "left")),
    )
    without = EVERYONE.head(200).filter(pl.col("school") != 7)
    refused("No labelled author has the school 7; the corpus has", without, "party ~ C(school)")
    slip = pl.when(author="a0000").then(pl.col("party") + ".").otherwise("party")
    refused("looks like a typing slip", LABELS.with_columns(party=slip))
    with pytest.raises(SociolectError, match="too few labels of party"):
        shares(CORPUS, labels=LABELS.head(9), targets="party")
    with pytest.raises(SociolectError, match="several columns: party, coin"):
        shares(CORPUS, labels=LABELS.drop("age"))


def test_a_class_that_nobody_in_the_sample_has(model, caplog):
    table = shares(model, CORPUS, labels=LABELS.filter(party="right"), targets="party")
    assert table["share"].to_list() == [0, 1]
    assert 0 < table["high"][0] < 0.06
    assert "No labelled author has the party left" in caplog.text


def test_weights_stay_right_when_rows_are_blank_or_deleted(model):
    sheet = sample(CORPUS, 200, by="region", targets="party")
    labels = filled(sheet).with_columns(
        party=pl.when((pl.col("stratum") == "main") | (pl.int_range(200) % 4 == 0)).then("party")
    )
    done = labels.drop_nulls("party")
    strata = done.group_by("stratum_size").agg((pl.col("party") == "left").mean())
    expected = (strata["stratum_size"] * strata["party"]).sum() / 900
    for table in labels, done, labels.drop("stratum_size"):
        found = shares(model, CORPUS, labels=table, targets="party")
        assert found["labels_only"][0] == pytest.approx(expected)
    mean = regress(CORPUS, "I(2 * (party == 'left')) ~ 1", labels=labels, model=model)
    assert mean["labels_only"][0] == pytest.approx(2 * expected)
    with pytest.raises(SociolectError, match="nobody in the stratum isles has a label"):
        party = pl.when(stratum="main").then("party")
        shares(model, CORPUS, labels=labels.with_columns(party=party))


def test_a_pilot_foretells_the_labels_and_stays_on_the_next_sheet():
    pilot = filled(sample(CORPUS, 60, targets="party"))
    sheet = sample(CORPUS, labels=pilot, margin=0.05, by="region")
    assert 100 < sheet.height == sheet.needed["labels"].max() < 260  # 262 without the text
    assert sheet["author"].is_unique().all()
    assert_frame_equal(
        sheet.drop_nulls("party")["author", "party"],
        pilot["author", "party"],
        check_row_order=False,
    )
    assert sheet["sampling_weight"].sum() == pytest.approx(900)
    assert "Labels needed for ±0.05" in str(sheet)
    with pytest.raises(SociolectError, match="drawn by other strata"):
        sample(CORPUS, 400, labels=sheet)


def test_a_sheet_has_the_ids_in_their_own_type():
    assert sample(CORPUS.with_columns(author=pl.int_range(900)), 20)["author"].dtype == pl.Int64


AWKWARD = ["007", "7", "1234567890123456789", "1234567890123456780", "3-4", "1e5", "=1+1", "@é"]
AWKWARD_CORPUS = pl.DataFrame(
    {"author": [*AWKWARD, *"abcd"], "text": ["=SUM(A1)", "-a\nb", "😀" * 20_000, *"012345678"]}
)


def test_a_workbook_holds_only_text_and_is_never_replaced_once_filled_in(tmp_path):
    path = tmp_path / "sheet.xlsx"
    for _ in range(2):
        sample(AWKWARD_CORPUS, 12, path, targets="band")
    book = openpyxl.load_workbook(path)
    rows = list(book.active.iter_rows(min_row=2))
    assert {row[0].value for row in rows} == set(AWKWARD_CORPUS["author"])
    assert {row[place].data_type for row in rows for place in (0, 2)} == {"s"}
    assert max(len(row[2].value.encode("utf-16")) for row in rows) < 2 * 32_767
    with pytest.raises(SociolectError, match=r"no labels yet\. Fill in band"):
        shares(AWKWARD_CORPUS, labels=path)
    for row in rows:
        row[1].value = "10-12" if row[0].value in AWKWARD[:3] else "13-15"
    book.save(path)
    assert shares(AWKWARD_CORPUS, labels=path)["share"].to_list() == pytest.approx([0.25, 0.75])
    with pytest.raises(SociolectError, match="may hold labels"):
        sample(AWKWARD_CORPUS, 12, path)


def test_a_csv_sheet_survives_what_excel_does_to_ids(tmp_path):
    path = tmp_path / "sheet.csv"
    sample(AWKWARD_CORPUS, 12, path)
    header, *rows = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "-", "@"))]
    mangled = ["7", "7", "1,23457E+18", "1,23457E+18", "03. Apr", "1,00E+05"]
    mangled = dict(zip(AWKWARD, mangled, strict=False))
    with path.open("w", encoding="cp1252", errors="replace", newline="") as file:
        edited = [
            [mangled.get(own, own), "Yes" if own.lstrip("'") in AWKWARD[::2] else "no ", *rest]
            for own, _, *rest in rows
        ]
        csv.writer(file, delimiter=";").writerows([header, *edited])
    table = shares(AWKWARD_CORPUS, labels=path)
    assert table["class", "labels"].rows() == [("no", 12), ("yes", 12)]
    assert table["share"][1] == pytest.approx(4 / 12)


def test_the_commands(model, tmp_path, capsys, monkeypatch):
    def run(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main(list(arguments))
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    CORPUS.write_csv("posts.csv")
    model.save("model")
    assert "80 of the 900" in run(
        "sample", "posts.csv", "-n", "80", "--target", "party", "-o", "s.csv"
    )
    filled(pl.read_csv("s.csv")).with_columns(remark="text").write_csv("s.csv")
    printed = run("shares", "posts.csv", "--labels", "s.csv")
    assert pl.read_csv(printed.encode())["class"].to_list() == ["left", "right"]
    arguments = (
        "regress",
        "posts.csv",
        "life score ~ party",
        "--labels",
        "s.csv",
        "--model",
        "model",
    )
    assert "labels only" in run(*arguments, "-o", "table.csv")
    assert run(*arguments) == (tmp_path / "table.csv").read_text()
