"""What every method promises. A method listed in `methods.NAMES` is covered without more work."""

import pickle
from copy import deepcopy

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sociolect
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods import NAMES
from sociolect.methods.base import Authors

QUICK = {"cnn": {"filters": 24, "dimensions": 16, "length": 20, "learning_rate": 0.02, "epochs": 6}}
LABELS = ["gender", "variety", "open"]
POSTS = made_up_posts(120, seed=0)
UNSEEN = made_up_posts(150, seed=1, prefix="new")


@pytest.fixture(scope="module", params=NAMES)
def method(request):
    return request.param


def fit(method, posts, **options):
    return sociolect.Profiler(method, QUICK.get(method), **options).fit(posts)


@pytest.fixture(scope="module")
def model(method):
    return fit(method, POSTS)


@pytest.fixture(scope="module")
def predictions(model):
    return model.predict(UNSEEN)


def truth_of(posts):
    return posts.select("author", *LABELS).unique().sort("author")


def with_shuffled_labels(posts, seed):
    truth = truth_of(posts)
    shuffled = truth.with_columns(pl.col("author").shuffle(seed))
    return posts.drop(LABELS).join(shuffled, on="author")


def test_it_learns_classes_and_numbers(predictions):
    truth = truth_of(UNSEEN)
    assert predictions["author"].equals(truth["author"])
    assert (predictions["variety"] == truth["variety"]).mean() > 0.48  # Chance is a third.
    assert np.corrcoef(predictions["open"], truth["open"])[0, 1] > 0.3


def test_answers_agree_with_their_probabilities_and_intervals(predictions):
    classes = np.array(["islands", "north", "south"])
    probabilities = predictions.select(f"variety.{name}" for name in classes).to_numpy()
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert predictions["variety"].to_list() == classes[probabilities.argmax(axis=1)].tolist()
    assert predictions["open"].is_between(predictions["open.low"], predictions["open.high"]).all()
    covered = truth_of(UNSEEN)["open"].is_between(predictions["open.low"], predictions["open.high"])
    assert covered.mean() > 0.8


@pytest.mark.parametrize(("authors", "repeats"), [(34, 4), (120, 1)])
def test_on_shuffled_labels_it_is_at_chance_and_not_confident(method, authors, repeats):
    stored, confidence, trusted = [], [], []
    for seed in range(repeats):
        model = fit(method, with_shuffled_labels(made_up_posts(authors, seed), seed))
        scores = model.scores.filter(target="gender", measure="accuracy")
        stored.append((scores["value"].item(), scores["authors"].item()))
        table = model.predict(UNSEEN)
        confidence.append(
            table.select(pl.max_horizontal("gender.female", "gender.male")).mean().item()
        )
        trusted += [target.beats_baseline for target in model.models["en"].targets.values()]
    accuracies, counts = np.array(stored).T
    assert np.average(accuracies, weights=counts) < 0.5 + 2.5 * 0.5 / np.sqrt(counts.sum())
    assert np.mean(confidence) < 0.65
    assert sum(trusted) <= 1


def test_the_order_of_rows_does_not_matter(method, predictions):
    again = fit(method, POSTS.sample(fraction=1, shuffle=True, seed=1))
    assert_frame_equal(again.predict(UNSEEN.reverse()), predictions, check_exact=True)


def test_an_answer_does_not_depend_on_the_batch(model, predictions):
    for author in "new-001", "new-077":
        alone = model.predict(UNSEEN.filter(author=author))
        assert_frame_equal(alone, predictions.filter(author=author), abs_tol=1e-5)


def test_the_same_features_can_be_scored_again(model):
    fitted = model.models["en"].method
    features = dict(fitted.extract(Authors(UNSEEN["text"].head(20).to_list())))
    np.testing.assert_equal(fitted.score(features), fitted.score(features))


def test_a_saved_model_answers_alike_and_holds_no_id_or_document(model, predictions, tmp_path):
    model.save(tmp_path / "model")
    loaded = sociolect.load(tmp_path / "model")
    assert_frame_equal(loaded.predict(UNSEEN), predictions, check_exact=True)
    assert_frame_equal(loaded.scores, model.scores)
    content = (tmp_path / "model").read_bytes()
    assert b"made-up-0" not in content
    assert not any(text.encode() in content for text in POSTS["text"].head(200))


def test_a_fitted_method_can_be_copied_and_holds_no_document(model):
    fitted, authors = model.models["en"].method, Authors(UNSEEN["text"].head(5).to_list())
    content = pickle.dumps(fitted)
    assert not any(text.encode() in content for text in POSTS["text"].head(200))
    for copy in pickle.loads(content), deepcopy(fitted):
        scores = [one.score(one.extract(authors)) for one in (copy, fitted)]
        np.testing.assert_equal(*scores)
        assert copy.indicators("gender").names == fitted.indicators("gender").names


def test_odd_texts_get_an_answer_and_no_text_gets_empty_cells(model):
    odd = pl.DataFrame({"author": [*"abcd"], "text": ["", "x", "我爱你", "!" * 5000]})
    table = model.predict(odd)
    assert set(table.row(0)[1:]) == {None}
    assert table[1:].null_count().sum_horizontal().item() == 0
    assert table["gender.male"][1:].is_between(0.2, 0.8).all()


def test_it_copes_with_few_authors_missing_labels_and_a_class_of_one(method):
    number = pl.col("author").str.slice(-3).cast(int)
    posts = made_up_posts(12, seed=0).with_columns(
        gender=pl.when(number > 3).then("gender"),
        variety=pl.when(number == 1).then(pl.lit("rare")).otherwise("variety"),
    )
    result = sociolect.evaluate(posts, [method], folds=2, settings=QUICK.get(method))
    tested = result.table().filter(measure="accuracy")
    assert dict(tested["target", "authors"].rows()) == {"gender": 9, "variety": 12}
