"""How far synthesised audio is from its target."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.device import autocast
from studio.envelope import band_centres, interpolation
from studio.grid import SAMPLE_RATE
from studio.hearing import wav2vec_net
from studio.nets import wav2vec

RESOLUTIONS = ((1280, 320, 200), (480, 160, 96), (120, 48, 20))  # window, hop, bands
MARGIN = 300  # samples at each end of a crop that lack their context
QUIETEST = 1e-9  # power, 66 dB under speech


class Spectra(nn.Module):
    """Log spectra at several resolutions: the finest in frequency shows harmonics, and in time, pulses."""

    def __init__(self, *unbanded: tuple[int, int]) -> None:
        """With each further window and hop, all of the bins are kept."""
        super().__init__()
        self.resolutions = [(size, hop) for size, hop, *_ in (*RESOLUTIONS, *unbanded)]
        for size, _ in self.resolutions:
            self.register_buffer(f"window{size}", torch.hann_window(size) / (0.375 * size) ** 0.5)
        for size, _, count in RESOLUTIONS:
            bands = interpolation(band_centres(count), np.fft.rfftfreq(size, 1 / SAMPLE_RATE))
            self.register_buffer(f"bands{size}", torch.from_numpy(bands / bands.sum(1, keepdims=True)).T)

    def forward(self, audio: Tensor) -> list[Tensor]:
        spectra = []
        audio = audio[:, MARGIN:-MARGIN]
        for size, hop in self.resolutions:
            spectrum = torch.fft.rfft(audio.unfold(1, size, hop) * self.get_buffer(f"window{size}"))
            power, bands = (
                spectrum.real.square() + spectrum.imag.square(),
                getattr(self, f"bands{size}", None),
            )
            spectra.append(((power if bands is None else power @ bands) + QUIETEST).log() / 2)
        return spectra


def speech_features(audio: Tensor) -> Tensor:
    """wav2vec2's, of one utterance, with gradients."""
    audio = torch.fft.irfft(torch.fft.rfft(audio), len(audio) * wav2vec.RATE // SAMPLE_RATE)
    with autocast(audio.device):
        return wav2vec_net(differentiable=True)(audio)


def spectral_distance(heard: list[Tensor], wanted: list[Tensor]) -> Tensor:
    """L1 on log gains, and on loudness-like gains so that what is loud counts for more."""
    total = sum(
        F.l1_loss(ours, theirs) + 4 * F.l1_loss((0.4 * ours).exp(), (0.4 * theirs).exp())
        for ours, theirs in zip(heard, wanted, strict=True)
    )
    return torch.as_tensor(total / len(heard))
