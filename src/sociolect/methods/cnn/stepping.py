"""One step of training."""

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.optim.adam import adam

from sociolect.methods.cnn.network import Batch, Network
from sociolect.methods.cnn.settings import Settings
from sociolect.methods.devices import training_precision


class Stepper:
    """Adam, which of the embedding updates only the rows that a batch uses."""

    def __init__(self, network: Network, settings: Settings, seed: int) -> None:
        self.network, self.settings = network, settings
        self.precision = training_precision(network.device)
        self.generator = torch.Generator(network.device).manual_seed(seed)
        weights = network.weights
        self.means = [torch.zeros_like(one) for one in weights]
        self.squares = [torch.zeros_like(one) for one in weights]
        self.steps = [one.new_zeros(()) for one in weights]
        for layer in network.layers:
            layer.requires_grad_()

    def step(self, padded: NDArray, answers: NDArray) -> Tensor:
        """Learn from sequences with their classes (integers) or numbers, and give the loss."""
        device = self.network.device
        return self._learn(Batch.of(padded, device), torch.from_numpy(answers).to(device))

    def _learn(self, batch: Batch, answers: Tensor) -> Tensor:
        rows = self.network.embedding.index_select(0, batch.words).requires_grad_()
        outputs = self._forward(*self._drop_out(rows, batch.places))
        if answers.is_floating_point():
            loss = functional.mse_loss(outputs[:, 0], answers)
        else:
            loss = functional.cross_entropy(outputs, answers)
        gradients = torch.autograd.grad(loss, [rows, *self.network.layers])
        self._update(batch.words, rows, [one.contiguous() for one in gradients])
        return loss.detach()

    def _forward(self, vectors: Tensor, places: Tensor) -> Tensor:
        return self.network.forward(vectors, places, self.precision)

    def _drop_out(self, vectors: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        if self.settings.dropout_per == "token":
            vectors = functional.embedding(functional.pad(places.flatten(), (1, 0)), vectors)
            own_place = torch.arange(1, len(vectors), device=places.device).view_as(places)
            places = own_place * (places > 0)
        draws = torch.rand(vectors.shape, generator=self.generator, device=vectors.device)
        mask = draws.ge_(self.settings.dropout).div_(1 - self.settings.dropout)
        mask[0] = 0  # The padding gets no gradient, and so stays zero.
        return vectors * mask, places

    @torch.no_grad()
    def _update(self, words: Tensor, rows: Tensor, gradients: list[Tensor]) -> None:
        means, squares = (
            [moments[0].index_select(0, words), *moments[1:]]
            for moments in (self.means, self.squares)
        )
        adam(
            [rows, *self.network.layers],
            gradients,
            means,
            squares,
            [],
            self.steps,
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.settings.learning_rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
        self.network.embedding.index_copy_(0, words, rows)
        self.means[0].index_copy_(0, words, means[0])
        self.squares[0].index_copy_(0, words, squares[0])
