import logging
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import sociolect
from sociolect._base.errors import SociolectError
from sociolect.corpus import Target
from sociolect.methods import method_class
from sociolect.methods.base import Authors, Context, Training

torch = pytest.importorskip("torch")

from sociolect.methods.cnn import stepping, validation  # noqa: E402

TINY = {"filters": 24, "dimensions": 16, "length": 20, "learning_rate": 0.02, "epochs": 8}
MARKERS = ["apple", "boat", "cloud"]


def made_up(count, seed=0):
    """Texts whose marker word gives away a class, and a number that follows from it."""
    rng, classes = np.random.default_rng(seed), np.arange(count) % 3
    texts = [
        " ".join(MARKERS[c] if rng.random() < 0.25 else f"w{rng.integers(30)}" for _ in range(50))
        for c in classes
    ]
    return texts, [
        Target("kind", ("a", "b", "c"), classes * 1.0),
        Target("age", (), classes - 1.0),
    ]


def cnn(seed=0, device="cpu", **settings):
    kind = method_class("cnn")
    return kind(kind.Settings(**TINY | settings), Context(seed=seed, device=device))


def fit(method, texts, targets, groups=None, excerpts=()):
    rows = np.arange(len(texts))
    training = Training(targets, texts, rows if groups is None else groups, 0 * rows, rows % 5)
    features = method.extract(Authors([*texts, *excerpts]))
    return method.fit_and_hold_out(features, np.append(rows, rows[: len(excerpts)]), training)


def score(method, texts, target="kind"):
    return method.score(method.extract(Authors(texts)))[target][..., 0]


@pytest.fixture(scope="module")
def fitted():
    method = cnn()
    fit(method, *made_up(60))
    return method


def test_learns_classes_and_numbers(fitted):
    texts, (kind, age) = made_up(30, seed=1)
    assert (score(fitted, texts).argmax(axis=1) == kind.values).all()
    assert np.abs(score(fitted, texts, "age")[:, 0] - age.values).mean() < 0.3


def test_learns_from_character_bigrams():
    method, (texts, targets) = cnn(input="char", length=100), made_up(90)
    fit(method, texts[:60], [targets[0].take(slice(60))])
    assert (score(method, texts[60:]).argmax(axis=1) == targets[0].values[60:]).all()
    assert "‹bo›" in method.indicators("kind").names


def test_indicators_are_the_marker_words(fitted):
    names, amounts = fitted.indicators("kind")
    assert [names[row] for row in amounts[..., 0].argmax(axis=0)] == MARKERS


def test_companions_never_change_an_answer(fitted):
    texts = ["", "apple", "boat w1", "never seen", *made_up(4, seed=2)[0], "w2 cloud " * 300]
    alone = np.concatenate([score(fitted, [text]) for text in texts])
    assert np.isfinite(alone).all()
    np.testing.assert_allclose(score(fitted, texts), alone, atol=1e-5)
    assert score(fitted, []).shape == (0, 3)


def test_an_author_is_the_mean_of_even_sequences(fitted):
    words = ["apple"] * 15 + ["w1", "boat", "w2"] * 5 + ["w3"] * 15
    parts = [" ".join(words[start : start + 15]) for start in (0, 15, 30)]
    whole, mean = score(fitted, [" ".join(words)])[0], np.exp(score(fitted, parts)).mean(axis=0)
    np.testing.assert_allclose(np.exp(whole), mean, atol=1e-6)


def test_the_seed_decides_the_model(fitted):
    again, other = cnn(), cnn(seed=1)
    for method in again, other:
        fit(method, *made_up(60))
    np.testing.assert_equal(again.state(), fitted.state())
    assert not np.allclose(score(other, ["w1"]), score(fitted, ["w1"]))


def test_held_out_scores_are_those_of_authors_and_excerpts_never_learned_from():
    texts, targets = made_up(60)
    texts = [f"{text} own{row}" for row, text in enumerate(texts)]
    groups, method = np.arange(60) // 2, cnn(min_df=1)
    held_out = fit(method, texts, targets, groups, excerpts=[text[:30] for text in texts])
    scored = ~np.isnan(held_out["kind"][:, 0, 0])
    assert scored[:60].sum() == 20
    np.testing.assert_array_equal(scored[:60], scored[60:])
    np.testing.assert_array_equal(scored[0::2], scored[1::2])
    np.testing.assert_array_equal(scored, ~np.isnan(held_out["age"][:, 0, 0]))
    own = method.extract(Authors([f"own{row}" for row in range(60)]))["tokens"]
    known = method.models["kind"].vocabulary.columns(np.concatenate(own)) >= 0
    np.testing.assert_array_equal(known, ~scored[:60])


def test_validation_is_a_stratified_tenth_and_follows_sparse_labels():
    kind = Target("kind", ("a", "b", "c"), np.arange(600.0) % 3)
    sparse = Target("rare", (), np.where(np.arange(600) < 30, 1.0, np.nan))
    common, rare = validation.validation_authors([kind, sparse], np.arange(600), seed=0)
    assert np.bincount(kind.values[common].astype(int)).tolist() == [20, 20, 20]
    assert rare.sum() == rare[:30].sum() == 10


def test_choosing_the_epoch_does_not_flatter_held_out_scores():
    rng, rows = np.random.default_rng(0), np.arange(12)
    target, flattered, fair = Target("kind", ("a", "b"), rows % 2.0), [], []
    for _ in range(100):
        noise = rng.normal(size=(15, 12, 2))
        flattered.append(noise[validation.best_epoch(noise, target)])
        fair.append(validation.unflattered_scores(noise, rows, target, rows, seed=0))
    assert (np.argmax(flattered, axis=2) == target.values).mean() > 0.7
    assert (np.argmax(fair, axis=2) == target.values).mean() == pytest.approx(0.5, abs=0.04)


