import numpy as np
import pytest
from listening import RATE, median_pitch, spectral_difference

import studio
from studio.audio.analysis import analyse
from studio.envelope import BANDS, Envelope
from studio.loading import shared_engine
from studio.nets.filtering import sources
from studio.pitch import turns_of, unbroken


@pytest.fixture(scope="module")
def recording():
    return studio.say("A long green valley lay below them.", "silas", engine="full").audio


@pytest.mark.parametrize("hertz", [60, 220, 900])
def test_sources_have_unit_power_at_any_pitch(hertz):
    waves = sources(turns_of(np.full(1600, hertz, np.float32)), np.random.default_rng(0))
    assert waves.std(axis=1) == pytest.approx(1, abs=0.1)


def test_analysis_finds_the_pitch_and_the_share_of_noise():
    f0 = np.linspace(140, 180, 160, dtype=np.float32)
    pulses, hiss, *_ = sources(turns_of(f0), np.random.default_rng(0))
    clear, breathy = (analyse(0.1 * pulses + amount * hiss, f0 * 1.03) for amount in (0.002, 0.02))
    middle = np.s_[20:-20, 10:60]
    assert clear.f0[20:-20] == pytest.approx(f0[20:-20], rel=0.005)
    assert np.median(clear.envelope.harmonic[middle]) == pytest.approx(np.log(0.1), abs=0.15)
    assert np.median((breathy.envelope.noise - clear.envelope.noise)[middle]) > 1.5
    assert np.median(analyse(0.02 * hiss).envelope.noise[middle]) == pytest.approx(np.log(0.02), abs=0.3)


def test_resynthesis_gives_the_recording_back(recording):
    found = analyse(recording)
    again = shared_engine().synthesise(found.envelope, found.f0)
    assert len(again) == len(recording)
    assert spectral_difference(again, recording) < 0.27
    assert again.std() == pytest.approx(recording.std(), rel=0.15)


@pytest.mark.parametrize("ratio", [0.75, 2])
def test_an_envelope_carries_no_pitch(recording, ratio):
    found = analyse(recording)
    moved = shared_engine().synthesise(found.envelope, found.f0 * ratio)
    assert median_pitch(moved) == pytest.approx(ratio * median_pitch(recording), rel=0.05)


def test_silence_stays_silent():
    found = analyse(np.zeros(RATE // 2, np.float32))
    assert found.envelope.harmonic.shape == found.envelope.noise.shape == (80, BANDS)
    assert np.abs(shared_engine().synthesise(found.envelope, found.f0)).max() < 1e-4


def test_bands_round_trip():
    bands = np.arange(4 * BANDS).reshape(2, -1)
    assert np.array_equal(Envelope.from_bands(bands).bands, bands)


def test_gaps_in_a_planned_f0_are_bridged_without_their_slopes():
    planned = np.array([0, 1, 90, 200, 200, 200, 110, 2, -1, 200, 200, 40, 0], np.float32)
    assert unbroken(planned) == pytest.approx(np.full(26, 200))
