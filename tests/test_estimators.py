import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sociolect import Profiler, ProfilerClassifier, ProfilerRegressor, SociolectError
from sociolect.corpus.made_up import made_up_posts
from sociolect.methods import NAMES

QUICK = {"cnn": {"filters": 12, "dimensions": 8, "length": 20, "epochs": 2}, "liwc": {"size": 9}}
POSTS = made_up_posts(90, seed=0)
AUTHORS = POSTS.group_by("author", "variety", "open").agg("text").sort("author")
X, VARIETY, OPEN = (
    AUTHORS["text"].to_list(),
    AUTHORS["variety"].to_numpy(),
    AUTHORS["open"].to_numpy(),
)
NEW = made_up_posts(30, seed=1).group_by("author", "variety").agg("text").sort("author")


def test_the_answers_are_the_profilers_in_the_order_of_the_rows():
    texts = NEW["text"].to_list()
    expected = Profiler().fit(POSTS, targets="variety").predict(texts)
    classifier = ProfilerClassifier().fit(X, VARIETY)
    probabilities = expected.select(f"variety.{name}" for name in classifier.classes_).to_numpy()
    assert classifier.predict_proba(texts[::-1])[::-1] == pytest.approx(probabilities, abs=1e-6)
    expected = Profiler().fit(POSTS, targets="open").predict(texts)
    regressor = ProfilerRegressor().fit(X, OPEN)
    assert regressor.predict(texts) == pytest.approx(expected["open"].to_numpy(), abs=1e-6)
    ends = expected["open.low", "open.high"].to_numpy()
    assert regressor.predict_interval(texts) == pytest.approx(ends, abs=1e-6)


@pytest.mark.parametrize(
    "labels", [(10, 9, -99), ("NA", "Male", "male"), (True, False, False), (1.0, 2.0, 3.0)]
)
def test_labels_come_back_as_they_were_given(labels):
    given = dict(zip(("north", "south", "islands"), labels, strict=True))
    y, truth = (np.array([given[one] for one in own]) for own in (VARIETY, NEW["variety"]))
    classifier = ProfilerClassifier().fit(pd.Series(X, index=range(900, 0, -10)), y)
    predicted = classifier.predict(NEW["text"])
    assert (predicted.dtype, classifier.classes_.tolist()) == (y.dtype, sorted(set(labels)))
    assert (predicted == truth).mean() > 0.8


def test_a_row_without_text_gets_the_prior_or_the_mean():
    classifier = ProfilerClassifier().fit(["", *X], ["alone", *VARIETY])
    for row in classifier.predict_proba(["", None, []]):
        assert row == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3])
    assert ProfilerRegressor().fit(X, OPEN).predict([""]) == pytest.approx([OPEN.mean()])


def test_groups_stay_together_when_it_scores_itself():
    noise = np.random.default_rng(0).integers(2, size=45).repeat(2)
    habits = np.random.default_rng(1).integers(10**9, size=(45, 3)).repeat(2, axis=0)
    texts = [[*own, " ".join(map(str, habit))] for own, habit in zip(X, habits, strict=True)]
    texts = [own + own[-1:] * 9 for own in texts]
    scores = ProfilerClassifier().fit(texts, noise, np.arange(90) // 2).profiler_.scores
    assert scores.filter(measure="accuracy")["value"].item() < 0.7
    with pytest.raises(SociolectError, match="fewer than 2 groups"):
        ProfilerClassifier().fit(texts, noise, groups=["one"] * 90)


def test_it_works_in_scikit_learns_tools():
    classifier, regressor = ProfilerClassifier("ngram", {"c": 2}), ProfilerRegressor()
    assert is_classifier(classifier) and is_regressor(regressor)
    assert clone(classifier).get_params() == classifier.get_params()
    with pytest.raises(NotFittedError):
        classifier.predict(X)
    grid = {"profilerclassifier__settings__min_df": [500, 2]}
    pipeline = make_pipeline(
        FunctionTransformer(lambda rows: [" ".join(r) for r in rows]), classifier
    )
    search = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss").fit(X, VARIETY)
    assert search.best_estimator_[-1].settings == {"c": 2, "min_df": 2}
    assert classifier.settings == {"c": 2}
    split = {"cv": GroupKFold(2), "groups": np.arange(90) // 3}
    one, several = (cross_val_score(regressor, X, OPEN, n_jobs=n, **split) for n in (1, 2))
    assert one == pytest.approx(several)
    assert one.mean() > 0.2


@pytest.mark.parametrize("method", NAMES)
def test_a_pickle_answers_alike_and_holds_no_training_text(method):
    classifier = ProfilerClassifier(method, QUICK.get(method), lang="en").fit(X, VARIETY)
    pickled = pickle.dumps(classifier)
    assert not any(text.encode() in pickled for text in POSTS["text"])
    again = pickle.loads(pickled).predict_proba(NEW["text"])
    assert np.array_equal(again, classifier.predict_proba(NEW["text"]))


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", VARIETY, "not a list of texts"),
        ([7, *X[1:]], VARIETY, "Item 0 is 7"),
        (X[1:], VARIETY, "inconsistent numbers of samples"),
        (X, OPEN, "continuous"),
    ],
)
def test_mistakes_are_named(texts, labels, message):
    with pytest.raises(ValueError, match=message):
        ProfilerClassifier().fit(texts, labels)
