"""A network's own code, run on symbols that write down what is done to them.

It takes a tenth of a second, so nothing is exported ahead or kept on disk. Only what the networks use has a
rule, and `test_graphs` holds each network's graph to its PyTorch result.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

Rule = Callable[..., Any]
Roundings = dict[nn.Module, str]  # layers in 8 bits, with inputs scaled "together" or "apart"

RULES: dict[str, Rule] = {}  # by the name of the function, method or layer that each stands for
END = 2**31  # of any axis


def rule(*names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register


class Graph:
    def __init__(self, roundings: Roundings) -> None:
        self.roundings = roundings
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.weights: dict[nn.Module, Any] = {}  # of a layer that runs many times

    def constant(self, value: Any) -> "Symbol":
        if isinstance(value, Symbol):
            return value
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self.constants.append(numpy_helper.from_array(array, name := f"constant{len(self.constants)}"))
        return Symbol(self, name)

    def add(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """A `kind` that starts with "ms." is onnxruntime's own."""
        given = ["" if value is None else self.constant(value).name for value in inputs]
        names = [f"{kind}{len(self.nodes)}.{number}" for number in range(outputs)]
        domain = "com.microsoft" * kind.startswith("ms.")
        self.nodes.append(
            helper.make_node(kind.removeprefix("ms."), given, names, domain=domain, **attributes)
        )
        made = tuple(Symbol(self, name) for name in names)
        return made if outputs > 1 else made[0]


class Symbol:
    """Stands in for a tensor: float32, and (batch, frames, channels) wherever a rule needs to know."""

    dtype, device = torch.float32, torch.device("cpu")

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    @property
    def shape(self) -> "Symbol":
        return self.then("Shape")

    def then(self, kind: str, *others: Any, **attributes: Any) -> Any:
        return self.graph.add(kind, self, *others, **attributes)

    @classmethod
    def __torch_function__(cls, function: Rule, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = function.__qualname__ if function.__name__ == "forward" else function.__name__
        return RULES[name](*args, **kwargs or {})

    def __getattr__(self, name: str) -> Rule:
        if name not in RULES:
            raise AttributeError(f"There is no rule for writing {name} into a graph.")
        return partial(RULES[name], self)

    def __getitem__(self, index: Any) -> "Symbol":
        index = index if isinstance(index, tuple) else (index,)
        x = self
        parts = list(enumerate(index[1:], 1 - len(index)) if index[0] is ... else enumerate(index))
        for axis, part in reversed(parts):
            if isinstance(part, int):
                x = x.then("Gather", part, axis=axis)
            elif part != slice(None):
                x = x.then("Slice", [part.start or 0], [part.stop or END], [axis], [part.step or 1])
        return x

    def __add__(self, other: Any) -> "Symbol":
        return _arithmetic("Add", self, other)

    def __sub__(self, other: Any) -> "Symbol":
        return _arithmetic("Sub", self, other)

    def __mul__(self, other: Any) -> "Symbol":
        return _arithmetic("Mul", self, other)

    def __truediv__(self, other: Any) -> "Symbol":
        return _arithmetic("Div", self, other)

    def __gt__(self, other: Any) -> "Symbol":
        return _arithmetic("Greater", self, other).then("Cast", to=1)

    def __matmul__(self, other: Any) -> "Symbol":
        return self.then("MatMul", other)

    __radd__, __rmul__ = __add__, __mul__


def _arithmetic(kind: str, *values: Any) -> Symbol:
    return graph_of(values).add(kind, *(float(one) if isinstance(one, int) else one for one in values))


def graph_of(values: Sequence[Any]) -> Graph:
    return next(value.graph for value in values if isinstance(value, Symbol))


for _name in ("add", "mul", "sub"):
    RULES[_name] = partial(_arithmetic, _name.title())
for _name in ("exp", "log", "sigmoid"):
    RULES[_name] = partial(Symbol.then, kind=_name.title())

RULES |= {
    "to": lambda x, dtype: x,
    "float": lambda x: x,
    "gelu": lambda x: x.then("ms.Gelu"),
    "silu": lambda x, inplace=False: x.then("ms.QuickGelu", alpha=1.0),
    "leaky_relu": lambda x, negative_slope, inplace: x.then("LeakyRelu", alpha=negative_slope),
    "embedding": lambda tokens, table, **_: tokens.graph.add("Gather", table, tokens),
    "linear": lambda x, weight, bias: x @ weight.T + bias,
    "addcmul": lambda x, one, other: x + one * other,
    "cat": lambda values, dim: graph_of(values).add("Concat", *values, axis=dim),
    "stack": lambda values, dim: torch.cat([value.unsqueeze(dim) for value in values], dim),
    "chunk": lambda x, count, dim: x.then("Split", outputs=count, num_outputs=count, axis=dim),
    "reshape": lambda x, shape: x.then("Reshape", shape),
    "unsqueeze": lambda x, dim: x.then("Unsqueeze", [dim]),
    "squeeze": lambda x, dim: x.then("Squeeze", [dim]),
    "permute": lambda x, *order: x.then("Transpose", perm=order),
}


@rule("logsumexp")
def _logsumexp(x: Symbol, dim: int, keepdim: bool) -> Symbol:
    """Of log spectra, which cannot overflow."""
    return x.exp().then("ReduceSum", [dim], keepdims=keepdim).log()


@rule("layer_norm")
def _layer_norm(x: Symbol, shape: Sequence[int], weight: Any, bias: Any, eps: float) -> Symbol:
    return x.then("LayerNormalization", np.ones(shape) if weight is None else weight, bias, epsilon=eps)
