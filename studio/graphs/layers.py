"""The shared layers in a graph: as onnxruntime's fused operators, and in 8 bits where that is allowed."""

from functools import reduce
from typing import Any

import numpy as np
import torch
from torch import Tensor

from studio.graphs.tracing import Symbol, rule
from studio.nets.layers import AdaptiveNorm, Conv, Dense, Halving, Recurrent, spread

WEIGHT_STEPS = 63  # seven bits: with eight, processors that lack VNNI overflow their 16-bit sums
HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / 32**0.5  # SciPy's is slow to import
GATES = [0, 3, 1, 2]  # PyTorch's, in ONNX's order


def _integers(weight: Tensor) -> tuple[Tensor, Tensor]:
    """(..., outputs, inputs) to whole numbers (..., inputs, outputs), and each output's step."""
    steps = weight.abs().amax(dim=-1).clamp(min=1e-12) / WEIGHT_STEPS
    return (weight / steps[..., None]).round_().to(torch.int8).mT.contiguous(), steps


@rule("size")
def _size(x: Symbol, dim: int) -> Symbol:
    return x.shape[dim]


@rule("places")
def _places(x: Symbol) -> Symbol:
    return x.graph.add("Range", 0, x.size(1), 1)


@rule("pad")
def _pad(x: Symbol, pad: tuple[int, ...], value: Symbol | None = None, mode: str = "constant") -> Symbol:
    axes = [-1 - number for number in range(len(pad) // 2)]
    return x.then("Pad", [*pad[::2], *pad[1::2]], value, axes, mode=mode)


@rule("regrouped")
def _regrouped(x: Symbol, channels: int) -> Symbol:
    return x.then("Reshape", [0, -1, channels])


@rule("beside")
def _beside(x: Symbol, other: Symbol) -> Symbol:
    shape = x.graph.add("Concat", x.then("Shape", end=2), [1], axis=0)
    return x.then("Concat", other.then("Expand", shape), axis=-1)


@rule("spread")
def _spread(x: Symbol, length: Symbol) -> Symbol:
    count = x.graph.add("Where", x.size(1).then("Equal", 1), 1, length)
    return x.then("Gather", x.graph.add("Range", 0, count, 1) * x.size(1) / count, axis=1)


@rule("attend")
def _attend(query: Symbol, key: Symbol, value: Symbol, heads: int, mask: None = None) -> Symbol:
    return query.then("ms.MultiHeadAttention", key, value, num_heads=heads)


def _windows(x: Symbol, layer: Dense, zero: Symbol | None = None) -> Symbol:
    if layer.span == 1:
        return x
    halves = isinstance(layer, Halving)
    x = x if halves else x.pad((0, 0, layer.span // 2, layer.span // 2), value=zero)
    firsts = x.graph.add("Range", 0, x.size(1) - np.int64(layer.span - 1), 1 + halves)
    return x.then("Gather", firsts.unsqueeze(1) + np.arange(layer.span), axis=1).then("Reshape", [0, 0, -1])


def _stirred(x: Any) -> Any:
    """Each run of channels turned by a Hadamard matrix, which spreads out a loud one and keeps products."""
    turned = x.reshape([-1, len(HADAMARD)]) @ torch.tensor(HADAMARD, dtype=torch.float32)
    return turned.reshape(x.shape)


def _apart(layer: Dense, x: Symbol) -> Symbol:
    """Each row has a scale of its own, which a recording's quiet frames need."""
    x, (weight, steps), zero = _stirred(x), _integers(_stirred(layer.weight)), np.uint8(128)
    step = _windows(x.then("Abs").then("ReduceMax", [-1]), layer).then("ReduceMax", [-1]) / 127 + 1e-12
    rows, scales = _windows(x, layer), step.reshape([-1])
    zeros = x.graph.add("Expand", zero, scales.shape)
    whole = rows.reshape([-1, len(weight)]).then("QuantizeLinear", scales, zeros, axis=0).reshape(rows.shape)
    return whole.then("ms.MatMulIntegerToFloat", weight, 1.0, steps, zero) * step


def _together(layer: Dense, x: Symbol) -> Symbol:
    """One scale for all inputs is a little faster, but loses the quiet frames of a recording."""
    graph = x.graph
    if layer not in graph.weights:
        graph.weights[layer] = [graph.constant(array) for array in _integers(layer.weight)]
    (weight, steps), (x, step, zero) = graph.weights[layer], x.then("DynamicQuantizeLinear", outputs=3)
    rows = _windows(x, layer, zero)
    return rows.then("ms.MatMulIntegerToFloat", weight, step, steps, zero, None, layer.bias)


def _product(layer: Dense, x: Symbol) -> Symbol:
    graph, rounding = x.graph, x.graph.roundings.get(layer)
    if rounding == "together":
        return _together(layer, x)
    if rounding:
        y = _apart(layer, x)
    else:
        graph.weights[layer] = graph.weights.get(layer) or graph.constant(layer.weight.T)
        y = _windows(x, layer) @ graph.weights[layer]
    return y if layer.bias is None else y + layer.bias


@rule("Dense.forward", "Halving.forward")
def _dense(layer: Dense, x: Symbol) -> Symbol:
    y = _product(layer, x)
    return y.then("ms.FastGelu") if layer.then == "gelu" else y.silu() if layer.then == "swish" else y


@rule("Conv.forward")
def _conv(layer: Conv, x: Symbol) -> Symbol:
    """As an image, for which onnxruntime has its fast kernels."""
    shape = {
        "strides": [1, *layer.stride],
        "dilations": [1, *layer.dilation],
        "pads": [0, *layer.padding] * 2,
    }
    image = x.unsqueeze(1).permute(0, 3, 1, 2)
    y = image.then("Conv", layer.weight.unsqueeze(2), layer.bias, group=layer.groups, **shape)
    return y.permute(0, 2, 3, 1).squeeze(1)


@rule("Recurrent.forward")
def _recurrent(layer: Recurrent, x: Symbol) -> Symbol:
    given, held, *biases = (
        torch.stack(both).unflatten(1, (4, -1))[:, GATES].flatten(1, 2)
        for both in zip(*layer.all_weights, strict=True)
    )
    steps, shape = x.permute(1, 0, 2), {"direction": "bidirectional", "hidden_size": layer.hidden_size}
    if layer in x.graph.roundings:
        (given, given_steps), (held, held_steps) = _integers(given), _integers(held)
        zeros = torch.zeros_like(held_steps, dtype=torch.int8)
        scales = given_steps, zeros, held_steps, zeros
        y = steps.then(
            "ms.DynamicQuantizeLSTM", given, held, torch.cat(biases, 1), *[None] * 4, *scales, **shape
        )
    else:
        y = steps.then("LSTM", given, held, torch.cat(biases, 1), **shape)
    return y.permute(2, 0, 1, 3).then("Reshape", [0, 0, -1])


@rule("AdaptiveNorm.forward")
def _adaptive_norm(layer: AdaptiveNorm, x: Symbol, style: Symbol) -> Symbol:
    scale, shift = spread(layer.fc(style), x.size(1)).chunk(2, -1)
    if not layer.over_time:
        return x.then("LayerNormalization", scale + 1.0, shift)
    # A product takes a mean over frames ten times as fast as ReduceMean does.
    ones = x.graph.add("Expand", 1.0, x.then("Shape", start=1, end=2))
    share = (ones / x.size(1).then("Cast", to=1)).unsqueeze(0)
    centred = x - share @ x
    return centred * ((scale + 1.0) / (share @ (centred * centred) + 1e-5).then("Sqrt")) + shift
