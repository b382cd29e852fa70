import csv
import json

import numpy as np
import polars as pl
import pytest
from made_up_authors import COMMON
from scipy.linalg import null_space
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import sociolect
from sociolect import SociolectError
from sociolect.analysis.lexicon.candidates import candidates
from sociolect.cli import main
from sociolect.text.lexicons.common_words import common_words

PRIVATE = "@someone a.b@mail.example http://site.example/page www.site.example site.com/x 555-0100"
RISKY = '=sum +1 -x #tag "quoted", * null'


def study(count, seed):
    """Each label makes one frequent word more likely. Everyone writes what may not be published."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(count):
        gender, region, age = rng.integers(2), rng.integers(3), rng.integers(18, 70)
        rates = {"tea": 1 + 2 * gender, ["up", "down", "it's"][region]: 3, "garden": age / 8}
        words = [word for word, rate in rates.items() for _ in range(rng.poisson(rate))]
        words += [*rng.choice(COMMON, 60), "up", "down", "it's", "tea", f"own{'x' * number}"[:40]]
        text = f"{' '.join(rng.permutation(words))} {PRIVATE} {RISKY}"
        labels = ["female", "male"][gender], ["=east", "north", "west"][region], age
        rows.append((f"{number:04}", text, *labels))
    return pl.DataFrame(rows, ["author", "text", "gender", "region", "age"], orient="row")


KNOWN, NEW = study(300, 0), study(300, 1)


def plain_scores(path, texts, category=None):
    """What a reader would write in R. Each text ends with 3 words and 16 other tokens."""
    with path.open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row.get("category") == category]
    weights = {row["term"]: float(row["weight"]) for row in rows}
    words = [[*text.partition(" @")[0].split(), "sum", "x", "quoted"] for text in texts]
    sums = [sum(weights.get(word, 0) for word in own) / (len(own) + 16) for own in words]
    return weights["_intercept"] + np.array(sums)


def with_lean(table):  # A label that takes many words to learn.
    words = table["text"].str.split(" ")
    lean = words.list.set_intersection(COMMON[:150]).list.len()
    return table.with_columns(lean=lean + np.random.default_rng(len(words[0])).normal(size=300))


def learned(target, folder, **options):
    return sociolect.lexicon(KNOWN, target, folder / "words.csv", group="none", **options)


def test_two_classes_give_one_score_and_the_figures_hold_on_new_authors(tmp_path):
    result = learned("gender", tmp_path)
    assert (tmp_path / "words.csv").read_text().startswith("term,weight\n_intercept,")
    scores = plain_scores(tmp_path / "words.csv", NEW["text"])
    ours = sociolect.category_rates(NEW, tmp_path / "words.csv")["words"]
    assert ours.to_numpy() == pytest.approx(scores)
    accuracy = result.scores.filter(measure="accuracy")
    assert accuracy["method"].to_list() == ["lexicon", "stack"]
    on_new = np.mean((scores > 0) == (NEW["gender"] == "male").to_numpy())
    assert 0.55 < accuracy["low"][0] < on_new
    assert "positive score means male" in repr(result)


def test_a_number_is_estimated_in_its_units(tmp_path):
    rmse = learned("age:number", tmp_path).scores.filter(measure="RMSE").row(0, named=True)
    errors = plain_scores(tmp_path / "words.csv", NEW["text"]) - NEW["age"].to_numpy()
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(rmse["value"], rel=0.12)
    assert rmse["high"] < rmse["baseline"]


def test_more_classes_have_a_category_each_and_no_cell_is_private_or_a_formula(tmp_path):
    result = learned("region", tmp_path, max_membership=1)
    names = ["'=east", "north", "west"]
    scores = [plain_scores(tmp_path / "words.csv", NEW["text"], name) for name in names]
    assert (
        np.mean(np.take(result.classes, np.argmax(scores, axis=0)) == NEW["region"].to_numpy())
        > 0.8
    )
    assert "=east" in sociolect.category_rates(NEW, tmp_path / "words.csv").columns
    words = common_words(KNOWN["text"].to_list(), 9999)
    assert set(pl.read_csv(tmp_path / "words.csv")["term"]) <= {"_intercept", *words}
    assert set(words) - set(COMMON) == {
        "tea",
        "up",
        "down",
        "it's",
        "garden",
        "sum",
        "x",
        "quoted",
        "own" + "x" * 37,
    }


@pytest.mark.parametrize(("limit", "low", "high"), [(0.6, 0.45, 0.6), (1, 0.6, 1)])
def test_the_membership_auc_is_what_an_attacker_gets(limit, low, high, tmp_path):
    known, new = with_lean(KNOWN), with_lean(NEW)
    result = sociolect.lexicon(known, "lean", tmp_path / "words.csv", max_membership=limit)
    both = pl.concat([known, new])
    errors = plain_scores(tmp_path / "words.csv", both["text"]) - both["lean"].to_numpy()
    assert low < result.membership.value < high
    assert low < roc_auc_score(np.arange(600) >= 300, np.abs(errors)) < high


def test_as_a_source_for_its_own_authors_it_is_left_out(tmp_path, caplog):
    known, new = with_lean(KNOWN), with_lean(NEW)
    sociolect.lexicon(known, "lean", tmp_path / "words.csv")
    for corpus, is_left_out in (new, False), (known, True):
        sociolect.train(corpus, use=tmp_path / "words.csv", targets="lean", group="none")
        assert ("left out" in caplog.text) == is_left_out


def test_the_command_writes_the_file_and_prints_the_figures(tmp_path, capsys):
    KNOWN.write_csv(tmp_path / "study.csv")
    flags = ["--target", "gender", "-o", str(tmp_path / "words.csv"), "--json"]
    with pytest.raises(SystemExit, match="0"):
        main(["lexicon", str(tmp_path / "study.csv"), *flags])
    printed = json.loads(capsys.readouterr().out)
    assert printed["words"] == pl.read_csv(tmp_path / "words.csv").height - 1
    assert printed["membership"]["value"] < 0.6


def test_what_cannot_be_published_is_refused(tmp_path):
    languages = KNOWN.with_columns(lang=pl.Series(["en", "nl"] * 150))
    for corpus, options, message in [
        (KNOWN[:11], {}, "too few authors"),
        (languages, {}, "several languages"),
        (KNOWN, {"max_membership": 0.5}, "above 0.5"),
    ]:
        with pytest.raises(SociolectError, match=message):
            sociolect.lexicon(corpus, "gender", tmp_path / "words.csv", group="none", **options)
    assert not (tmp_path / "words.csv").exists()


@pytest.mark.parametrize("length", [2, 200])
def test_the_candidates_are_ridge_regressions_that_give_the_average_text_nothing(length):
    rng = np.random.default_rng(0)
    shares = rng.multinomial(length, np.full(90, 1 / 90), 1500) / length
    labels = shares @ rng.normal(size=(90, 2)) + 0.1 * rng.normal(size=(1500, 2))
    largest = list(candidates(csr_array(shares), labels, limit=1))[-6:]
    shares = shares[:, largest[0].words]
    scales = shares.std(axis=0) ** -0.75
    basis = scales[:, None] * null_space([shares.mean(axis=0) * scales])
    inputs = shares @ basis
    for found, penalty in zip(largest, np.geomspace(0.1, 30, 6), strict=True):
        ridge = Ridge(penalty * np.square(inputs).sum(axis=0).mean()).fit(inputs, labels)
        expected = basis @ ridge.coef_.T
        stretch = np.linalg.norm(found.weights) / np.linalg.norm(expected)
        assert found.weights == pytest.approx(stretch * expected, abs=1e-4)
