from dataclasses import replace
from functools import reduce
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
import soxr
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from listening import PASSAGE, RATE, agreement, mean_spectrum, median_pitch, stranger

import studio
from models.phonotactics.train import counted
from studio.aligning import BEAM, decoded, placed, with_pauses
from studio.audio.activity import decibels, levelled, stretches
from studio.cloner.reference import advice
from studio.grid import CONTENT_HOP
from studio.hearing import hear
from studio.listening import plan_of
from studio.nets.planner import upsampling
from studio.phonotactics import Phonotactics, extended
from studio.score.model import Note, Score
from studio.voice import Prompt

LINE = "Bring the green ladder round to the back of the house."


@pytest.fixture(scope="module")
def reference():
    return stranger(PASSAGE)


@pytest.fixture(scope="module")
def voice(reference):
    return studio.clone((reference, RATE), "Guest", fit=False)


def unlikeness(voice):
    return np.std(mean_spectrum(studio.say(LINE, voice).audio) - mean_spectrum(stranger(LINE)))


def test_a_clone_has_the_speakers_pitch_pace_and_colour(voice):
    audio, wanted = studio.say(LINE, voice).audio, stranger(LINE)
    assert median_pitch(audio) == pytest.approx(median_pitch(wanted), rel=0.1)
    assert len(audio) == pytest.approx(len(wanted), rel=0.12)
    assert unlikeness(voice) < 0.8 * min(unlikeness(replace(voice, prompts=())), unlikeness("rupert"))


def test_the_fit_brings_the_style_nearer_and_reports_its_progress(reference):
    done, clip = [], (reference[: 4 * RATE], RATE)
    guess, fitted = studio.clone(clip, fit=False), studio.clone(clip, progress=done.append)
    before, after = (one.prompts[0][0].frames.astype(float) for one in (guess, fitted))
    assert (
        np.abs(after[:, 76:152] * after[:, -1:]).mean()
        < 0.95 * np.abs(before[:, 76:152] * before[:, -1:]).mean()
    )
    assert done == sorted(done) and len(done) > 20 and done[-1] == pytest.approx(1)


def test_a_clone_says_one_word_speaks_korean_sings_and_blends(voice):
    assert 0.3 < studio.say("Yes.", voice).duration < 1.2
    assert [word.language for word in studio.say("반갑습니다", voice).words] == ["ko"]
    song = studio.sing(Score((Note("far", 52, 0.5, 1),)), voice)
    assert median_pitch(song.audio) == pytest.approx(164.8, rel=0.015)
    half = studio.blend([(voice, 1), (studio.find_voice("wren"), 1)])
    assert half.prompts == ((voice.prompts[0][0], 0.5),) and half.habits == pytest.approx(voice.habits / 2)
    assert unlikeness(voice) < unlikeness(half) < unlikeness("wren")


def test_the_room_is_not_cloned(reference, voice):
    noisy = reference + np.random.default_rng(0).normal(0, 0.012, len(reference)).astype("f4")
    takes = (studio.say(PASSAGE, one) for one in (studio.clone((noisy, RATE), fit=False), voice))
    ours, clean = (np.sort(take.audio.reshape(-1, 150).std(axis=1)) for take in takes)
    assert np.percentile(ours[ours > 0], 5) < min(2 * np.percentile(clean[clean > 0], 5), 0.002)
    assert advice((noisy, RATE))[-1].startswith("The background is loud")


def test_speech_with_its_pauses_cut_out_is_not_taken_for_noisy(reference):
    levels = decibels(reference)
    unbroken = reference[(levels > np.percentile(levels, 95) - 24).repeat(CONTENT_HOP)[: len(reference)]]
    assert not any("background" in line for line in advice((unbroken, RATE)))


def test_a_telephone_leaves_the_clone_its_treble(reference, voice):
    narrow = (soxr.resample(reference, RATE, 8000), 8000)
    ours, full = (
        mean_spectrum(studio.say(LINE, one).audio) for one in (studio.clone(narrow, fit=False), voice)
    )
    assert abs((ours - full)[44:52].mean()) < 1
    assert "treble" in advice(narrow)[-1] and not any("treble" in line for line in advice((reference, RATE)))


