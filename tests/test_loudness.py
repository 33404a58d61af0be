import numpy as np
import pytest
import soxr

from studio.audio.loudness import PRESETS, level, limit, loudness, preset
from studio.errors import InputError

RATE = 24000


def tone(hertz, seconds, db=0.0, rate=RATE, phase=0.0):
    wave = np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate + phase)
    return (10 ** (db / 20) * wave).astype(np.float32)


def syllables():
    """A peaky buzz in uneven bursts, with a pause."""
    buzz = sum(tone(120 * k, 4, phase=k * k / 8) / k**0.8 for k in range(1, 40))
    bursts = buzz * tone(2, 4) ** 2 * (1 + 0.5 * tone(0.4, 4))
    bursts[RATE // 8 :: RATE] = 25  # plosives, which every preset has to limit
    return np.concatenate([bursts, np.zeros(RATE // 2, np.float32)]) / 50


def true_peak_db(audio):
    return 20 * np.log10(np.abs(soxr.resample(np.pad(audio, 100), 1, 16)).max())


@pytest.mark.parametrize("rate", [24000, 44100, 48000])
@pytest.mark.parametrize(("hertz", "lufs"), [(997, -3.01), (100, -4.84), (10000, 0.34)])
def test_full_scale_tones_read_as_the_standard_says(rate, hertz, lufs):
    assert loudness(tone(hertz, 2, rate=rate), rate) == pytest.approx(lufs, abs=0.05)


@pytest.mark.parametrize("quiet_db", [-40, -200])
def test_quiet_stretches_are_gated_out(quiet_db):
    audio = np.concatenate([tone(997, 5, quiet_db), tone(997, 20, -20), tone(997, 5, quiet_db)])
    assert loudness(audio, RATE) == pytest.approx(-23.0, abs=0.1)


@pytest.mark.parametrize("seconds", [0.02, 0.15, 0.39, 0.41])
def test_short_clips_read_like_long_ones(seconds):
    assert loudness(tone(997, seconds, -20), RATE) == pytest.approx(-23.0, abs=0.1)


@pytest.mark.parametrize("length", [0, 1, RATE])
def test_silence_stays_silent(length):
    silence = np.zeros(length, np.float32)
    assert loudness(silence, RATE) == -np.inf
    np.testing.assert_array_equal(level(silence, RATE, -16), silence)


@pytest.mark.parametrize("name", PRESETS)
def test_each_preset_is_met(name):
    target = preset(name)
    audio = level(syllables(), RATE, target.lufs, target.peak_db)
    assert audio.dtype == np.float32
    assert loudness(audio, RATE) == pytest.approx(target.lufs, abs=0.2)
    assert true_peak_db(audio) <= target.peak_db


def test_audiobook_meets_acx():
    audio = level(syllables(), RATE, PRESETS["audiobook"].lufs, PRESETS["audiobook"].peak_db)
    assert -23 < 10 * np.log10(np.mean(audio**2)) < -18
    assert true_peak_db(audio) < -3


def test_peaks_between_samples_are_caught():
    audio = tone(RATE / 4, 0.5, phase=np.pi / 4)
    assert np.abs(audio).max() < 0.71
    assert -2 < true_peak_db(limit(audio, RATE, -1.5)) <= -1.5


@pytest.mark.parametrize("at", [0, 31, 32, 12000, RATE - 1])
def test_the_limiter_acts_smoothly_and_only_near_a_peak(at):
    audio = np.full(RATE, 0.1, np.float32)
    audio[at] = 3
    gain = limit(audio, RATE, -1) / audio
    assert gain[at] * 3 <= 10 ** (-1 / 20)
    assert np.abs(np.diff(gain)).max() < 0.01
    assert (gain[np.abs(np.arange(RATE) - at) > 0.025 * RATE] == 1).all()


def test_an_unknown_preset_lists_the_others():
    assert preset(" Podcast").lufs == -16
    with pytest.raises(InputError, match="standard, audiobook, podcast, broadcast"):
        preset("loud")
