"""Convolution and max over time as one operation, which skips most of the work of the two.

Forward, each distinct vector is multiplied by the filters once, and a window's value is a sum of
those products. Backward, only the one window that gave a filter its maximum has a gradient.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

# Numbers held at once on a CPU. Pieces this small stay in its cache and reuse their memory.
_PRODUCTS, _WINDOW_VALUES = 1 << 21, 1 << 18
_FEWEST_FILTERS = 64


def windows_of(places: Tensor, width: int) -> Tensor:
    """Sequences × time × width: the window that starts at each token. Place 0 is the padding.

    A window that starts in the padding becomes a copy of the first, which changes no maximum.
    """
    windows = functional.pad(places, (0, width - 1)).unfold(1, width, 1)
    return torch.where(places[..., None] > 0, windows, windows[:, :1])


def convolve_and_pool(
    vectors: Tensor, filters: Tensor, windows: Tensor, precision: torch.dtype = torch.float32
) -> Tensor:
    """Sequences × filters: the highest value of each filter (width × filters × dimensions).

    `windows` holds rows of `vectors`. `precision` is that of the forward products alone.
    """
    return _ConvolveAndPool.apply(vectors, filters, windows, precision)


class _ConvolveAndPool(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, vectors: Tensor, filters: Tensor, windows: Tensor, precision: torch.dtype
    ) -> Tensor:
        width, count, _ = filters.shape
        maxima = vectors.new_empty(len(windows), count)
        times = torch.empty_like(maxima, dtype=torch.int64)
        taps = windows * width + torch.arange(width, device=windows.device)
        room = 1 if vectors.is_cpu else 64
        step = _FEWEST_FILTERS * max(
            1, room * _PRODUCTS // (len(vectors) * width * _FEWEST_FILTERS)
        )
        rounded = vectors.to(precision)
        for first in range(0, count, step):
            columns = slice(first, first + step)
            products = rounded @ filters[:, columns].flatten(0, 1).to(precision).T
            products = products.to(vectors.dtype).view(len(vectors) * width, -1)
            at_once = max(
                torch.get_num_threads(),
                room * _WINDOW_VALUES // (taps.shape[1] * products.shape[1]),
            )
            for start in range(0, len(taps), at_once):
                rows = slice(start, start + at_once)
                maxima[rows, columns], times[rows, columns] = _pool(products, taps[rows])
        context.save_for_backward(vectors, filters, windows, times)
        return maxima

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor | None, None, None]:
        vectors, filters, windows, times = context.saved_tensors
        width, count, _ = filters.shape
        # A row for each tap of each filter: the vector under it at each sequence's maximum.
        winners = windows.gather(1, times[..., None].expand(-1, -1, width))
        winners = winners.permute(2, 1, 0).reshape(width * count, -1).int().contiguous()
        weights = gradient.T.repeat(width, 1)
        for_filters = None
        if context.needs_input_grad[1]:
            for_filters = _sum_rows(vectors, winners, None, weights).view_as(filters)
        # The same pairs grouped by vector: sums by group are repeatable, a GPU's scatter is not.
        in_order, order = winners.flatten().sort(stable=True)
        every_vector = torch.arange(len(vectors), dtype=torch.int32, device=vectors.device)
        starts = torch.searchsorted(in_order, every_vector)
        taps = order // len(windows)
        for_vectors = _sum_rows(filters.flatten(0, 1), taps, starts, weights.flatten()[order])
        return for_vectors, for_filters, None, None


def _pool(products: Tensor, taps: Tensor) -> tuple[Tensor, Tensor]:
    """The highest sum over a window, and its time, for each sequence and filter."""
    count, time, _ = taps.shape
    values = _sum_rows(products, taps.flatten(0, 1)).view(count, time, -1)
    if not values.is_cpu:
        return values.max(dim=1)
    # As an image with its channels last: several times as fast as `max` on a CPU.
    maxima, times = functional.max_pool2d(
        values[:, :, None].permute(0, 3, 1, 2), (time, 1), return_indices=True
    )
    return maxima.flatten(1), times.flatten(1)


def _sum_rows(
    table: Tensor, rows: Tensor, starts: Tensor | None = None, weights: Tensor | None = None
) -> Tensor:
    return functional.embedding_bag(
        rows, table.detach(), starts, mode="sum", per_sample_weights=weights
    )
