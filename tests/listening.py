"""Measurements on rendered sound, for the tests."""

from difflib import SequenceMatcher

import numpy as np
import soxr
from scipy.signal import lfilter

import studio
from studio.envelope import band_centres, interpolation

RATE = 24_000
PASSAGE = (
    "We walked along the shore until the light had gone. She found a shell, and gave it to my brother. "
    "Nobody knew which path would take us home."
)


def log_spectrogram(audio):
    """In 64 bands, at unit RMS."""
    frames = np.lib.stride_tricks.sliding_window_view(audio / audio.std(), 1024)[::256] * np.hanning(1024)
    bands = interpolation(band_centres(64), np.fft.rfftfreq(1024, 1 / RATE))
    return np.log(np.abs(np.fft.rfft(frames)) @ (bands / bands.sum(1, keepdims=True)).T + 0.02)


def spectral_difference(first, second):
    length = min(len(first), len(second))
    return np.abs(log_spectrogram(first[:length]) - log_spectrogram(second[:length])).mean()


def median_pitch(audio):
    from swift_f0 import SwiftF0

    track = SwiftF0(threads=1).detect(audio, RATE)
    return np.median(track.pitch_hz[track.confidence > 0.7])


def sounding(audio):
    """The times at which the level is above -50 dBFS."""
    levels = np.lib.stride_tricks.sliding_window_view(audio, 120)[::24].std(axis=1)
    return np.flatnonzero(levels > 10 ** (-50 / 20)) / 1000 + 0.0025


def longest_silence(audio):
    return np.diff(sounding(audio)).max()


def mean_spectrum(audio):
    """Of the loud frames, under 7 kHz."""
    frames = log_spectrogram(audio)[:, :52]
    return frames[frames.max(axis=1) > np.median(frames.max(axis=1))].mean(axis=0)


def stranger(text):
    """A speaker whom no style gives: a built-in one, played slower and with less treble."""
    audio = soxr.resample(studio.say(text, "rupert").audio, RATE, 1.1 * RATE)
    return lfilter([0.5], [1, -0.5], audio).astype(np.float32)


def agreement(first, second):
    """Of two strings of phonemes, from 0 to 1, with stress and punctuation left out."""
    marks = dict.fromkeys(map(ord, "$ˈˌ,. "))
    return SequenceMatcher(None, first.translate(marks), second.translate(marks)).ratio()
