"""A recording to an Envelope and F0: the synthesiser in reverse.

Time is warped so that every pitch period has the same number of samples. Each harmonic then falls on one
bin of a two-period window. Harmonics that keep their phase from one period to the next are the voice,
and what is left of the recording without them is the noise.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import gaussian_filter, gaussian_filter1d
from scipy.signal.windows import hann

from studio.envelope import BANDS, FLOOR, Envelope, band_centres, interpolation, minimum_phase
from studio.grid import ENVELOPE_HOP, SAMPLE_RATE
from studio.pitch import bridged, frame_times, turns_of

LOWEST_F0 = 47.0
PERIOD = 512  # warped samples: enough for every harmonic of the lowest F0
OVERSAMPLING = 8  # ahead of linear interpolation
LEAST_VOICE = 0.1  # of a band's amplitude, so that the harmonic spectrum is defined in noise too
TINY = 1e-20


@dataclass(frozen=True)
class Analysis:
    envelope: Envelope
    f0: np.ndarray  # (frames,) hertz
    turns: np.ndarray  # (samples,) pitch periods elapsed, a whole number at each glottal pulse


def analyse(audio: np.ndarray, expected_f0: np.ndarray | None = None) -> Analysis:
    """Mono audio at 24 kHz. `expected_f0`, one value a frame, overrules a tracker that jumps an octave."""
    frames = len(audio) // ENVELOPE_HOP + bool(len(audio) % ENVELOPE_HOP)
    audio = np.pad(audio.astype(np.float32), (0, frames * ENVELOPE_HOP - len(audio)))
    turns = _locked(audio, turns_of(_tracked(audio, frames, expected_f0)))
    f0 = np.gradient(turns).reshape(frames, -1).mean(axis=1) * SAMPLE_RATE

    harmonics = _harmonics(soxr.resample(audio, 1, OVERSAMPLING), turns, PERIOD)
    period_f0 = np.interp(np.arange(len(harmonics)), _at_frames(turns), f0)
    share = _voice_share(harmonics)
    share[np.outer(period_f0, np.arange(share.shape[1])) >= SAMPLE_RATE / 2] = 0
    residual = audio - _rebuilt(harmonics * share, turns)

    density = np.sqrt(SAMPLE_RATE / period_f0)[:, None] * np.abs(harmonics)
    spectra = _harmonic_spectra(density * np.maximum(share, LEAST_VOICE), period_f0)
    envelope = Envelope(_rows_at(spectra, _at_frames(turns)), _noise_spectra(residual))
    lag = _pulse_lag(harmonics, share, density)
    return Analysis(envelope, f0.astype(np.float32), turns - np.interp(turns, np.arange(len(lag)), lag))


@cache
def _tracker() -> Any:
    import onnxruntime
    from swift_f0 import SwiftF0

    onnxruntime.disable_telemetry_events()
    return SwiftF0(threads=1)


def _tracked(audio: np.ndarray, frames: int, expected: np.ndarray | None) -> np.ndarray:
    track = _tracker().detect(audio, SAMPLE_RATE, fmax=1200)
    sure = track.confidence > 0.5
    if expected is None:
        return bridged(track.timestamps[sure], track.pitch_hz[sure], frames).clip(LOWEST_F0)
    ratio = track.pitch_hz / np.interp(track.timestamps, frame_times(frames), expected)
    ratio[~sure | (np.abs(np.log(ratio)) > 0.3)] = 1
    return (expected * bridged(track.timestamps, ratio, frames)).clip(LOWEST_F0)


def _at_frames(turns: np.ndarray) -> np.ndarray:
    return turns[ENVELOPE_HOP // 2 :: ENVELOPE_HOP]


def _rows_at(rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
    below = np.clip(positions.astype(int), 0, len(rows) - 2)
    weight = (positions - below).astype(np.float32).reshape(-1, *[1] * (rows.ndim - 1))
    return rows[below] * (1 - weight) + rows[below + 1] * weight


def _harmonics(audio: np.ndarray, turns: np.ndarray, period: int) -> np.ndarray:
    """(periods, harmonics) complex amplitudes, row j centred on turn j. The audio may have any rate."""
    grid = np.arange(-period, (int(turns[-1]) + 2) * period) / period
    places = np.interp(grid, turns, np.arange(len(turns)) * len(audio) / len(turns), left=-1, right=-1)
    warped = _rows_at(audio, places) * ((places >= 0) & (places <= len(audio) - 1))
    windows = sliding_window_view(warped, 2 * period)[::period] * hann(2 * period, sym=False).astype("f4")
    return fft.rfft(windows[:, :period] + windows[:, period:], norm="forward")


def _rebuilt(harmonics: np.ndarray, turns: np.ndarray) -> np.ndarray:
    periods = fft.irfft(harmonics, 4 * PERIOD, norm="forward")
    rise = hann(8 * PERIOD, sym=False)[: 4 * PERIOD].astype(np.float32)
    warped = (periods[:-1] + (periods[1:] - periods[:-1]) * rise).ravel()
    return _rows_at(warped, (turns * 4 * PERIOD).clip(0, len(warped) - 1)).astype(np.float32)


def _locked(audio: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """Follow the phase of ever more harmonics, which gives F0 far more finely than a tracker does."""
    low = soxr.resample(soxr.resample(audio, SAMPLE_RATE, 4000), 4000, SAMPLE_RATE)
    for count in (2, 5, 10):
        orders = np.arange(1, count + 1)
        harmonics = _harmonics(low, turns, 96)[:, orders]
        steps = harmonics[1:] * harmonics[:-1].conj()
        power = np.abs(steps)
        steadiness = np.abs(gaussian_filter1d(steps, 1.5, axis=0)) / (
            gaussian_filter1d(power, 1.5, axis=0) + TINY
        )
        strength = np.sqrt(power / (power.max(axis=1, keepdims=True) + 1e-3 * power.max() + TINY))
        trust = steadiness**8 * strength * orders
        drift = (trust * np.angle(steps) / (2 * np.pi * orders)).sum(axis=1)
        drift = gaussian_filter1d(drift, 0.7) / (gaussian_filter1d(trust.sum(axis=1), 0.7) + 0.15)
        turns = turns + np.interp(turns, np.arange(len(harmonics)), np.cumsum([0, *drift.clip(-0.2, 0.2)]))
    return turns


def _voice_share(harmonics: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each harmonic: how well it and its neighbours repeat from period to period."""
    steps = np.pad(harmonics[1:] * harmonics[:-1].conj(), ((1, 1), (0, 0)))
    steps /= np.abs(steps) ** 0.6 + TINY  # so that one strong harmonic does not speak for its neighbours
    agreement, total = (
        gaussian_filter(part[1:] + part[:-1], (0.8, 1.5)) for part in (steps.real, np.abs(steps))
    )
    share = np.clip((agreement / (total + TINY) - 0.3) / 0.55, 0, 1)
    share[:, 0] = 0
    return share


