import numpy as np
import polars as pl
import pytest
import scipy.stats
import statsmodels.api as sm
from made_up_authors import COMMON, corpus_of, people, posts
from statsmodels.stats.multitest import multipletests

import sociolect
from sociolect import SociolectError, correlate
from sociolect.corpus.made_up import made_up_posts

AUTHORS = 120


@pytest.fixture(scope="module")
def study():
    """Women say "lovely", the old say "pension", and the women are older."""
    rng = np.random.default_rng(0)
    documents, labels = [], []
    for row in range(AUTHORS):
        female = row % 2
        age = int(rng.integers(18, 50) + 20 * female)
        planted = ["lovely"] * rng.poisson(1 + 5 * female) + ["pension"] * rng.poisson(age / 3)
        documents.append([*posts(rng, 12), " ".join(["We", *planted])])
        gender, variety = ("male", "female")[female], str(rng.choice(["x", "y", "z"]))
        labels.append({"gender": gender, "age": age, "variety": variety, "school": f"s{row // 3}"})
    return corpus_of(documents, labels, lang="en"), documents, pl.DataFrame(labels)


def row_of(table, feature, name=None):
    wanted = pl.col("class").eq_missing(name) & (pl.col("feature") == feature)
    return table.filter(wanted).row(0, named=True)


@pytest.mark.parametrize(
    ("target", "name", "controls"),
    [("gender", "female", []), ("variety", "y", ["age", "gender"]), ("age", None, ["variety"])],
)
def test_against_statsmodels(study, target, name, controls):
    corpus, documents, labels = study
    table = correlate(corpus, target, controls)
    x = (labels[target] if name is None else labels[target] == name).to_numpy() * 1.0
    held = [labels[c].to_frame() if c == "age" else labels[c].to_dummies()[:, 1:] for c in controls]
    design = np.column_stack([np.ones(AUTHORS), *(frame.to_numpy() for frame in held)])
    tokens = [" ".join(own).lower().split() for own in documents]
    for word in "lovely", "pension", *COMMON[:20]:
        y = np.array([own.count(word) / len(own) for own in tokens])
        full = sm.OLS(y, np.column_stack([x, design])).fit()
        x_left, y_left = (sm.OLS(values, design).fit().resid for values in (x, y))
        products = x_left * y_left / (x_left.std() * y_left.std())
        robust = sm.OLS(products, np.ones(AUTHORS)).fit(cov_type="HC1")
        r = robust.params[0]
        sampling = scipy.stats.t(full.df_resid, r, robust.bse[0])
        robust_p = 2 * min(sampling.cdf(0), sampling.sf(0))
        found = row_of(table, word, name)
        assert found["r"] == pytest.approx(np.corrcoef(x_left, y_left)[0, 1])
        assert found["slope"] == pytest.approx(full.params[0])
        assert found["p"] == pytest.approx(max(full.pvalues[0], robust_p), rel=1e-6, abs=0)
        plain = full.conf_int()[0] * r / full.params[0]
        widest = max(plain, np.array(sampling.interval(0.95)), key=np.ptp)
        assert [found["low"], found["high"]] == pytest.approx(widest.clip(-1, 1))
        assert (found["mean"], found["authors"]) == (pytest.approx(y.mean()), np.count_nonzero(y))
    assert table["q"].to_numpy() == pytest.approx(multipletests(table["p"], method="fdr_bh")[1])