def test_shuffled_labels_on_34_authors_give_little_confidence():
    confidence = []
    for seed in range(10):
        labels = np.random.default_rng(seed).permutation(["female", "male"] * 27)
        columns = {"author": np.arange(100, 154).astype(str), "text": made_up(54, seed)[0]}
        corpus = sociolect.read_corpus(pl.DataFrame(columns | {"gender": labels}))
        model = sociolect.Profiler("cnn", settings=TINY, seed=seed).fit(corpus.take(range(34)))
        male = model.predict(corpus.take(range(34, 54)))["gender.male"].to_numpy()
        confidence.append(np.maximum(male, 1 - male).mean())
    assert np.mean(confidence) < 0.67


def test_noise_stops_early_keeps_the_best_epoch_and_logs_each(caplog, monkeypatch):
    # In bfloat16, which some processors use, the last epoch of this noise happens to be the best.
    monkeypatch.setattr(stepping, "training_precision", lambda device: torch.float32)
    texts, (kind, _) = made_up(90)
    shuffled = kind.take(np.random.default_rng(0).permutation(90))
    method = cnn(epochs=100)
    with caplog.at_level(logging.INFO, "sociolect"):
        judges = ~np.isnan(fit(method, texts, [shuffled])["kind"][:, 0, 0])
    logged = [float(line.split()[-1]) for line in caplog.messages if "validation accuracy" in line]
    assert len(logged) == method.details()["epochs"]["kind"]["run"] < 40
    accuracy = (score(method, texts).argmax(axis=1) == shuffled.values)[judges].mean()
    assert accuracy == pytest.approx(max(logged), abs=1e-3)
    assert max(logged) > logged[-1]


@pytest.mark.parametrize("groups", [np.zeros(10, int), np.arange(10) // 8, np.arange(10)])
@pytest.mark.parametrize("texts", [[""] * 10, [f"w{row}" for row in range(10)], made_up(10)[0]])
def test_survives_thin_data(texts, groups):
    nan = [np.nan]
    labels = {"both": [0, 1] * 5, "one": [1] * 10, "none": nan * 10, "lone": [2] + nan * 9}
    targets = [Target(name, ("a", "b", "c"), np.array(v, float)) for name, v in labels.items()]
    targets += [Target(f"{name} number", (), np.array(v, float)) for name, v in labels.items()]
    method = cnn(epochs=2)
    fit(method, texts, targets, groups)
    for target in targets:
        assert np.isfinite(score(method, ["", "w1 apple"], target.name)).all()
    if any(texts):
        assert score(method, ["w1"], "one").argmax() == 1
        assert score(method, ["w1"], "one number") == 1


def test_embeddings_start_from_a_file_that_prediction_no_longer_needs(tmp_path):
    path = tmp_path / "words.vec"
    path.write_text("3 3\napple 1 2 3\nboat 4 5 6\nunused 7 8 9\n")
    settings = {"vectors": str(path), "learning_rate": 1e-6, "epochs": 1}
    method, restored = cnn(**settings), cnn(**settings)
    fit(method, *made_up(30))
    path.unlink()
    restored.restore(method.state())
    np.testing.assert_array_equal(score(restored, ["boat"]), score(method, ["boat"]))
    model = restored.models["kind"]
    rows = model.cut(restored.extract(Authors(["boat apple cloud"]))["tokens"]).words[:3]
    np.testing.assert_allclose(
        model.network.embedding[rows], [[4, 5, 6], [1, 2, 3], [0] * 3], atol=0.06
    )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"device": "cuda:99"}, "finds no device 'cuda:99' here, only .*cpu"),
        ({"device": "gpu"}, "Give auto, cpu, cuda, cuda:N or mps"),
        ({"filters": 2}, "cannot be shared among 3 widths"),
        ({"input": "char", "vectors": "a.vec"}, "a.vec has vectors for words"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(SociolectError, match=message):
        cnn(**mistake)


def test_auto_prefers_a_gpu_which_expects_to_be_quicker(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    assert [str(cnn(device=name).device) for name in ("auto", "cuda:1")] == ["cuda:0", "cuda:1"]
    gpu, cpu = (cnn(device=name).expected_seconds(10**7, 2) for name in ("auto", "cpu"))
    assert 0 < gpu < cpu < cnn().expected_seconds(10**8, 2)


def test_a_gpu_whose_driver_is_too_old_is_passed_over_or_refused(monkeypatch, caplog):
    def ones(size, device):
        if device != "cpu":
            raise RuntimeError("The NVIDIA driver on your system is too old.\nMore advice.")
        return torch.zeros(size)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", ones)
    stored = Path(__file__).parent.parent / "models" / "format-1" / "cnn.sociolect"
    assert sociolect.load(stored).predict(["a few words"])["gender"].is_not_null().all()
    assert caplog.text.count("driver on your system is too old") == 1
    with pytest.raises(SociolectError, match=r"cannot use cuda:0.*too old.*device='cpu'"):
        sociolect.load(stored, device="cuda")


def test_without_pytorch_the_install_command_is_given():
    program = (
        "import sys; sys.modules['torch'] = None\n"
        "from sociolect.methods import method_class; method_class('cnn')"
    )
    notes = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "SociolectError" in notes and 'pip install ".[cnn]"' in notes
