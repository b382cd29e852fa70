"""The measures against scikit-learn and SciPy, and their intervals against simulation."""

import numpy as np
import pytest
from scipy.special import ndtr, softmax
from scipy.stats import binomtest
from sklearn import metrics

from sociolect.corpus import Target
from sociolect.stats import formulas
from sociolect.stats.intervals import Bootstrap, percentile_interval
from sociolect.stats.measures import TargetPredictions, measure


def of_classes(labels, probabilities):
    truth = Target("t", tuple("abcd"[: probabilities.shape[1]]), labels.astype(float))
    guesses = np.full_like(probabilities, 1 / probabilities.shape[1])
    return TargetPredictions(truth, probabilities, guesses, None, probabilities.argmax(axis=1))


def of_numbers(values, estimates, guess=0.0):
    columns = estimates[:, None] + [0, -1, 1]
    chosen = np.zeros(len(values), int)
    return TargetPredictions(Target("t", (), values), columns, 0 * columns + guess, None, chosen)


def measured(predictions, **options):
    bootstrap = Bootstrap(np.arange(len(predictions.chosen)))
    return {one.measure: one for one in measure([predictions], bootstrap, **options)}


def noisy_classes(generator, shares, authors=200):
    labels = generator.choice(len(shares), authors, p=shares)
    scores = np.eye(len(shares))[labels] + generator.normal(size=(authors, len(shares)))
    return labels, softmax(scores.round(), axis=1)  # Rounding makes ties.


@pytest.mark.parametrize("shares", [[0.8, 0.2], [0.5, 0.3, 0.15, 0.05]])
def test_measures_of_classes_equal_scikit_learns(shares):
    labels, probabilities = noisy_classes(np.random.default_rng(0), shares)
    predictions = of_classes(labels, probabilities).only(np.arange(200) >= 10)
    found = measured(predictions)
    labels, probabilities, said = labels[10:], probabilities[10:], predictions.chosen[10:]
    true = np.eye(len(shares))[labels]
    assert found["AUC"].value == pytest.approx(metrics.roc_auc_score(true, probabilities))
    assert found["AUC"].baseline == 0.5 < found["AUC"].low < found["AUC"].value
    precisions, recalls, _, sizes = metrics.precision_recall_fscore_support(labels, said)
    for number, label in enumerate(predictions.truth.classes):
        precision, recall = found[f"precision ({label})"], found[f"recall ({label})"]
        assert (precision.value, recall.value) == pytest.approx(
            (precisions[number], recalls[number])
        )
        assert (precision.baseline, recall.baseline) == pytest.approx(
            (np.mean(labels == number), np.mean(said == number))
        )
        right = round(recall.value * sizes[number])
        wilson = binomtest(right, sizes[number]).proportion_ci(method="wilson")
        assert (recall.low, recall.high, recall.authors) == pytest.approx((*wilson, sizes[number]))


def test_measures_of_numbers_equal_scikit_learns():
    generator = np.random.default_rng(0)
    values = 1e6 + generator.lognormal(size=300)
    estimates, guess = values + generator.normal(size=300), np.full(300, 1e6 + 1)
    found = measured(of_numbers(values, estimates, guess[0]))
    for name, score, constant in (
        ("MAE", metrics.mean_absolute_error, np.full(300, np.median(values))),
        ("R²", metrics.r2_score, guess),
    ):
        assert found[name].value == pytest.approx(score(values, estimates))
        assert found[name].baseline == pytest.approx(score(values, constant))
        assert found[name].low < found[name].value < found[name].high


def test_auc_compares_only_authors_of_one_fold():
    labels, probabilities = noisy_classes(np.random.default_rng(1), [0.6, 0.4])
    folds = np.arange(200) % 7
    own = [(labels[folds == fold], probabilities[folds == fold, 1]) for fold in range(7)]
    expected = np.average(
        [metrics.roc_auc_score(*one) for one in own],
        weights=[np.prod(np.bincount(truth)) for truth, _ in own],
    )
    found = measured(of_classes(labels, probabilities), folds=folds)
    assert found["AUC"].value == pytest.approx(expected)


