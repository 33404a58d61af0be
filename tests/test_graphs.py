"""Each network's graph against its own PyTorch code."""

import multiprocessing
import sys

import numpy as np
import pytest
import soxr
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import studio
from studio.engine import Engine
from studio.graphs.running import compiled
from studio.hearing import wav2vec_net
from studio.nets.layers import ConvNeXtBlock, Dense, Halving, Recurrent, StyledBlock
from studio.nets.transformer import TransformerBlock

PHONEMES = "ðə fˈɛɹi lˈivz æt dˈɔn, sˌO bi ɹˈɛdi."


def error(ours, wanted):
    assert ours.shape == wanted.shape
    return float(np.linalg.norm(ours - wanted) / np.linalg.norm(wanted))


@pytest.fixture(scope="module")
def layers():
    torch.manual_seed(0)
    nets = {
        "window": Dense(512, 128, 3, then="gelu"),
        "halving": Halving(512, 128, 3),
        "recurrent": Recurrent(512),
        "styled": StyledBlock(512, 512),
        "doubled": StyledBlock(512, 256, upsample=True),
        "convnext": ConvNeXtBlock(512, 7, 128),
        "transformer": TransformerBlock(512, 4),
    }
    ways = {"float": {}, "together": {"together": ""}, "apart": {"apart": "(?<!fc)$"}}
    return [
        (name, net.requires_grad_(False), way, compiled(net, "forward", **patterns))
        for name, net in nets.items()
        for way, patterns in ways.items()
    ]


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(1, 2), st.integers(3, 40), st.booleans())
def test_a_layers_graph_suits_any_batch_length_and_style(layers, batch, frames, by_frame):
    random = torch.Generator().manual_seed(frames)
    x = torch.randn(batch, frames, 512, generator=random)
    style = torch.randn(batch, frames if by_frame else 1, 128, generator=random)
    for name, net, way, graph in layers:
        inputs = (x, style) if isinstance(net, StyledBlock | ConvNeXtBlock) else (x,)
        assert error(graph(*inputs), net(*inputs)) < (1e-4 if way == "float" else 0.05), (name, way)


def test_frames_rounded_apart_keep_a_quiet_one():
    net, x = Dense(512, 512, bias=False).requires_grad_(False), torch.randn(1, 2, 512)
    x[:, 1] /= 1000
    apart, together = (compiled(net, "forward", **{way: ""})(x)[0, 1] for way in ("apart", "together"))
    assert error(apart, net(x)[0, 1]) < 0.03 < 0.9 < error(together, net(x)[0, 1])


def test_a_loud_channel_does_not_drown_the_rest_of_its_frame():
    torch.manual_seed(0)
    net, x = Dense(512, 512, bias=False).requires_grad_(False), torch.randn(1, 20, 512)
    x[..., 0], net.weight[:, 0] = 40, 0
    assert error(compiled(net, "forward", apart="")(x), net(x)) < 0.04  # 0.09 if it were not stirred


def test_a_graph_is_the_same_if_its_first_caller_is_in_reduced_precision():
    net, x = Dense(512, 512).requires_grad_(False), torch.randn(1, 4, 512)
    with torch.autocast("cpu", torch.bfloat16):
        first = compiled(net, "forward", apart="")(x)
    assert torch.equal(first, compiled(net, "forward", apart="")(x))


def test_an_operation_with_no_rule_is_named():
    with pytest.raises((KeyError, AttributeError), match="softplus"):
        compiled(torch.nn.Softplus(), "forward")(torch.zeros(1, 1, 1))


def test_the_engines_graphs_give_what_its_pytorch_code_does():
    graphs, plain = (Engine(torch.device("cpu"), exact=True, way=way) for way in ("graphs", "batches"))
    ours, plan = (engine.plan_for(studio.find_voice("wren"), PHONEMES) for engine in (graphs, plain))
    assert ours.durations.tolist() == plan.durations.tolist()
    for name in ("content", "f0", "energy"):
        assert error(getattr(ours, name), getattr(plan, name)) < 1e-3
    envelope, f0 = plain.envelope(plan)
    assert error(graphs.envelope(plan)[0].bands, envelope.bands) < 1e-4
    assert error(graphs.synthesise(envelope, f0), plain.synthesise(envelope, f0)) < 1e-3


def test_wav2vec2_in_bytes_stays_near_its_own_features():
    audio = torch.from_numpy(soxr.resample(studio.say("The ferry leaves at dawn.").audio, 24_000, 16_000))
    nets = wav2vec_net(), wav2vec_net(differentiable=True)
    ours, wanted = (net(audio.to(net.first.weight.device)).cpu() for net in nets)
    assert len(ours) == len(audio) // 320
    assert error(ours, wanted) < 0.1


@pytest.mark.skipif(
    sys.platform != "linux" or torch.cuda.is_available(), reason="it is not safe to fork here"
)
def test_a_forked_process_still_speaks():
    text = "Quite so."
    wanted = studio.say(text).audio
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(studio.say, [text]).get(60).audio, wanted)
