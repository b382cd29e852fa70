"""The CNN's training step and prediction against plain PyTorch, at the paper's size.

It runs on a GPU if there is one, and on real text, since the gain depends on how words repeat.
"""

import time
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from harness import data
from torch import nn

from sociolect.io import read_corpus
from sociolect.methods.cnn.epochs import stepper_for
from sociolect.methods.cnn.network import Network
from sociolect.methods.cnn.sequences import FIRST_WORD, Sequences, learn_vocabulary, read_tokens
from sociolect.methods.cnn.settings import Settings
from sociolect.methods.devices import open_device, training_precision
from sociolect.text.ngrams.counting import Analyzer

SETTINGS, CLASSES, DEVICE = Settings(), 6, open_device("auto")
ON_GPU = DEVICE.type != "cpu"
# Plain PyTorch predicts fastest on a GPU in large batches.
STEPS, ROUNDS, PREDICTED_AUTHORS, PLAIN_BATCH = (200, 5, 3600, 1024) if ON_GPU else (6, 3, 100, 32)


class Plain(nn.Module):
    def __init__(self, settings: Settings, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, settings.dimensions, padding_idx=0)
        self.dropout = nn.Dropout(settings.dropout)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(settings.dimensions, count, width)
            for width, count in settings.filters_by_width()
        )
        self.output = nn.Linear(settings.filters, CLASSES)

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        vectors = self.dropout(self.embedding(words)).transpose(1, 2)
        maxima = [layer(vectors).relu().max(dim=2).values for layer in self.convolutions]
        return self.output(torch.cat(maxima, dim=1))


def race(what: str, plain: dict, ours: dict, batches: float) -> None:
    """They take turns, so that a busy spell slows them all. The first turn only warms up."""
    seconds = {name: [] for name in plain | ours}
    for turn in range(1 + ROUNDS):
        for name, work in (plain | ours).items():
            start = time.perf_counter()
            work(turn)
            if ON_GPU:
                torch.accelerator.synchronize()
            seconds[name].append(time.perf_counter() - start)
    each = {name: np.median(times[1:]) / batches * 1e3 for name, times in seconds.items()}
    for name in ours:
        ratios = (f"{each[one] / each[name]:.1f}x plain {one} ({each[one]:.3g})" for one in plain)
        print(f"{what}, {name}: {each[name]:.3g} ms a batch; {', '.join(ratios)}", flush=True)


def training(sequences: Sequences, words: int) -> None:
    rng = np.random.default_rng(0)
    batches = rng.integers(len(sequences), size=(1 + ROUNDS, STEPS, SETTINGS.batch))
    answers = rng.integers(CLASSES, size=len(sequences))

    def plain(in_bfloat16: bool):
        network = Plain(SETTINGS, words).to(DEVICE)
        optimizer = torch.optim.Adam(network.parameters(), fused=True)

        def train(turn: int) -> None:
            for rows in batches[turn]:
                optimizer.zero_grad()
                with torch.autocast(DEVICE.type, torch.bfloat16, enabled=in_bfloat16):
                    outputs = network(on_device(sequences.padded(rows)))
                    loss = nn.functional.cross_entropy(outputs, on_device(answers[rows]))
                loss.backward()
                optimizer.step()

        return train

    def ours(dropout_per: str):
        network = Network.draw(SETTINGS, words, SETTINGS.dimensions, CLASSES, rng).to(DEVICE)
        stepper = stepper_for(network, replace(SETTINGS, dropout_per=dropout_per), seed=0)
        return lambda turn: [stepper.step(sequences.padded(r), answers[r]) for r in batches[turn]]

    rivals = {"as it comes": plain(False)}
    if training_precision(DEVICE) == torch.bfloat16:
        rivals["in bfloat16"] = plain(True)
    own = {"defaults": ours("word"), "dropout_per=token": ours("token")}
    race("training step", rivals, own, STEPS)


def prediction(sequences: Sequences, words: int) -> None:
    rng = np.random.default_rng(0)
    network = Network.draw(SETTINGS, words, SETTINGS.dimensions, CLASSES, rng).to(DEVICE)
    rival = Plain(SETTINGS, words).to(DEVICE).eval()

    @torch.inference_mode()
    def plain(in_tf32: bool, _: int) -> None:
        torch.backends.cudnn.allow_tf32 = in_tf32
        starts = range(0, len(sequences), PLAIN_BATCH)
        batches = (sequences.padded(slice(start, start + PLAIN_BATCH)) for start in starts)
        torch.cat([rival(on_device(batch)) for batch in batches]).cpu()

    rivals = {"in float32": partial(plain, False)}
    if DEVICE.type == "cuda":  # Its default, which keeps 11 of a float's 24 bits.
        rivals["in TF32"] = partial(plain, True)
    own = {"ours": lambda _: network.predict(sequences)}
    race("prediction", rivals, own, len(sequences) / SETTINGS.batch)


def on_device(array: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(array).to(DEVICE, non_blocking=True)


def main() -> None:
    tokens = read_tokens(read_corpus(data("pan17/en")).texts(), Analyzer("word", lowercase=False))
    vocabulary = learn_vocabulary(tokens, SETTINGS.min_df)
    words = FIRST_WORD + len(vocabulary)
    print(f"{words:,} words, {DEVICE}, {torch.get_num_threads()} threads, {torch.__version__}")
    training(Sequences.cut(tokens, vocabulary, SETTINGS.length), words)
    prediction(Sequences.cut(tokens[:PREDICTED_AUTHORS], vocabulary, SETTINGS.length), words)


if __name__ == "__main__":
    main()