def test_channels_rate_and_level_do_not_change_the_voice(reference, tmp_path):
    clip = reference[: 6 * RATE]
    soundfile.write(tmp_path / "mono.wav", soxr.resample(clip, RATE, 44100), 44100, "PCM_24")
    soundfile.write(
        tmp_path / "stereo.wav", np.tile(soxr.resample(clip, RATE, 44100), (2, 1)).T, 44100, "PCM_24"
    )
    mono, stereo = (studio.clone(tmp_path / name, fit=False) for name in ("mono.wav", "stereo.wav"))
    assert mono.identity == stereo.identity and stereo.name == "stereo"
    wanted = studio.say(LINE, mono)
    for rate, gain in ((11025, 1), (16000, 0.02), (48000, 4)):
        take = studio.say(LINE, studio.clone((soxr.resample(gain * clip, RATE, rate), rate), fit=False))
        assert take.duration == pytest.approx(wanted.duration, rel=0.08)
        assert median_pitch(take.audio) == pytest.approx(median_pitch(wanted.audio), rel=0.05)


def test_a_recording_serves_as_a_voice_and_never_from_markup(reference, tmp_path):
    soundfile.write(path := tmp_path / "me.flac", reference[: 3 * RATE], RATE)
    assert studio.find_voice(str(path)) is studio.find_voice(path) and studio.find_voice(path).prompts
    with pytest.raises(studio.InputError, match="no voice called"):
        studio.say(f"[voice:{path}] Hello.")


SECONDS = np.arange(4 * RATE) / RATE


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda speech: 0 * speech, "silent"),
        (lambda speech: speech[: int(0.6 * RATE)], "too short"),
        (lambda _: np.random.default_rng(0).normal(0, 0.1, 4 * RATE), "no speech"),
        (lambda _: 0.3 * np.sin(1400 * SECONDS), "no speech"),
    ],
)
def test_what_cannot_be_cloned_is_named(reference, make, cause):
    with pytest.raises(studio.InputError, match=cause):
        studio.clone((make(reference), RATE))


def test_a_clone_is_saved_whole_and_never_over_a_file_unasked(voice, tmp_path):
    voice.save(path := tmp_path / "guest.safetensors")
    with pytest.raises(studio.InputError, match="exists already"):
        studio.find_voice("wren").save(path)
    opened = studio.find_voice(path)
    assert opened.identity == voice.identity and np.array_equal(opened.reference, voice.reference)
    studio.find_voice("wren").save(path, overwrite=True)
    assert studio.find_voice(path).name == "wren"


def test_format_version_2_opens():
    voice = studio.Voice.load(Path(__file__).with_name("version-2.safetensors"))
    ((prompt, share),) = voice.prompts
    assert (voice.name, voice.language, share) == ("Guest", "en-gb", 1)
    assert len(voice.reference) / RATE == pytest.approx(len(prompt.frames) / 40, abs=0.1)
    assert median_pitch(studio.say(LINE, voice).audio) == pytest.approx(
        median_pitch(stranger(LINE)), rel=0.15
    )


@pytest.mark.parametrize(
    "damage",
    [
        {"habits": np.array([0, np.nan, 0])},
        {"prompts": ((Prompt(np.zeros((5, 7))), 1.0),)},
        {"prompts": ((Prompt(np.full((5, 153), np.inf)), 1.0),)},
        {"reference": np.zeros((2, 2), np.int16)},
    ],
)
def test_a_damaged_clone_is_refused(voice, damage):
    with pytest.raises(studio.InputError, match="damaged"):
        replace(voice, **damage)


def test_the_listener_hears_the_phonemes_and_places_known_ones():
    take = studio.say("The boat is red, the house is green.", "jasper")
    sound, said = hear(levelled(take.audio)), take.plans[0].symbols
    assert agreement(plan_of(sound).symbols, said) > 0.9
    plan = plan_of(sound, said[1:-1])
    assert plan.heard[plan.symbols.index("h")] == pytest.approx(take.words[5].start, abs=0.05)


def test_paths_through_scores():
    scores = np.log(np.eye(3)[[0, 0, 2, 2, 2, 2, 1]] + 1e-3)
    usage = Phonotactics(**counted([0, 1, 2, 0, 2, 1] * 99))
    tokens, durations = decoded(scores, np.array([0, -4, 4, -4, 4, -4, 4]), usage, 0)
    assert (tokens.tolist(), durations.tolist()) == ([0, 2, 1], [2, 4, 1])
    assert placed(scores[:, [0, 2, 2, 1]], np.array([0, -4, 4, -4, -4, 4, 4])).tolist() == [2, 3, 1, 1]
    silent = np.repeat([False, True, False], [5, 8, 7])
    assert with_pauses("$ab c d$", np.array([2, 2, 9, 1, 2, 1, 1, 2]), silent) == "$ab, c d$"


