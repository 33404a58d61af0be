"""A GPU's way of working: on the processor everywhere, and on a GPU too where there is one."""

import numpy as np
import pytest
import torch
from listening import spectral_difference

import studio
from studio import loading
from studio.engine import Engine
from studio.lockstep import Batched, in_step
from studio.nets.layers import attend
from studio.nets.padding import together

LINES = ("ðə fˈɛɹi lˈivz æt dˈɔn.", "nˈO.", "sˌO bi ɹˈɛdi, ænd bɹˈɪŋ ɐ kˈOt.")
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=NO_GPU)])
def device(request):
    return torch.device(request.param)


@pytest.fixture(scope="module")
def exact(device):
    return Engine(device, exact=True, way="batches")


def test_batches_double_in_size_and_each_item_gets_its_own_frames():
    sizes = []
    net = Batched(lambda x: sizes.append(len(x)) or x.repeat_interleave(2, dim=1), torch.float32)
    made = in_step(lambda count: net(torch.arange(count)[None])[0].tolist(), range(2, 11))
    assert list(made) == [np.arange(count).repeat(2).tolist() for count in range(2, 11)]
    assert sizes == [1, 2, 4, 2]


def test_an_item_that_fails_or_asks_more_often_holds_no_other_up():
    net = Batched(lambda x: x + 1, torch.float32)

    def make(calls):
        return sum(net(torch.zeros(1, 2)).sum().item() for _ in range(calls)) / calls

    made = in_step(make, [1, 3, 1, 2, 5, 0, 1])
    assert [next(made) for _ in range(5)] == [2] * 5
    with pytest.raises(ZeroDivisionError):
        next(made)


@pytest.mark.parametrize("mask_of", [lambda x: x > 0, lambda x: 3 * x], ids=["boolean", "added"])
def test_attention_in_a_padded_batch_keeps_its_callers_mask(mask_of):
    def masked(x):
        return attend(x, x, x, 2, mask_of(x[:, None, None, :, 0]))

    torch.manual_seed(0)
    calls = [(torch.randn(1, length, 8),) for length in (7, 12)]
    for made, (x,) in zip(together(masked, calls), calls, strict=True):
        assert torch.allclose(made, masked(x), atol=1e-6)


def test_a_networks_error_reaches_the_caller():
    net = Batched(lambda x: x if len(x) == 1 else x[5], torch.float32)
    with pytest.raises(IndexError):
        list(in_step(net, [torch.zeros(1, 2)] * 3))


def test_a_line_in_a_batch_is_what_it_would_be_alone(exact):
    def make(item):
        phonemes, by_token = item
        change = np.zeros((len(phonemes) + 2, 1)) if by_token else 0.0
        plan = exact.plan_for(studio.find_voice("silas"), phonemes, change=change)
        return plan, exact.render(plan)[0]

    items = [(LINES[1], False), (LINES[0], False), (LINES[1], False), *((line, True) for line in LINES[:2])]
    items += [(line, False) for line in LINES[1:]]
    for item, (plan, audio) in zip(items, in_step(make, items), strict=True):
        own, alone = make(item)
        assert plan.durations.tolist() == own.durations.tolist()
        np.testing.assert_allclose(plan.f0, own.f0, atol=1 if exact.device.type == "cuda" else 0.05)
        assert spectral_difference(audio, alone) < (0.1 if exact.device.type == "cuda" else 0.01)


def test_the_skimmer_reads_a_line_in_a_batch_as_it_would_alone(device):
    engine = Engine(device, way="batches")
    for line, text in zip(2 * [*LINES], in_step(engine.text, 2 * [*LINES]), strict=True):
        assert torch.allclose(text, engine.text(line), atol=1e-2 if device.type == "cuda" else 1e-4)


def test_reduced_precision_keeps_the_envelope_within_a_decibel(device, exact):
    plan = exact.plan_for(studio.find_voice("wren"), LINES[0])
    wanted, ours = (engine.envelope(plan)[0].total for engine in (exact, Engine(device, way="batches")))
    assert 20 * np.log10(np.e) * np.abs(ours - wanted)[wanted > -7].mean() < 1


def test_a_text_in_batches_is_the_same_take_every_time(device, monkeypatch):
    monkeypatch.setattr(loading.shared_engine(), "__dict__", vars(Engine(device, way="batches")))
    text = (
        "The first sentence is long enough to stand alone. " * 2
        + "[sad] So is the [happy] last one of the three."
    )
    first, second = (studio.say(text) for _ in range(2))
    assert len(first.sentences) == 3
    np.testing.assert_allclose(first.audio, second.audio, atol=1e-4)
