"""A trained layer on oneDNN, for the small networks that are not written as graphs."""

import torch
from torch import Tensor, nn

from studio.nets.layers import Dense


def _rounded(length: int) -> int:
    """Up to one of a few lengths, since oneDNN compiles a kernel for each."""
    return length + -length % max(8, 2 ** (length.bit_length() - 3))


def _rows(room: Tensor, span: int) -> Tensor:
    if span == 1:
        return room
    batch, length, channels = room.shape
    return room.as_strided((batch, length - span + 1, span * channels), room.stride()).contiguous()


class Packed(nn.Module):
    """The same weights, laid out ahead of time, in float32 or bfloat16."""

    def __init__(self, layer: Dense, dtype: torch.dtype) -> None:
        super().__init__()
        self.span, self.dtype = layer.span, dtype
        self.then = layer.then, list[float](), "tanh" if layer.then == "gelu" else ""
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.to(dtype), 128)
        self.bias = None if layer.bias is None else layer.bias.to(dtype, copy=True)

    def forward(self, x: Tensor) -> Tensor:
        length, reach = x.shape[1], self.span // 2
        room = torch.constant_pad_nd(x.to(self.dtype), (0, 0, reach, _rounded(length) - length + reach))
        rows = _rows(room, self.span)
        return torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, *self.then)[:, :length]
