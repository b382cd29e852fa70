"""The tuned passes against plain PyTorch."""

import numpy as np
import pytest
from gpu import on_each_device

torch = pytest.importorskip("torch")

from torch.nn import functional  # noqa: E402

from sociolect.methods.cnn import convolution, stepping  # noqa: E402
from sociolect.methods.cnn.epochs import stepper_for  # noqa: E402
from sociolect.methods.cnn.network import Batch, Network  # noqa: E402
from sociolect.methods.cnn.settings import Settings  # noqa: E402

WORDS, CLASSES = 40, 3


@pytest.fixture(autouse=True)
def full_precision(monkeypatch):
    monkeypatch.setattr(stepping, "training_precision", lambda device: torch.float32)


def draw(settings, rng):
    network = Network.draw(settings, WORDS, settings.dimensions, CLASSES, rng)
    network.embedding.mul_(20)
    network.filter_bias.copy_(torch.from_numpy(rng.normal(0, 0.3, settings.filters)))
    return network


def padded(sequences, extra=0):
    time = max(map(len, sequences)) + extra
    return np.array([np.pad(one, (0, time - len(one))) for one in sequences])


def plain_outputs(network, sequences):
    """Conv1d over each sequence alone, with zeros after its end."""
    rows = []
    for words in sequences:
        vectors = functional.embedding(torch.as_tensor(words), network.embedding).T
        biases = network.filter_bias.split([filters.shape[1] for filters in network.filters])
        maps = [
            functional.conv1d(
                functional.pad(vectors, (0, len(filters) - 1)), filters.permute(1, 2, 0), bias
            )
            for filters, bias in zip(network.filters, biases, strict=True)
        ]
        rows.append(torch.cat(maps).relu().max(dim=1).values)
    return torch.stack(rows) @ network.output + network.output_bias


def tuned_outputs(network, matrix, precision=torch.float32):
    words, places = Batch.of(matrix, network.device)
    vectors = functional.embedding(words, network.embedding, padding_idx=0)
    return network.forward(vectors, places, precision).cpu()


def gradients(network, forward, answers):
    weights = [one.requires_grad_() for one in network.weights]
    outputs = forward(network)
    found = torch.autograd.grad(functional.cross_entropy(outputs, answers), weights)
    return [one.cpu() for one in (outputs, *found)]


@on_each_device
@pytest.mark.parametrize("widths", [(1, 2, 3), (2, 3, 4), (4, 5, 6)])
@pytest.mark.parametrize("seed", range(4))
def test_outputs_and_gradients_equal_conv1d_with_autograd(monkeypatch, device, widths, seed):
    if seed % 2:  # so small that the work is done in several pieces
        monkeypatch.setattr(convolution, "_PRODUCTS", 1)
        monkeypatch.setattr(convolution, "_WINDOW_VALUES", 1)
    rng = np.random.default_rng(seed)
    network = draw(Settings(widths=widths, filters=int(rng.integers(3, 400)), dimensions=7), rng)
    lengths = [1, 2, *rng.integers(1, 30, 5)][: 1 if seed == 0 else None]
    sequences = [rng.integers(1, WORDS, length) for length in lengths]
    answers = torch.from_numpy(rng.integers(CLASSES, size=len(sequences)))
    matrix = padded(sequences, extra=seed)
    ours = gradients(network.to(device), lambda one: tuned_outputs(one, matrix), answers)
    plain = gradients(network, lambda one: plain_outputs(one, sequences), answers)
    torch.testing.assert_close(ours, plain)


def test_padding_never_changes_an_answer():
    rng = np.random.default_rng(0)
    network = draw(Settings(filters=30, dimensions=7), rng)
    # Every real window is now below zero, so a window of padding would win if it took part.
    network.embedding.abs_()
    network.filter_bias.fill_(50)
    for filters in network.filters:
        filters.abs_().neg_()
    sequences = [rng.integers(1, WORDS, length) for length in (1, 2, 9)]
    expected = plain_outputs(network, sequences)
    for extra in 0, 1, 200:
        torch.testing.assert_close(tuned_outputs(network, padded(sequences, extra)), expected)


def test_bfloat16_only_rounds():
    rng = np.random.default_rng(0)
    network, matrix = draw(Settings(filters=30, dimensions=7), rng), rng.integers(1, WORDS, (5, 9))
    rounded, exact = tuned_outputs(network, matrix, torch.bfloat16), tuned_outputs(network, matrix)
    assert 0 < (rounded - exact).abs().max() < 0.03


@on_each_device
@pytest.mark.parametrize("dropout_per", ["word", "token"])
def test_steps_equal_adam_while_every_word_is_in_every_batch(device, dropout_per):
    settings = Settings(filters=12, dimensions=7, dropout=0, dropout_per=dropout_per)
    ours, plain = (draw(settings, np.random.default_rng(0)) for _ in range(2))
    ours = ours.to(device)
    stepper, rng = stepper_for(ours, settings, seed=0), np.random.default_rng(1)
    weights = [one.requires_grad_() for one in plain.weights]
    optimizer = torch.optim.Adam(weights)
    losses, plain_losses = [], []
    for cuts in [[2, 30], [20, 40, 60], [2, 31]] * 2:  # A GPU records a step for each shape.
        sequences = np.split(rng.permutation(np.arange(1, WORDS).repeat(2)), cuts)
        answers = rng.integers(CLASSES, size=len(sequences))
        losses.append(stepper.step(padded(sequences), answers))
        optimizer.zero_grad()
        outputs = plain_outputs(plain, sequences)
        plain_losses.append(functional.cross_entropy(outputs, torch.from_numpy(answers)))
        plain_losses[-1].backward()
        optimizer.step()
    torch.testing.assert_close([ours.weights, losses], [weights, plain_losses], check_device=False)


@on_each_device
@pytest.mark.parametrize(("dropout_per", "spared"), [("word", 0.75), ("token", 1 - 0.25**2)])
def test_dropout_is_drawn_for_each_word_or_token_and_absent_words_rest(device, dropout_per, spared):
    settings = Settings(filters=30, dimensions=4000, dropout_per=dropout_per)
    network = draw(settings, np.random.default_rng(0)).to(device)
    stepper, masks = stepper_for(network, settings, seed=0), set()
    for word in 5, 6, 7:
        before = network.embedding.clone()
        stepper.step(np.array([[word, 0], [word, 0]]), np.array([0, 1]))
        moved = (network.embedding != before).numpy(force=True)
        assert np.flatnonzero(moved.any(axis=1)).tolist() == [word]
        assert moved[word].mean() == pytest.approx(spared, abs=0.03)
        masks.add(moved[word].tobytes())
    assert len(masks) == 3
