"""Training by epochs, which ends when the validation authors no longer gain from it."""

import math
from typing import NamedTuple

import numpy as np
import torch

from sociolect._base.arrays import Floats
from sociolect._base.errors import SociolectError
from sociolect._base.progress import log, track
from sociolect.corpus import Target
from sociolect.methods.cnn.cuda_stepping import CudaStepper
from sociolect.methods.cnn.model import Model
from sociolect.methods.cnn.network import Network
from sociolect.methods.cnn.sequences import Sequences
from sociolect.methods.cnn.settings import Settings
from sociolect.methods.cnn.stepping import Stepper
from sociolect.methods.cnn.validation import best_epoch, errors

# On a small corpus an epoch is only a few steps, too few to show that learning has ended.
PATIENCE_IN_STEPS = 100


class LabelledSequences(NamedTuple):
    """The first texts are the authors of `target`. Any others are scored, but judge nothing."""

    sequences: Sequences
    target: Target


def train(
    model: Model,
    learning: LabelledSequences,
    judging: LabelledSequences,
    settings: Settings,
    seed: int,
) -> Floats:
    """Leave the model at its best epoch, and give epochs × judging texts × outputs.

    The loss of single sequences decides when to stop: it turns up clearly as the network overfits,
    while the accuracy over a few hundred authors wanders.
    """
    stepper, rng = stepper_for(model.network, settings, seed), np.random.default_rng(seed)
    weights = [one.detach() for one in model.network.weights]
    best_weights = [one.clone() for one in weights]
    steps = math.ceil(len(learning.sequences) / settings.batch)
    patience = max(settings.patience, math.ceil(PATIENCE_IN_STEPS / steps))
    target, authors = judging.target, len(judging.target.values)
    of_authors = judging.sequences.owners < authors
    by_sequence = target.take(judging.sequences.owners[of_authors])
    history, losses = [], []
    for epoch in range(settings.epochs):
        name = f"{target.name}, epoch {epoch + 1}"
        loss = _run_epoch(stepper, model, learning, rng, name)
        predictions = model.predict(judging.sequences)
        history.append(model.average(predictions, judging.sequences))
        losses.append(errors(predictions[of_authors], by_sequence)[1])
        log.info("%s: loss %.3f%s", name, loss, _verdict(history[-1][:authors], target, losses[-1]))
        if best_epoch([scores[:authors] for scores in history], target) == epoch:
            for best, current in zip(best_weights, weights, strict=True):
                best.copy_(current)
        if epoch - np.argmin(losses) >= patience:
            break
    for best, current in zip(best_weights, weights, strict=True):
        current.copy_(best)
    for layer in model.network.layers:
        layer.requires_grad_(False)
    return np.stack(history)


def stepper_for(network: Network, settings: Settings, seed: int) -> Stepper:
    return (CudaStepper if network.embedding.is_cuda else Stepper)(network, settings, seed)


@torch.enable_grad()
def _run_epoch(
    stepper: Stepper, model: Model, examples: LabelledSequences, rng: np.random.Generator, name: str
) -> float:
    """Learn from every sequence once, and give the mean loss."""
    sequences, device, size = examples.sequences, model.network.device, stepper.settings.batch
    values = examples.target.values[sequences.owners]
    answers = values.astype(np.float32 if model.is_numeric else np.int64)
    order, total = rng.permutation(len(sequences)), torch.zeros((), device=device)
    for start in track(range(0, len(order), size), name):
        rows = order[start : start + size]
        total += len(rows) * stepper.step(sequences.padded(rows), answers[rows])
    if not total.isfinite():
        raise SociolectError(f"Training diverged at {name}. Set a lower learning_rate.")
    return float(total) / len(order)


def _verdict(scores: Floats, target: Target, loss: float) -> str:
    if not len(scores):
        return ", no validation authors"
    error = errors(scores, target)[0]
    if target.is_numeric:
        return f", validation RMSE {math.sqrt(error):.3f} (single sequences {math.sqrt(loss):.3f})"
    return f", validation loss {loss:.3f}, validation accuracy {1 - error:.3f}"
