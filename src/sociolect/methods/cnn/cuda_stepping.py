"""The step of training on an NVIDIA GPU.

There, launching a step's hundred small kernels takes far longer than running them. So the step is
recorded once as a CUDA graph and replayed, for which no shape may depend on the words of a batch.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from sociolect.methods.cnn.convolution import windows_of
from sociolect.methods.cnn.network import Batch, Network
from sociolect.methods.cnn.settings import Settings
from sociolect.methods.cnn.stepping import Stepper

# The matrix units are several times as fast if every side is a multiple of this.
_ALIGNMENT = 8

# One for each device, since cuBLAS keeps a workspace for every stream that it has seen.
_recording_stream = cache(torch.cuda.Stream)


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    loss: Tensor


class CudaStepper(Stepper):
    def __init__(self, network: Network, settings: Settings, seed: int) -> None:
        super().__init__(network, settings, seed)
        self.recordings: dict[tuple[int, ...], _Recording] = {}
        self.memory = torch.cuda.graph_pool_handle()

    def step(self, padded: NDArray, answers: NDArray) -> Tensor:
        """It does not wait for the GPU, which works while the next batch is put together."""
        time = min(self.settings.length, 1 << (padded.shape[1] - 1).bit_length())
        padded = np.pad(padded, [(0, 0), (0, time - padded.shape[1])])
        inputs = [torch.from_numpy(one).pin_memory() for one in (padded, answers)]
        with torch.cuda.device(self.network.device):
            if padded.shape not in self.recordings:
                return self._learn_and_record([one.cuda() for one in inputs])
            recording = self.recordings[padded.shape]
            for recorded, new in zip(recording.inputs, inputs, strict=True):
                recorded.copy_(new, non_blocking=True)
            recording.graph.replay()
            return recording.loss.clone()

    def _learn_and_record(self, inputs: list[Tensor]) -> Tensor:
        """The real step comes first and prepares the libraries. Recording runs nothing."""
        padded, answers = inputs
        stream, graph = _recording_stream(self.network.device), torch.cuda.CUDAGraph()
        graph.register_generator_state(self.generator)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            loss = self._learn(_batch_of_fixed_shape(padded), answers)
        with torch.cuda.graph(graph, self.memory, stream, capture_error_mode="thread_local"):
            later_loss = self._learn(_batch_of_fixed_shape(padded), answers)
        self.recordings[padded.shape] = _Recording(graph, inputs, later_loss)
        return loss

    def _forward(self, vectors: Tensor, places: Tensor) -> Tensor:
        """All windows times all filters, filled up with zeros to the widest, as one product."""
        count, widest = self.settings.filters, max(self.settings.widths)
        spare = -vectors.shape[1] % _ALIGNMENT
        filters = [
            functional.pad(one.transpose(0, 1), (0, spare, 0, widest - len(one))).flatten(1)
            for one in self.network.filters
        ]
        matrix = functional.pad(torch.cat(filters), (0, 0, 0, -count % _ALIGNMENT))
        vectors = functional.pad(vectors, (0, spare)).to(self.precision)
        windows = functional.embedding(windows_of(places, widest), vectors).flatten(2)
        maxima = (windows @ matrix.to(self.precision).T).max(dim=1).values
        return self.network.outputs_of(maxima[:, :count])


def _batch_of_fixed_shape(padded: Tensor) -> Batch:
    """A place for every token. The places that a word's repeats leave free hold the padding."""
    ordered = functional.pad(padded.flatten(), (1, 0)).sort().values
    is_first = ordered != ordered.roll(1)
    return Batch((ordered * is_first).long(), torch.searchsorted(ordered, padded))