def test_groups_against_statsmodels(study):
    corpus, documents, labels = study
    table = correlate(corpus, "age", group="school")
    tokens = [" ".join(own).lower().split() for own in documents]
    x = labels["age"].to_numpy() - labels["age"].mean()
    ratios = []
    for word in "pension", *COMMON[:20]:
        y = np.array([own.count(word) / len(own) for own in tokens])
        clustered = sm.OLS(x * (y - y.mean()), np.ones(AUTHORS)).fit(
            cov_type="cluster", cov_kwds={"groups": np.arange(AUTHORS) // 3}, use_t=True
        )
        ratios.append(row_of(table, word)["p"] / clustered.pvalues[0])
    assert min(ratios) == pytest.approx(1)
    assert np.isclose(ratios, 1).sum() >= 5


def test_a_control_removes_what_it_explains(study):
    def discoveries(controls):
        table = correlate(study[0], "gender", controls).filter(pl.col("repeats").is_null())
        return set(
            table.filter(pl.col("class") == "female", pl.col("q") < 0.01, pl.col("r") > 0)[
                "feature"
            ]
        )

    assert discoveries([]) == {"lovely", "pension"}
    assert discoveries(["age"]) == {"lovely"}


def test_shuffled_labels_of_linked_authors_give_no_discoveries():
    rng = np.random.default_rng(1)
    corpus = corpus_of(*people(rng, 40, 5))
    gender = corpus.targets["gender"]
    alarms = {"auto": 0, "none": 0}
    for _ in range(8):
        values = np.repeat(rng.permutation(40) < 20, 5) * 1.0
        shuffled = corpus.with_targets([type(gender)("gender", gender.classes, values)])
        for group in alarms:
            alarms[group] += correlate(shuffled, "gender", group=group)["q"].min() < 0.2
    assert alarms["auto"] <= 1 < alarms["none"]


def test_rare_words_and_a_small_class_of_short_texts_give_no_discoveries():
    rng = np.random.default_rng(2)
    small = np.arange(400) < 20
    words = np.array([f"w{rank}x" for rank in range(3000)])
    zipf = 1 / np.arange(1, 3001)
    documents = [
        [" ".join(rng.choice(words, 40 if one else 300, p=zipf / zipf.sum()))] for one in small
    ]
    corpus = corpus_of(documents, [{"variety": "small" if one else "large"} for one in small])
    assert correlate(corpus, "variety")["q"].min() > 0.05


def test_categories_of_a_dictionary(study, tmp_path):
    dictionary = tmp_path / "own.dic"
    dictionary.write_text("%\n1\tpraise\n2\tunused\n%\nlovel*\t1\nnever\t2\n")
    table = correlate(study[0], "gender", ["age"], dictionary=dictionary)
    assert row_of(table, "praise", "female")["low"] > 0.2
    assert "unused" not in table["feature"]
    assert "word_count" in correlate(study[0], "age", features="categories")["feature"]


def test_rates_with_gaps_and_missing_labels(caplog):
    rng = np.random.default_rng(3)
    frame = pl.DataFrame(rng.normal(size=(60, 3)), ["open", "whole", "gaps"]).with_columns(
        author=pl.Series([f"a{row:02}" for row in range(60)]), constant=0.3
    )
    frame[0, "open"], frame[5, "gaps"] = None, None
    table = correlate(sociolect.read_corpus(frame, rates=True), "open")
    assert set(table["feature"]) == {"whole", "gaps"}
    for name in "whole", "gaps":
        expected = frame.select("open", name).drop_nulls().corr()[0, 1]
        assert row_of(table, name)["r"] == pytest.approx(expected)
    assert "1 author left out" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "gendder"}, "Did you mean 'gender'"),
        ({"controls": ["gender"]}, "follows from the controls"),
        ({"target": "lang"}, "only one value"),
        ({"group": "variety"}, "3 independent groups"),
        ({"min_authors": 500}, "Lower min_authors="),
        ({"min_authors": 500, "features": "categories"}, "Lower min_authors="),
        ({"min_authors": 0}, "from 1 up"),
        ({"features": "topics"}, "words or categories"),
        ({"features": "words", "dictionary": "own.dic"}, "gives categories"),
    ],
)
def test_mistakes(study, options, message):
    with pytest.raises(SociolectError, match=message):
        correlate(study[0], **{"target": "gender", **options})


def test_one_group_is_too_few(study):
    with pytest.raises(SociolectError, match="too few"):
        correlate(study[0], "gender", group="lang")


def test_a_frame_is_read_like_a_corpus():
    posts = made_up_posts(40, seed=0)
    assert sociolect.correlate(posts, "open").equals(
        sociolect.correlate(sociolect.read_corpus(posts), "open")
    )


def test_no_mention_or_address_is_named():
    said = {"a": "kayak @jo_smith 0201234567", "b": "tea @al_jones jo@example.com"}
    frame = pl.DataFrame(
        {"author": f"{label}{n}", "text": f"{text} {'so ' * n}", "side": label}
        for label, text in said.items()
        for n in range(10)
    )
    named = set(sociolect.correlate(frame, "side", group="none")["feature"])
    assert {"kayak", "tea"} <= named
    assert not [name for name in named if "@" in name.strip("@") or name[1:].isdigit()]
    assert not named & {"@jo_smith", "@al_jones"}
