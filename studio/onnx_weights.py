"""Read Kokoro's weights out of its ONNX graph, under the names and layouts of `studio.nets`."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

ALBERT_LAYER = r"bert\.encoder\.albert_layer_groups\.0\.albert_layers\.0"

# Applied in order to Kokoro's own parameter names.
RENAMES = [
    (r"^encoder\.(predictor\.(?=F0|N\b|N_|shared|lstm|duration))?", ""),
    (r"^decoder\.decoder\.generator\.", "generator."),
    (r"^decoder\.decoder\.", "trunk."),
    (r"^bert\.embeddings\.word_embeddings\.weight", "planner.albert.symbols"),
    (r"^bert\.embeddings\.position_embeddings\.weight", "planner.albert.positions"),
    (r"^bert\.embeddings\.token_type_embeddings\.weight", "planner.albert.types"),
    (r"^bert\.embeddings\.LayerNorm", "planner.albert.input_norm"),
    (r"^bert\.encoder\.embedding_hidden_mapping_in", "planner.albert.input"),
    (rf"^{ALBERT_LAYER}\.attention\.dense", "planner.albert.attention_output"),
    (rf"^{ALBERT_LAYER}\.attention\.LayerNorm", "planner.albert.attention_norm"),
    (rf"^{ALBERT_LAYER}\.attention\.", "planner.albert."),
    (rf"^{ALBERT_LAYER}\.ffn_output", "planner.albert.contract"),
    (rf"^{ALBERT_LAYER}\.ffn", "planner.albert.expand"),
    (rf"^{ALBERT_LAYER}\.full_layer_layer_norm", "planner.albert.output_norm"),
    (r"^bert_encoder", "planner.albert_output"),
    (r"^text_encoder\.embedding\.weight", "planner.content.symbols"),
    (r"^text_encoder\.cnn\.(\d)\.(cnn\.\d\.)?0", r"planner.content.convs.\1"),
    (r"^text_encoder\.cnn\.(\d)\.1\.gamma", r"planner.content.norms.\1.weight"),
    (r"^text_encoder\.cnn\.(\d)\.1\.beta", r"planner.content.norms.\1.bias"),
    (r"^text_encoder\.lstm", "planner.content.lstm"),
    *((rf"^predictor\.text_encoder\.lstms\.{2 * i}", f"planner.lstms.{i}") for i in range(3)),
    *((rf"^predictor\.text_encoder\.lstms\.{2 * i + 1}", f"planner.norms.{i}") for i in range(3)),
    (r"^lstm", "planner.duration_lstm"),
    (r"^duration_proj\.linear_layer", "planner.duration_output"),
    (r"^shared", "planner.contour_lstm"),
    (r"^F0_proj", "planner.f0.output"),
    (r"^N_proj", "planner.energy.output"),
    (r"^F0", "planner.f0.blocks"),
    (r"^N", "planner.energy.blocks"),
    (r"^trunk\.F0_conv", "trunk.f0"),
    (r"^trunk\.N_conv", "trunk.energy"),
    (r"^trunk\.asr_res\.(asr_res\.)?0", "trunk.reminder"),
    (r"m_source\.l_linear", "mix"),
]
KEEPS_CONV_LAYOUT = re.compile(r"^generator\.|\.pool\.|^trunk\.(f0|energy)\.")


def read_weights(path: Path) -> dict[str, np.ndarray]:
    weights = {}
    for name, array in _parameters(onnx.load(path).graph):
        for pattern, replacement in RENAMES:
            name = re.sub(pattern, replacement, name)
        if ".alpha" in name:
            array = array.ravel()
        elif array.ndim == 3 and not KEEPS_CONV_LAYOUT.search(name):
            array = array.transpose(0, 2, 1).reshape(len(array), -1)
        weights[name] = np.ascontiguousarray(array)
    weights["planner.albert.positions"] = (
        weights["planner.albert.positions"] + weights.pop("planner.albert.types")[0]
    )
    for kind in ("weight", "bias"):
        parts = [weights.pop(f"planner.albert.{part}.{kind}") for part in ("query", "key", "value")]
        weights[f"planner.albert.query_key_value.{kind}"] = np.concatenate(parts)
    return weights


def _parameters(graph: onnx.GraphProto) -> Iterator[tuple[str, np.ndarray]]:
    """The export kept some names. The other weights take the name of the first node that uses them."""
    unread = {tensor.name: tensor for tensor in graph.initializer if ".istft." not in tensor.name}

    def take(name: str) -> np.ndarray:
        return onnx.numpy_helper.to_array(unread.pop(name))

    for name in [name for name in unread if name.startswith(("encoder.", "decoder."))]:
        yield name, take(name)
    for node in graph.node:
        if len(node.input) < 2 or node.input[1] not in unread or "/istft/" in node.name:
            continue
        module = ".".join(node.name.split("/")[1:-1])
        if node.op_type in ("Conv", "ConvTranspose"):
            yield f"{module}.weight", take(node.input[1])
        elif node.op_type == "MatMul":
            yield f"{module}.weight", take(node.input[1]).T
        elif node.op_type == "LSTM":
            yield from _lstm(module, *map(take, node.input[1:4]))


def _lstm(
    module: str, inputs: np.ndarray, hidden: np.ndarray, bias: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    input_bias, hidden_bias = np.split(bias, 2, axis=1)
    parts = {"weight_ih": inputs, "weight_hh": hidden, "bias_ih": input_bias, "bias_hh": hidden_bias}
    for name, directions in parts.items():
        for suffix, array in zip(("", "_reverse"), directions, strict=True):
            entry, output, forget, cell = np.split(array, 4)
            yield f"{module}.{name}_l0{suffix}", np.concatenate([entry, forget, cell, output])
