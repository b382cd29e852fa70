"""The CNN's training step and prediction against plain PyTorch, on the CPU, at the paper's size.

Real text is used because the gain depends on how often words repeat.
"""

import time
from dataclasses import replace

import numpy as np
import torch
from harness import data
from torch import nn

from sociolect.io import read_corpus
from sociolect.methods.cnn.network import Batch, Network
from sociolect.methods.cnn.sequences import FIRST_WORD, Sequences, learn_vocabulary, read_tokens
from sociolect.methods.cnn.settings import Settings
from sociolect.methods.cnn.stepping import Stepper
from sociolect.methods.devices import open_device, training_precision
from sociolect.text.ngrams.counting import Analyzer

CLASSES, STEPS, PREDICTED_AUTHORS, ROUNDS = 6, 6, 100, 3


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


def race(contestants: dict) -> dict[str, float]:
    """Each one's median seconds. They take turns, so that a busy spell slows them all."""
    seconds = {name: [] for name in contestants}
    for turn in range(ROUNDS):
        for name, work in contestants.items():
            start = time.perf_counter()
            work(turn)
            seconds[name].append(time.perf_counter() - start)
    return {name: float(np.median(times)) for name, times in seconds.items()}


def report(what: str, seconds: dict[str, float], batches: float) -> None:
    plain = seconds.pop("plain")
    for name, ours in seconds.items():
        print(
            f"{what}, {name}: ours {ours / batches * 1e3:.0f} ms a batch; "
            f"plain {plain / batches * 1e3:.0f} ms; {plain / ours:.1f}x as fast"
        )


def main() -> None:
    settings, device, rng = Settings(), open_device("cpu"), np.random.default_rng(0)
    tokens = read_tokens(read_corpus(data("pan17/en")).texts(), Analyzer("word", lowercase=False))
    vocabulary = learn_vocabulary(tokens, settings.min_df)
    sequences = Sequences.cut(tokens, vocabulary, settings.length)
    words = FIRST_WORD + len(vocabulary)
    print(f"{words:,} words, {torch.get_num_threads()} threads, {training_precision(device)}")

    batches = rng.integers(len(sequences), size=(ROUNDS, STEPS, settings.batch))
    answers = torch.from_numpy(rng.integers(CLASSES, size=settings.batch))
    network = Network.draw(settings, words, settings.dimensions, CLASSES, rng)
    plain = Plain(settings, words)
    optimizer = torch.optim.Adam(plain.parameters(), fused=True)

    def train_plain(turn: int) -> None:
        for rows in batches[turn]:
            optimizer.zero_grad()
            outputs = plain(torch.from_numpy(sequences.padded(rows)))
            nn.functional.cross_entropy(outputs, answers).backward()
            optimizer.step()

    def trainer(dropout_per: str):
        stepper = Stepper(network, replace(settings, dropout_per=dropout_per), seed=0)

        def train(turn: int) -> None:
            for rows in batches[turn]:
                stepper.step(Batch.of(sequences.padded(rows), device), answers)

        return train

    ours = {"defaults": trainer("word"), "dropout_per=token": trainer("token")}
    report("training step", race({"plain": train_plain, **ours}), STEPS)

    unseen = Sequences.cut(tokens[:PREDICTED_AUTHORS], vocabulary, settings.length)
    plain.eval()

    @torch.inference_mode()
    def predict_plain(_: int) -> None:
        for start in range(0, len(unseen), settings.batch):
            plain(torch.from_numpy(unseen.padded(slice(start, start + settings.batch))))

    ours = {f"{PREDICTED_AUTHORS} authors": lambda _: network.predict(unseen)}
    report("prediction", race({"plain": predict_plain, **ours}), len(unseen) / settings.batch)


if __name__ == "__main__":
    main()
