"""A traced function, called as the original is."""

import re
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import helper
from torch import Tensor

from studio.crew import free_threads
from studio.device import Net, standing_in
from studio.graphs import layers  # noqa: F401  (its rules)
from studio.graphs.tracing import Graph, Roundings, Symbol

Arrays = dict[str, np.ndarray]

OPERATORS = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
MOST_THREADS = 4  # with more, each has so few channels that its sums change order, and so does the take
FEW = 100_000  # weights, under which rounding a layer's input costs more than it saves
SLOWER = ["SkipLayerNormFusion"]  # than what it replaces

onnxruntime.disable_telemetry_events()
onnxruntime.create_and_register_allocator(  # one store of working memory, and not one for each graph
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({"arena_extend_strategy": 0}),
)


class Compiled:
    """It is traced at its first call, and takes the cores that are free at each."""

    def __init__(self, function: Callable[..., Any], roundings: Roundings) -> None:
        self.source: Callable[[Arrays], bytes] | bytes = partial(_traced, function, roundings)
        self.sessions, self.lock = dict[int, onnxruntime.InferenceSession](), threading.Lock()

    def __call__(self, *given: Tensor) -> Any:
        arrays = {f"given{number}": tensor.numpy() for number, tensor in enumerate(given)}
        threads = min(free_threads(), MOST_THREADS)
        with self.lock:
            if callable(self.source):
                self.source = self.source(arrays)  # which lets go of the network and its weights
            if threads not in self.sessions:
                self.sessions[threads] = _session(self.source, threads)
        made = tuple(map(torch.from_numpy, self.sessions[threads].run(None, arrays)))
        return made if len(made) > 1 else made[0]


def compiled(net: Net, *methods: str, **patterns: str) -> Net:
    """A stand-in that has only these methods. `patterns` match the names of the layers of each rounding."""
    roundings = {
        layer: rounding
        for rounding, pattern in patterns.items()
        for name, layer in net.named_modules()
        if re.search(pattern, name) and sum(weight.numel() for weight in layer.parameters(False)) > FEW
    }
    return standing_in(net, methods, partial(Compiled, roundings=roundings))


@torch.no_grad()
@torch.autocast("cpu", enabled=False)  # which the first caller may have on
def _traced(function: Callable[..., Any], roundings: Roundings, arrays: Arrays) -> bytes:
    graph = Graph(roundings)
    made = function(*(Symbol(graph, name) for name in arrays))
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), [None] * array.ndim)
        for name, array in arrays.items()
    ]
    outputs = [
        helper.make_empty_tensor_value_info(one.name) for one in (made if isinstance(made, tuple) else [made])
    ]
    whole = helper.make_graph(graph.nodes, "melisma", inputs, outputs, graph.constants)
    return helper.make_model(whole, opset_imports=OPERATORS, ir_version=10).SerializeToString()


def _session(model: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would plan anew, and keep the plan, for every length
    options.add_session_config_entry("session.force_spinning_stop", "1")  # the next graph needs the cores
    options.add_session_config_entry("session.use_env_allocators", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER)
