"""The Envelope: what a voice sounds like from moment to moment, with the pitch left out."""

from dataclasses import dataclass

import numpy as np

from studio.grid import SAMPLE_RATE

BANDS = 96
SPEECH_BANDS = 76  # those under 7 kHz, which nearly every recording has
FLOOR = -13.0  # silence, 87 dB under speech at its usual level
_KNEE = 1500.0  # hertz: bands are evenly spaced well below it, and in proportion well above


@dataclass(frozen=True)
class Envelope:
    """Two spectra a frame, 160 frames a second, at `band_centres`.

    Values are natural logs of gains on sources of unit power, so a flat spectrum of 0 gives an RMS of 1
    whatever the F0. Under a clear voice, the noise is only what lies between the harmonics: about 10 dB
    less than all of it. The synthesiser allows for that.
    """

    harmonic: np.ndarray  # (frames, BANDS), for the pulse train
    noise: np.ndarray  # (frames, BANDS)

    @property
    def bands(self) -> np.ndarray:
        """Both spectra side by side, as the networks take them."""
        return np.concatenate([self.harmonic, self.noise], axis=1)

    @property
    def total(self) -> np.ndarray:
        """The log spectra of pulses and noise together."""
        return np.logaddexp(2 * self.harmonic, 2 * self.noise) / 2

    @property
    def power(self) -> np.ndarray:
        """Of each frame's sound."""
        widths = np.gradient(band_centres()) / (SAMPLE_RATE / 2)
        return ((np.exp(2 * self.harmonic) + np.exp(2 * self.noise)) * widths).sum(axis=1)

    @property
    def voiced(self) -> np.ndarray:
        """The frames in which the pulses stand above the noise."""
        return self.harmonic.max(axis=1) > np.maximum(self.noise.max(axis=1), -4)

    def at(self, places: np.ndarray) -> "Envelope":
        """Read at these frames, which may fall between its own."""
        bands = self.bands
        below = places.clip(0, len(bands) - 2).astype(int)
        share = (places - below).clip(0, 1).astype(np.float32)[:, None]
        return Envelope.from_bands(bands[below] * (1 - share) + bands[below + 1] * share)

    def whispered(self, share: np.ndarray | float) -> "Envelope":
        """With this share of the pulses, or of each frame's, turned to breath, which has little bass."""
        if not np.any(share):
            return self
        breath = self.harmonic + np.interp(band_centres(), [0, 300, 900, 2000], [-4.5, -3.2, -0.9, 0])
        noise = np.logaddexp(2 * self.noise, 2 * breath + np.log(share + 1e-12)) / 2
        harmonic = np.maximum(self.harmonic + np.log(np.maximum(1 - share, 1e-4)), FLOOR)
        return Envelope(harmonic.astype(np.float32), noise.astype(np.float32))

    @classmethod
    def from_bands(cls, bands: np.ndarray) -> "Envelope":
        return cls(bands[:, :BANDS], bands[:, BANDS:])


def band_centres(count: int = BANDS) -> np.ndarray:
    return _KNEE * np.expm1(np.linspace(0, np.log1p(SAMPLE_RATE / 2 / _KNEE), count))


def cosines(count: int) -> np.ndarray:
    """(count, BANDS) ever faster ripples across the bands, the first of them level."""
    return np.cos(np.pi * np.outer(np.arange(count), np.arange(BANDS) + 0.5) / BANDS).astype(np.float32)


def interpolation(known: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The matrix (known, wanted) that joins values at the known points with straight lines."""
    return np.stack([np.interp(wanted, known, row) for row in np.eye(len(known))]).astype(np.float32)


def minimum_phase(log_gains: np.ndarray) -> np.ndarray:
    """The phase of the causal filter with these gains, given from 0 Hz to half the sample rate."""
    cepstrum = np.fft.irfft(log_gains)
    cepstrum[..., cepstrum.shape[-1] // 2 :] = 0
    return 2 * np.fft.rfft(cepstrum).imag
