from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from listening import spectral_difference

import studio
from models.skimmer.train import departure
from models.teacher import phonemes_of
from studio import hub
from studio.engine import Engine
from studio.loading import shared_engine
from studio.plan import EDGE, paced
from studio.text.script import SYMBOLS

PHONEMES = "ðə fˈɛɹi lˈivz æt dˈɔn, sˌO bi ɹˈɛdi."


@pytest.fixture(scope="module")
def exact():
    return Engine(torch.device("cpu"), exact=True)


def style_of(name):
    return studio.find_voice(name).style(len(PHONEMES))


@pytest.mark.parametrize("voice", ["wren", "gareth"])
def test_matches_onnxruntime(exact, voice):
    onnxruntime.disable_telemetry_events()
    plan = exact.plan(PHONEMES, style_of(voice))
    inputs = {
        "input_ids": np.array([[exact.ids[symbol] for symbol in plan.symbols]]),
        "style": plan.style,
        "speed": np.ones(1, np.float32),
    }
    theirs = onnxruntime.InferenceSession(hub.fetch("onnx/model.onnx")).run(None, inputs)[0][0]
    ours = exact.generate(plan, exact.features(plan))
    assert len(ours) == len(theirs)
    assert spectral_difference(ours, theirs) < 0.1


def test_the_shared_engine_stays_near_full_precision_on_any_device(exact):
    plan, text = exact.plan(PHONEMES, style_of("wren")), shared_engine().text(f"${PHONEMES}$", whole=True)
    ours = shared_engine().plan(PHONEMES, style_of("wren"), text=text)
    assert np.abs(plan.durations - ours.durations).sum() <= 5
    wanted, features = exact.features(plan), shared_engine().features(plan, whole=True).float().cpu()
    assert (features - wanted).norm() / wanted.norm() < 0.06


@pytest.mark.parametrize("voice", ["wren", "boone", "haruka:1+rupert:1"])
def test_the_bottlenecks_keep_the_envelope_within_a_decibel(exact, voice):
    plan = exact.plan(PHONEMES, style_of(voice))
    wanted, ours = (engine.envelope(plan)[0].total for engine in (exact, shared_engine()))
    assert 20 * np.log10(np.e) * np.abs(ours - wanted)[wanted > -7].mean() < 1


@pytest.mark.parametrize(
    ("text", "voice"),
    [
        ("Did you lock the gate?", "wren"),
        ("Oh!", "boone"),
        (
            "When the tide turned, the boats came in one by one, and the whole village went down to see.",
            "silas",
        ),
        ("明日は雨が降るそうです。", "haruka"),
    ],
)
def test_the_skimmer_keeps_kokoros_melody_and_timing(text, voice):
    voice = studio.find_voice(voice)
    phonemes, plain = phonemes_of(text, voice.language), Engine(torch.device("cpu"), True, "gradients")
    semitones, milliseconds = departure(plain, phonemes, shared_engine().text(f"${phonemes}$").cpu(), voice)
    assert semitones < 0.5 and milliseconds < 10


def test_the_full_engine_reads_with_the_whole_of_albert():
    engine, (plan,) = shared_engine(), studio.say("Quite so.", "wren", engine="full").plans
    phonemes, text = plan.symbols[1:-1], engine.text(plan.symbols, whole=True)
    whole, skimmed = (engine.plan_for(studio.find_voice("wren"), phonemes, text=one) for one in (text, None))
    assert np.array_equal(plan.energy, whole.energy) and not np.array_equal(plan.energy, skimmed.energy)


def test_the_text_front_end_knows_the_backbones_symbols(exact):
    assert set(exact.ids) == set(SYMBOLS + EDGE)


def test_the_fast_engine_follows_the_generator():
    engine = shared_engine()
    plan = engine.plan(PHONEMES, style_of("silas:1+imogen:1"))
    fast, full = (engine.render(plan, name)[0] for name in ("fast", "full"))
    assert len(fast) == len(full)
    assert spectral_difference(fast, full) < 0.3


@pytest.mark.parametrize("name", ["fast", "full"])
def test_style_may_change_from_frame_to_frame(name):
    engine = shared_engine()
    plan = engine.plan(PHONEMES, style_of("wren"))
    styles = plan.style.repeat(len(plan.content), axis=0)
    plain = engine.render(plan, name)[0]
    assert spectral_difference(engine.render(replace(plan, style=styles), name)[0], plain) < 0.1
    styles[len(styles) // 2 :] = style_of("boone")
    changed, half = engine.render(replace(plan, style=styles), name)[0], len(plain) // 2
    assert spectral_difference(changed[half:], plain[half:]) > 1.3 * spectral_difference(
        changed[:half], plain[:half]
    )


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 30), min_size=1, max_size=40), st.floats(0.5, 4))
def test_a_rate_scales_the_whole_length_while_every_token_keeps_a_frame(natural, rate):
    plain, durations = paced(np.array(natural), 1.0), paced(np.array(natural), rate)
    assert plain.tolist() == [max(round(frames), 1) for frames in natural]
    assert durations.min() >= 1
    assert abs(durations.sum() - max(plain.sum() / rate, len(natural))) <= 0.501


def test_the_silence_that_is_left_unrendered_holds_no_sound():
    engine = shared_engine()
    for name in ("wren", "boone", "willow"):
        plan = engine.plan(PHONEMES, style_of(name))
        whole, kept = engine.synthesise(*engine.envelope(plan)).reshape(len(plan.content), -1), plan.sounding
        assert kept.stop - kept.start < len(whole) - 8
        assert np.delete(whole, kept, axis=0).std(axis=1).max() < 0.01 * whole.std()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
def test_a_gpu_renders_what_the_processor_does():
    cpu, gpu = (Engine(torch.device(name), exact=name == "cpu") for name in ("cpu", "cuda"))
    plan = cpu.plan(PHONEMES, style_of("wren"))
    ours = gpu.plan(PHONEMES, style_of("wren"), text=gpu.text(plan.symbols, whole=True))
    assert np.abs(ours.durations - plan.durations).sum() <= 5
    assert spectral_difference(gpu.render(plan)[0], cpu.render(plan)[0]) < 0.1