@pytest.mark.parametrize(("chance", "wanted"), [(0.6, 2), (0.999, 3)])
def test_usage_settles_a_doubtful_sound_and_leaves_a_clear_one(chance, wanted):
    usage = Phonotactics(**counted([0, 1, 2] * 40 + [3] * 9))
    scores = np.log(np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1 - chance, chance]]).repeat(2, 0) + 1e-6)
    assert decoded(scores, np.array([4, -9] * 3), usage, 0)[0].tolist() == [0, 1, wanted]


def test_a_long_sound_is_heard_however_unusual_it_is():
    usage = Phonotactics(**counted([0, 1] * 9000))
    scores = np.log(np.repeat([[0.98, 0.01, 0.01], [0.1, 0.01, 0.89]], [3, 40], axis=0))
    assert decoded(scores, np.full(43, -6), usage, 0)[0].tolist() == [0, 2]


def test_a_sound_that_could_be_anything_costs_the_search_a_bounded_number_of_guesses():
    usage = Mock(score=Mock(return_value=-3.0))
    decoded(np.zeros((20, 178)), np.zeros(20), usage, 0)
    assert usage.score.call_count <= 20 * 2 * BEAM**2


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(0, 3), max_size=12), st.integers(1, 40))
def test_usage_shares_out_at_most_one_and_a_path_fills_its_frames(before, frames):
    random = np.random.default_rng(frames)
    usage, run = Phonotactics(**counted(random.integers(0, 4, 3000))), reduce(extended, before, 0)
    assert 0.5 < sum(np.exp(usage.score(run, token)) for token in range(4)) <= 1  # less the rare runs
    tokens, durations = decoded(3 * random.normal(size=(frames, 4)), 3 * random.normal(size=frames), usage, 0)
    assert (len(tokens), durations.sum()) == (len(durations), frames) and durations.min() >= 1


def test_stretches_cover_all_sound_and_none_is_too_long():
    random = np.random.default_rng(0)
    for _ in range(50):
        loud = np.repeat(random.random(12) < 0.7, random.integers(3, 300, 12))
        covered = np.zeros(len(loud), int)
        for start, end in stretches(np.where(loud, random.uniform(-30, -20, len(loud)), -100)):
            covered[start:end] += 1
            assert 0 < end - start <= 240
        assert (covered[loud] == 1).all() and covered.max() <= 1


def test_the_upsampler_follows_durations_and_passes_gradients_to_them():
    lasting = torch.tensor([[1.0] * 4 + [0.0] * 4, [1.0] * 6 + [0.0] * 2], requires_grad=True)
    alignment = upsampling(lasting, torch.arange(10) + 0.5)
    assert alignment.argmax(1).tolist() == [0] * 4 + [1] * 6
    alignment[4, 0].backward()
    assert lasting.grad[0, 4] > 0


def test_seeds_draw_readings_as_far_as_they_are_let():
    fixed = studio.say(LINE)
    takes = [studio.say(LINE, seed=seed) for seed in range(1, 7)]
    assert np.std([take.duration for take in takes]) > 0.015 * fixed.duration
    assert 0.01 < np.std(np.log([np.median(take.f0[take.f0 > 0]) for take in takes])) < 0.15
    held = studio.say(LINE, seed=3, vary_timbre=0, vary_prosody=0)
    assert np.array_equal(held.plans[0].f0, fixed.plans[0].f0)


def test_voices_are_invented_and_adjusted():
    pitches = [
        median_pitch(studio.say("Good morning to you.", studio.invent(seed)).audio) for seed in range(5)
    ]
    assert min(pitches) > 65 and max(pitches) > 1.3 * min(pitches)
    assert studio.invent(2).identity == studio.invent(2).identity
    plain, moved = studio.say(LINE, "silas"), studio.say(LINE, studio.adjusted("silas", pitch=3, pace=1.25))
    assert median_pitch(moved.audio) / median_pitch(plain.audio) == pytest.approx(2**0.25, rel=0.05)
    assert moved.duration / plain.duration == pytest.approx(0.8, abs=0.05)
