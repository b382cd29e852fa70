from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from made_up_authors import corpus_of, nonsense
from scipy.sparse import csr_array, random_array
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

import sociolect
from sociolect._base.lanes import LANES, lane_rows
from sociolect._base.sparse import SparseRows
from sociolect._base.tiles import TiledMatrix
from sociolect.corpus import Target
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods.base import Authors, Context, Training, take
from sociolect.methods.stack import method as stack
from sociolect.methods.stack.method import Settings, Stack
from sociolect.methods.stack.ngram_member import NgramMember
from sociolect.methods.stack.problems import Regression
from sociolect.methods.stack.weight_table import WeightTable
from sociolect.solvers import ridge
from sociolect.text.ngrams.counting import Analyzer

CORPUS = sociolect.read_corpus(made_up_posts(100, seed=0))
ROWS = np.arange(100)
TRAINING = Training(list(CORPUS.targets.values()), CORPUS.texts(), ROWS, 0 * ROWS, ROWS % 5)


@pytest.mark.parametrize("seed", range(3))
def test_each_lane_solves_its_own_ridge_regression(seed):
    generator = np.random.default_rng(seed)
    rows = random_array((41, 67), density=0.3, format="csr", dtype=np.float32, rng=generator)
    importance = lane_rows(67, generator.uniform(0.1, 2, (67, LANES)))
    labels = lane_rows(41, generator.normal(size=(41, LANES)))
    included = lane_rows(41, generator.random((41, LANES)) < 0.8)
    penalty = lane_rows(41, generator.uniform(0.1, 1, (41, LANES)))
    fit = ridge.solve(TiledMatrix.of(rows), importance, labels, included, penalty, steps=60)
    sums, scales = rows @ fit.weights, fit.scales
    for lane in range(LANES):
        weighted = normalize(rows.toarray() * np.sqrt(importance[:, lane]))
        reference = Ridge().fit(weighted, labels[:, lane], included[:, lane] / penalty[:, lane])
        for scores in fit.sums, sums * scales:
            ours = scores[:, lane] + fit.biases[lane]
            assert ours == pytest.approx(reference.predict(weighted), abs=2e-3)


@pytest.mark.parametrize("width", [1, 16, 21])
def test_rounded_weights_give_nearly_the_same_scores_whatever_the_length(width):
    generator = np.random.default_rng(width)
    used = generator.random((200, 3000)) < np.geomspace(0.002, 0.5, 200)[:, None]
    rows = csr_array(used * generator.uniform(1, 3, used.shape), dtype=np.float32)
    importance = generator.lognormal(0, 2, (3000, 32)) * (generator.random((3000, 32)) < 0.9)
    weights, table = (
        np.sqrt(importance) * generator.normal(size=(3000, 32)),
        WeightTable.blank(3000, width),
    )
    for start in range(0, width, LANES):
        lanes = (lane_rows(3000, one[:, start : start + LANES]) for one in (weights, importance))
        table.enter(slice(start, min(start + LANES, width)), *lanes)
    sums, scales = table.apply(SparseRows.of(rows))
    exact = rows @ weights / np.sqrt(rows.power(2) @ importance + 1e-30)
    assert np.std(sums * scales - exact[:, :width]) < 0.02
    assert rows @ table[np.arange(3000)] == pytest.approx(sums, rel=1e-3, abs=1)
    restored = WeightTable.restore(table.state(), 3000, width)
    assert np.array_equal(restored.apply(SparseRows.of(rows)), (sums, scales))


def test_every_step_improves_a_fit_to_many_authors_of_few_words():
    generator = np.random.default_rng(0)
    rows = csr_array(generator.random((3000, 60)) < 1 / np.arange(1, 61), dtype=np.float32)
    labels = lane_rows(3000, (rows @ generator.normal(size=(60, LANES))) / 4)
    labels += generator.normal(size=labels.shape)
    importance, everyone = lane_rows(60) + 1, lane_rows(3000) + 1
    losses = []
    for steps in range(5):
        fit = ridge.solve(TiledMatrix.of(rows), importance, labels, everyone, everyone, steps)
        losses.append(np.square(fit.sums + fit.biases - labels).sum() + (fit.weights**2).sum())
    assert (np.diff(losses) < 0).all()


def test_rare_words_count_however_many_authors_wrote_a_few_words_each():
    """Each of 1,500 words has four users, which among as many timelines would be too few."""
    words = np.array(nonsense(np.random.default_rng(0), 1500))
    rows = np.arange(6000)
    target = Target("side", ("a", "b"), rows % 2.0)
    training = Training([target], words[rows % 1500].tolist(), rows, 0 * rows, rows % 7)
    method = Stack(Settings(), Context())
    method.members = [NgramMember("words", Analyzer("word"), [Regression(0, 0, 0.1)], rarest=1000)]
    held_out = method.fit_and_hold_out(method.extract(Authors(training.texts)), rows, training)
    assert (held_out["side"][rows % 7 == 0, :, 0].argmax(axis=1) == rows[::7] % 2).all()


