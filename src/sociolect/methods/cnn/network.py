"""Embedding, convolutions, ReLU, max over time, and a linear layer."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sociolect._base.arrays import Floats, shaped
from sociolect.methods.base import State
from sociolect.methods.cnn.convolution import convolve_and_pool, windows_of
from sociolect.methods.cnn.sequences import PADDING, Sequences
from sociolect.methods.cnn.settings import Settings
from sociolect.methods.devices import using

_EMBEDDING_RANGE = 0.05
# The more tokens are scored together, the more of them repeat a word.
_TOKENS_AT_A_TIME, _SEQUENCES_AT_A_TIME = 1 << 18, 1 << 12


class Batch(NamedTuple):
    """Sequence s has the word `words[places[s, t]]` at time t. Place 0 is the padding."""

    words: Tensor
    places: Tensor

    @classmethod
    def of(cls, padded: NDArray[np.integer], device: torch.device) -> "Batch":
        tokens = torch.from_numpy(np.append(padded, PADDING)).to(device)
        words, places = tokens.unique(return_inverse=True)
        return cls(words, places[:-1].view(padded.shape))


@dataclass(frozen=True)
class Network:
    embedding: Tensor  # words × dimensions, and zero for the padding
    filters: list[Tensor]  # for each width, width × filters × dimensions
    filter_bias: Tensor
    output: Tensor  # filters × outputs
    output_bias: Tensor

    @classmethod
    def draw(
        cls, settings: Settings, words: int, dimensions: int, outputs: int, rng: np.random.Generator
    ) -> "Network":
        """Starting weights as in Keras, which the paper used; the same for every device."""

        def uniform(limit: float, *shape: int) -> Tensor:
            return torch.from_numpy(rng.random(shape, np.float32)).sub_(0.5).mul_(2 * limit)

        embedding = uniform(_EMBEDDING_RANGE, words, dimensions)
        embedding[PADDING] = 0
        filters = [
            uniform((6 / (width * (dimensions + count))) ** 0.5, width, count, dimensions)
            for width, count in settings.filters_by_width()
        ]
        output = uniform((6 / (settings.filters + outputs)) ** 0.5, settings.filters, outputs)
        zeros = torch.zeros(settings.filters), torch.zeros(outputs)
        return cls(embedding, filters, zeros[0], output, zeros[1])

    @property
    def device(self) -> torch.device:
        return self.embedding.device

    @property
    def layers(self) -> list[Tensor]:
        """All the weights but the embedding."""
        return [*self.filters, self.filter_bias, self.output, self.output_bias]

    @property
    def weights(self) -> list[Tensor]:
        return [self.embedding, *self.layers]

    def forward(
        self, vectors: Tensor, places: Tensor, precision: torch.dtype = torch.float32
    ) -> Tensor:
        """Sequences × outputs, for sequences of rows of `vectors`. Row 0 is the padding."""
        maxima = [
            convolve_and_pool(vectors, filters, windows_of(places, len(filters)), precision)
            for filters in self.filters
        ]
        return self.outputs_of(torch.cat(maxima, dim=1))

    def outputs_of(self, maxima: Tensor) -> Tensor:
        """ReLU keeps order, so it can follow the pooling, where there is far less to do."""
        return (maxima + self.filter_bias).relu() @ self.output + self.output_bias

    @torch.no_grad()
    def predict(self, sequences: Sequences) -> Floats:
        """Sequences × outputs."""
        outputs = np.empty((len(sequences), len(self.output_bias)))
        step = min(_SEQUENCES_AT_A_TIME, _TOKENS_AT_A_TIME // sequences.lengths.max(initial=1))
        for start in range(0, len(sequences), step):
            rows = slice(start, start + step)
            padded = sequences.padded(rows)
            with using(self.device):
                words, places = Batch.of(padded, self.device)
                outputs[rows] = self.forward(self.embedding[words], places).numpy(force=True)
        return outputs

    def to(self, device: torch.device) -> "Network":
        with using(device):
            return self._of([one.to(device) for one in self.weights])

    def state(self) -> State:
        return {"weights": [one.numpy(force=True) for one in self.weights]}

    @classmethod
    def restore(cls, state: State, settings: Settings, words: int) -> "Network":
        weights, count = state["weights"], settings.filters
        dimensions, outputs = weights[0].shape[1], len(weights[-1])
        filters = [(*one, dimensions) for one in settings.filters_by_width()]
        shapes = [(words, dimensions), *filters, (count,), (count, outputs), (outputs,)]
        checked = (shaped(one, *shape) for one, shape in zip(weights, shapes, strict=True))
        return cls._of([torch.tensor(one, dtype=torch.float32) for one in checked])

    @classmethod
    def _of(cls, weights: list[Tensor]) -> "Network":
        embedding, *filters, filter_bias, output, output_bias = weights
        return cls(embedding, filters, filter_bias, output, output_bias)
