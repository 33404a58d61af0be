"""Stand-ins for a trained Dense layer that run on oneDNN, two to eight times as fast on x86 processors."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.nets.layers import Dense, windows

WEIGHT_STEPS = 63  # seven bits: with eight, processors that lack VNNI overflow their 16-bit sums


def _rows(x: Tensor, span: int, outside: float = 0) -> Tensor:
    """Padded to one of a few lengths, since oneDNN compiles a kernel for each that it meets."""
    spare = -x.shape[1] % max(16, 2 ** (x.shape[1].bit_length() - 3))
    return windows(F.pad(x, (0, 0, 0, spare), value=outside), span, outside).contiguous()


class Packed(nn.Module):
    """The same weights, laid out ahead of time, in float32 or bfloat16."""

    def __init__(self, layer: Dense, dtype: torch.dtype) -> None:
        super().__init__()
        self.span, self.dtype = layer.span, dtype
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.to(dtype), 128)
        self.bias = None if layer.bias is None else layer.bias.to(dtype, copy=True)

    def forward(self, x: Tensor) -> Tensor:
        rows = _rows(x.to(self.dtype), self.span)
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, "none", [], "")[
            :, : x.shape[1]
        ]


class Quantised(nn.Module):
    """Integer weights with a scale for each output, and inputs rounded to bytes on every call."""

    def __init__(self, layer: Dense, dtype: torch.dtype) -> None:
        super().__init__()
        self.span, self.dtype = layer.span, dtype
        self.steps = layer.weight.abs().amax(dim=1).clamp(min=1e-12) / WEIGHT_STEPS
        self.zeros = torch.zeros(len(self.steps), dtype=torch.long)
        integers = (layer.weight / self.steps[:, None]).round_().to(torch.int8)
        self.weight = torch.ops.onednn.qlinear_prepack(integers, None)
        self.bias = None if layer.bias is None else layer.bias.clone()

    def forward(self, x: Tensor) -> Tensor:
        x = x.float()
        lowest, highest = map(float, x.aminmax())
        step = (max(highest, 1e-6) - min(lowest, 0)) / 254
        zero = round(-min(lowest, 0) / step)
        rows = _rows((x / step).add_(zero + 0.5).to(torch.uint8), self.span, zero)
        weight = self.weight, self.steps, self.zeros, self.bias
        return torch.ops.onednn.qlinear_pointwise(
            rows, step, zero, *weight, 1.0, 0, self.dtype, "none", [], ""
        )[:, : x.shape[1]]
