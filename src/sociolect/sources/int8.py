"""Linear layers in 8-bit integers, which x86 processors multiply twice as fast as floats."""

import platform

import torch
from torch import Tensor, nn

# Without VNNI, pairs of products are added in 16 bits, which a full 8-bit weight could overflow.
_WEIGHT_STEPS, _INPUT_STEPS, _ZERO = 63, 127, 128
# A smaller layer gains no time.
_FEWEST_INPUTS = 128


class Int8Linear(nn.Module):
    """Each token has a scale of its own, so its result does not depend on the rest of the batch.

    Other devices multiply the same integers as floats, but an input on the edge between two may
    round the other way there, and later layers spread that.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weights = layer.weight.detach()
        self.scales = weights.abs().amax(dim=1).clamp_min(1e-12) / _WEIGHT_STEPS
        integers = (weights / self.scales[:, None]).round()
        self.bias = torch.zeros_like(self.scales) if layer.bias is None else layer.bias.detach()
        self.is_native = weights.device.type == "cpu" and _has_kernel()
        if self.is_native:
            self.weights = torch.ops.onednn.qlinear_prepack(integers.to(torch.int8), None)
            self.zeros = torch.zeros(len(weights), dtype=torch.int64)
        else:  # Half precision holds these integers exactly.
            self.weights = integers.T.to(torch.float16 if weights.is_cuda else torch.float32)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        largest = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True))
        steps = largest.clamp_min(1e-12) / _INPUT_STEPS
        integers = (rows * (1 / steps)).add_(_ZERO + 0.5).to(torch.uint8)
        if self.is_native:
            weights = self.weights, self.scales, self.zeros, None
            plain_floats: tuple = 1.0, 0, torch.float32, "none", [], ""
            sums = torch.ops.onednn.qlinear_pointwise(integers, 1.0, _ZERO, *weights, *plain_floats)
        else:
            signed = integers.to(self.weights.dtype).sub_(_ZERO)
            widened: dict = {"out_dtype": torch.float32} if rows.is_cuda else {}
            sums = torch.mm(signed, self.weights, **widened).mul_(self.scales)
        return torch.addcmul(self.bias, sums, steps, out=sums).view(*inputs.shape[:-1], -1)


def quantise(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, layer in list(parent.named_children()):
            if type(layer) is nn.Linear and layer.in_features >= _FEWEST_INPUTS:
                setattr(parent, name, Int8Linear(layer))


def _has_kernel() -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and hasattr(torch.ops.onednn, "qlinear_pointwise")