def _harmonic_spectra(gains: np.ndarray, f0: np.ndarray) -> np.ndarray:
    """Straight lines between the harmonics' log gains, level below the first; averaged over wide bands."""
    fine = band_centres(3 * BANDS - 2)
    orders = np.clip(fine / f0[:, None], 1, np.clip(SAMPLE_RATE / 2 / f0[:, None] - 1, 1, gains.shape[1] - 2))
    below, logs = orders.astype(int), np.log(gains + np.exp(FLOOR))
    lower, upper = (np.take_along_axis(logs, below + step, axis=1) for step in (0, 1))
    power = np.exp(2 * (lower + (upper - lower) * (orders - below)))
    return (np.log(gaussian_filter1d(power, 0.7, axis=1)[:, ::3]) / 2).astype(np.float32)


def _noise_spectra(residual: np.ndarray) -> np.ndarray:
    window = hann(2 * ENVELOPE_HOP + 60, sym=False).astype(np.float32)
    padded = np.pad(residual, (len(window) - ENVELOPE_HOP) // 2)
    power = np.abs(fft.rfft(sliding_window_view(padded, len(window))[::ENVELOPE_HOP] * window, 1024)) ** 2
    bands = interpolation(band_centres(), fft.rfftfreq(1024, 1 / SAMPLE_RATE))
    power = power @ (bands / bands.sum(axis=1, keepdims=True)).T / (window**2).sum()
    return (np.log(power + np.exp(2 * FLOOR)) / 2).astype(np.float32)


def _pulse_lag(harmonics: np.ndarray, share: np.ndarray, density: np.ndarray) -> np.ndarray:
    """How far into each period the pulse comes, in turns: the delay that the vocal tract does not explain."""
    logs = np.log(density + 1e-3 * density.max(axis=1, keepdims=True) + TINY)
    logs[:, 0] = logs[:, 1]
    pulses = (share * np.exp(1j * (np.angle(harmonics) - minimum_phase(logs))))[:, 2:24]
    steps = (pulses[:, 1:] * pulses[:, :-1].conj()).sum(axis=1) * density[:, 1:24].mean(axis=1)
    return -gaussian_filter1d(np.unwrap(np.angle(gaussian_filter1d(steps, 5))), 2) / (2 * np.pi)
