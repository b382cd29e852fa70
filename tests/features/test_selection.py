"""The selectors and the classifiers behind them, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFE
from sklearn.metrics import mutual_info_score
from sklearn.svm import LinearSVC, NuSVC
from sklearn.utils.estimator_checks import check_estimator

from sociolect import features
from sociolect._base.errors import SociolectError
from sociolect.solvers.discriminant import Discriminant
from sociolect.solvers.landmarks import LandmarkSvm
from sociolect.solvers.nu_svm import NuSvm

LEARNED = ["SvmRfe", "InformationGain", "OddsRatio", "ForwardBackward"]


def selector(name, **options):
    return getattr(features, f"{name}Selector")(**options)


def voted(svm, rows):
    return (svm.margins(rows) > 0).sum(axis=2).argmax(axis=1)


def authors(count=90, classes=3, width=10, gap=1.0, seed=0):
    """Noise, except that class c is raised in column c."""
    labels = np.arange(count) % classes
    rows = np.random.default_rng(seed).standard_normal((count, width))
    rows[np.arange(count), labels] += gap
    return rows, labels


@pytest.mark.parametrize("nu", [0.01, 0.3, 0.8])
@pytest.mark.parametrize("classes", [2, 4])
def test_nu_svm_agrees_with_libsvm(nu, classes):
    (rows, labels), (new, _) = authors(classes=classes), authors(seed=1)
    peer = NuSVC(nu=nu, gamma="auto", tol=1e-7, decision_function_shape="ovo").fit(rows, labels)
    ours = NuSvm.fit(rows, labels, nu, tolerance=1e-7)
    margins = ours.margins(new)[:, *np.triu_indices(classes, 1)]
    theirs = peer.decision_function(new)
    assert margins == pytest.approx(theirs if classes > 2 else -theirs[:, None], abs=2e-3)
    assert np.array_equal(voted(ours, new), peer.predict(new))


def test_nu_svm_survives_an_infeasible_nu_and_equal_rows():
    rows, labels = authors(gap=5, classes=2)
    labels[0], rows[0] = 2, 9
    assert np.array_equal(LandmarkSvm.fit(rows, labels, 0.9, seed=0).predict(rows[1:]), labels[1:])
    assert np.isfinite(LandmarkSvm.fit(rows * 0, labels, 0.01, seed=0).scores(rows)).all()


def test_many_authors_are_fitted_in_parts():
    (rows, labels), (new, truth) = authors(2500, gap=4), authors(300, gap=4, seed=1)
    labels[0] = 3
    assert (LandmarkSvm.fit(rows, labels, 0.01, seed=0).predict(new) == truth).mean() > 0.97


def test_held_out_predictions_are_those_of_a_refit():
    rows, labels = authors()
    labels[0] = 3  # absent when its fold is held out
    folds = np.arange(90) % 4 == np.arange(4)[:, None]
    predicted = NuSvm.held_out(rows, labels, folds, 0.2)
    for fold in folds:
        refit = NuSvm.fit(rows[~fold], labels[~fold], 0.2)
        assert np.array_equal(predicted[fold], voted(refit, rows[fold]))


@pytest.mark.parametrize(("classes", "width"), [(2, 2), (4, 10), (3, 60)])
def test_landmarks_follow_the_svm_and_are_no_authors_row(classes, width):
    (rows, labels), (new, _) = (authors(120, classes, width, 2, seed) for seed in (0, 1))
    exact = NuSvm.fit(rows, labels, 0.3).margins(new)
    ours = LandmarkSvm.fit(rows, labels, 0.3, seed=0)
    assert np.corrcoef(ours.margins(new).ravel(), exact.ravel())[0, 1] > 0.95
    # Other authors with the same mean and covariance give the same landmarks.
    others = 2 * rows.mean(axis=0) - rows
    assert LandmarkSvm.fit(others, labels, 0.3, seed=0).landmarks == pytest.approx(ours.landmarks)


def test_lda_agrees_with_scikit_learn():
    (rows, labels), (new, _) = authors(1000), authors(seed=1)
    labels[:200] = 0
    peer = LinearDiscriminantAnalysis().fit(rows, labels).predict_proba(new)
    assert np.exp(Discriminant.fit(rows, labels).scores(new)) == pytest.approx(peer, abs=2e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_rfe_agrees_with_scikit_learn(classes):
    rows, labels = authors(40, classes, width=25)
    peer = RFE(LinearSVC(dual=False, tol=1e-10), n_features_to_select=1).fit(rows, labels)
    ours = selector("SvmRfe", size=25).fit(rows, labels)
    assert np.array_equal(ours.columns_, np.argsort(peer.ranking_))


def test_information_gain_is_mutual_information_of_the_median_split():
    rows, labels = authors(201)
    gains = np.array([mutual_info_score(labels, one > np.median(one)) for one in rows.T])
    order = selector("InformationGain", size=10).fit(rows, labels).columns_
    assert gains[order] == pytest.approx(np.sort(gains)[::-1])


def test_odds_ratio_by_hand():
    # Above the median, of four authors a class: 2 and 2 (ratio 1), 1 and 3 (5.4), 2 and 0 (9).
    rows = np.array([[1, 1, 0, 0, 1, 1, 0, 0], [1, 0, 0, 0, 1, 1, 1, 0], [1, 1, 0, 0, 0, 0, 0, 0]])
    chosen = selector("OddsRatio", size=3).fit(rows.T, list("aaaabbbb"))
    assert chosen.columns_.tolist() == [2, 1, 0]


@pytest.mark.parametrize("classifier", ["svm", "lda"])
@pytest.mark.parametrize("name", LEARNED)
def test_the_informative_features_are_kept_and_noise_is_dropped(name, classifier):
    rows, labels = authors(150, width=40, gap=2.5)
    kept = selector(name, classifier=classifier, nu=0.4).fit(rows, labels).get_support()
    assert kept[:3].sum() >= 2 and not kept.all()


def test_forward_steps_find_the_parts_of_a_number():
    rows = np.random.default_rng(0).standard_normal((200, 30))
    search = selector("ForwardBackward", classifier="lda", size=2)
    assert search.fit(rows, 2 * rows[:, 7] + rows[:, 3]).columns_.tolist() == [7, 3]


def test_backward_steps_drop_a_harmful_feature_from_many_weak_ones():
    labels = np.arange(120) % 2
    rows = np.random.default_rng(0).standard_normal((120, 30)) + 0.6 * labels[:, None]
    rows[:, 5] = 30 * np.random.default_rng(1).standard_normal(120)
    kept = selector("ForwardBackward").fit(rows, labels).get_support()
    assert kept.sum() > 20 and not kept[5]


def test_groups_stay_whole_in_the_inner_folds():
    # Column 0 only recognises the group, which pays unless the group is held out whole.
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(8), 15)
    labels = groups % 2
    rows = np.column_stack([3.0 * groups, 2 * labels + rng.standard_normal(120)])
    search = selector("ForwardBackward", size=1, nu=0.5)
    assert search.fit(rows, labels).columns_.tolist() == [0]
    assert search.fit(rows, labels, groups).columns_.tolist() == [1]


def test_manual_selection_by_name_or_position():
    frame = pd.DataFrame({"we": [1.0], "you": [2.0], "they": [3.0]})
    assert selector("Manual", features=["They", 0]).fit_transform(frame).tolist() == [[1, 3]]
    with pytest.raises(SociolectError, match="Did you mean 'they'"):
        selector("Manual", features=["thy"]).fit(frame)


@pytest.mark.parametrize("options", [{"size": 0}, {"classifier": "x"}, {"nu": 2}, {"folds": 1}])
def test_bad_options_are_refused(options):
    with pytest.raises(SociolectError, match=next(iter(options))):
        selector("SvmRfe", **options).fit(*authors())


@pytest.mark.parametrize("name", [*LEARNED, "Manual"])
def test_scikit_learns_contract(name):
    check_estimator(selector(name), on_skip=None)