def test_training_shares_have_an_auc_of_one_half_however_the_folds_differ():
    folds = np.arange(200) % 4
    labels = 1 * (np.random.default_rng(0).random(200) < 0.2 + 0.2 * folds)
    shares = np.array([labels[folds != fold].mean() for fold in folds])
    predictions = of_classes(labels, np.column_stack([1 - shares, shares]))
    assert metrics.roc_auc_score(labels, shares) < 0.3
    assert measured(predictions, folds=folds)["AUC"].value == 0.5
    assert "AUC" not in measured(predictions, folds=np.arange(200))


def test_what_the_authors_cannot_show_is_left_out():
    always = measured(of_classes(np.arange(20) % 2, np.tile([0.5, 0.3, 0.2], (20, 1))))
    assert always["recall (b)"].value == 0
    assert not {"precision (b)", "recall (c)"} & set(always)
    assert "R²" not in measured(of_numbers(np.full(20, 0.1), np.arange(20.0)))


def test_only_what_is_asked_for_is_computed(monkeypatch):
    monkeypatch.setattr(formulas, "auc", None)
    predictions = of_classes(*noisy_classes(np.random.default_rng(0), [0.5, 0.5]))
    assert list(measured(predictions, only=["accuracy"])) == ["accuracy"]


def test_a_perfect_score_on_few_authors_is_not_certain():
    labels = np.arange(12) % 2
    found = measured(of_classes(labels, softmax(np.eye(2)[labels], axis=1)))
    for name in "AUC", "macro-F1":
        assert (found[name].value, found[name].low) == pytest.approx((1, found["accuracy"].low))


@pytest.mark.parametrize(("distance", "copies"), [(0, 1), (1, 1), (3, 1), (1, 4)])
def test_the_interval_of_auc_covers(distance, copies):
    generator, groups = np.random.default_rng(0), np.repeat(np.arange(80), copies)
    bootstrap, labels = Bootstrap(groups, coarse=True), 1 * (np.arange(80) < 24)
    covered = []
    for _ in range(200):
        scores = np.column_stack([0 * labels, distance * labels + generator.normal(size=80)])
        predictions = of_classes(labels[groups], softmax(scores, axis=1)[groups])
        (found,) = measure([predictions], bootstrap, ["AUC"], folds=groups % 4)
        covered.append(found.low <= ndtr(distance / np.sqrt(2)) <= found.high)
    assert 0.92 <= np.mean(covered) <= (1 if distance == 3 else 0.99)


@pytest.mark.parametrize("overconfidence", [0, 0.15])
def test_the_interval_of_the_calibration_error_covers(overconfidence):
    generator, bootstrap = np.random.default_rng(0), Bootstrap(np.arange(150), coarse=True)
    found = []
    for _ in range(200):
        confidence = generator.uniform(0.5, 1, 150)
        labels = 1 * (generator.random(150) < confidence - overconfidence)
        predictions = of_classes(labels, np.column_stack([1 - confidence, confidence]))
        found += measure([predictions], bootstrap, ["calibration error"])
    value, low, high, baseline = np.array([one[2:6] for one in found]).T
    assert np.mean((low <= overconfidence) & (overconfidence <= high)) > 0.92
    if overconfidence:
        assert np.mean(low > 0) > 0.3
    else:
        assert value.mean() == pytest.approx(baseline.mean(), rel=0.1)


@pytest.mark.parametrize("sizes", [(100, 100), (100, 100, 1), (10, 80, 60, 2), (200, 5)])
def test_a_rare_class_raises_no_false_alarm_in_a_difference_of_aucs(sizes):
    generator, true = np.random.default_rng(0), np.eye(len(sizes), dtype=bool).repeat(sizes, 0)
    bootstrap, folds = Bootstrap(np.arange(len(true)), coarse=True), np.arange(len(true)) % 3

    def is_shown(lead):
        first, second = (
            formulas.auc(true, distance * true + generator.normal(size=true.shape), folds)
            for distance in (0.5 + lead, 0.5)
        )
        _, low, high = percentile_interval(first.minus(second, bootstrap))
        return low > 0 or high < 0

    assert np.mean([is_shown(0) for _ in range(200)]) < 0.08
    assert np.mean([is_shown(3) for _ in range(20)]) > 0.3