def test_held_out_scores_are_those_of_a_model_fitted_without_the_fold():
    method = Stack(Settings(), Context())
    features = dict(method.extract(Authors(TRAINING.texts)).items())
    held_out = method.fit_and_hold_out(features, ROWS, TRAINING)
    inside, outside = ROWS[ROWS % 5 != 3], ROWS[ROWS % 5 == 3]
    method.fit(take(features, inside), TRAINING.take(inside))
    for name, scores in method.score(take(features, outside)).items():
        assert held_out[name][outside] == pytest.approx(scores, abs=0.02)


@pytest.mark.parametrize("penalty", [1e-30, 1e30])
def test_any_penalty_gives_scores(penalty):
    method = Stack(Settings(penalty=penalty), Context())
    held_out = method.fit_and_hold_out(method.extract(Authors(TRAINING.texts)), ROWS, TRAINING)
    assert all(np.isfinite(scores).all() for scores in held_out.values())


def test_a_folds_own_labels_cannot_reach_its_scores():
    outside, method = ROWS % 5 == 0, Stack(Settings(), Context())
    flipped = [replace(t, values=np.where(outside, 0, t.values)) for t in TRAINING.targets]
    features = method.extract(Authors(TRAINING.texts))
    first, second = (
        method.fit_and_hold_out(features, ROWS, training)
        for training in (TRAINING, replace(TRAINING, targets=flipped))
    )
    assert all(np.array_equal(first[name][outside], second[name][outside]) for name in first)


def test_a_rare_class_has_its_labels_stretched_unless_the_classes_are_ordered():
    def spreads(names):
        target = Target("band", names, np.minimum(ROWS // 10, 2).astype(float))
        method, training = Stack(Settings(), Context()), replace(TRAINING, targets=[target])
        scores = method.fit_and_hold_out(method.extract(Authors(TRAINING.texts)), ROWS, training)
        return scores["band"][:, :, :7].std(axis=0)

    stretch = spreads(("a", "b", "c")) / spreads(("1", "2", "3"))
    assert stretch[0] / stretch[2] == pytest.approx(np.sqrt(8), rel=0.1)


def test_numbered_classes_gain_from_their_order():
    def log_loss(names):
        band = (
            (pl.col("open") * 5 + 2.5).clip(0, 4).cast(int).replace_strict(dict(enumerate(names)))
        )
        posts = made_up_posts(150, seed=0).select("author", "text", age=band)
        return sociolect.evaluate(posts, folds=3).table().filter(measure="log loss")["value"].item()

    assert log_loss(["10s", "20s", "30s", "40s", "50s"]) < log_loss([*"abcde"]) - 0.03


def test_weighting_by_the_labels_finds_rare_markers_among_loud_topics(monkeypatch):
    """Each author names a few of their region's many places, amid topics that say nothing."""
    rng = np.random.default_rng(0)
    places, topics = (
        np.reshape(nonsense(rng, 120), (3, 40)),
        np.reshape(nonsense(rng, 2000), (200, 10)),
    )
    documents = []
    for author in range(450):
        interests = topics[rng.choice(200, 12)].ravel()
        marked = [f"in {place}" for place in rng.choice(places[author % 3], 2)]
        documents.append([*(" ".join(post) for post in rng.choice(interests, (20, 10))), *marked])
    corpus = corpus_of(documents, [{"variety": "abc"[author % 3]} for author in range(450)])

    def accuracy():
        return (
            sociolect.Profiler(group="none")
            .fit(corpus)
            .scores.filter(measure="accuracy")["value"]
            .item()
        )

    weighted, members = accuracy(), stack.default_members()
    for member in (one for one in members if one.kind == "ngrams"):
        member.regressions = [one._replace(supervision=0) for one in member.regressions]
    monkeypatch.setattr(stack, "default_members", lambda: members)
    assert weighted > accuracy() + 0.1


@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("pan17/ar", {"gender": 0.784, "variety": 0.825}),
        ("blogs", {"gender": 0.81, "age": 0.72}),
        ("studies/worry.csv", {"gender": 0.728, "age": 0.586}),
        ("studies/learners.csv", {"gender": 0.818}),
    ],
)
def test_held_out_scores_on_real_corpora_stay_above_their_floors(data, name, floors):
    """Accuracy or correlation. Each floor lies about a point below the measured figure."""
    scores = sociolect.Profiler().fit(data / name, targets=list(floors)).scores
    found = dict(
        scores.filter(pl.col("measure").is_in(["accuracy", "correlation"]))[
            "target", "value"
        ].rows()
    )
    assert {target: found[target] for target in floors if found[target] < floors[target]} == {}
