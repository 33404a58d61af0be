"""Sound from three sources, through filters that change every frame. It is differentiable."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from studio.envelope import BANDS, band_centres, interpolation, minimum_phase
from studio.grid import ENVELOPE_HOP, SAMPLE_RATE

SPAN = 6  # hops in one transform: one of lead, two of source and three for the filter to ring
FFT_SIZE = SPAN * ENVELOPE_HOP
RUN = 96  # frames filtered at once, which stay in a core's cache
NOISES = 2
PULSE_REACH = 24  # samples either side
PULSE_BAND = 0.96  # of the spectrum


def sources(turns: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Pulses, hiss and puffs: (3, samples), each white and of unit power."""
    period = 1 / np.gradient(turns).astype(np.float32).clip(20 / SAMPLE_RATE)
    phase = (turns - np.rint(turns)).astype(np.float32)
    pulses, _, puffs = waves = np.empty((1 + NOISES, len(turns)), np.float32)
    np.divide(-1, np.sqrt(period), out=pulses)
    near = np.flatnonzero(np.abs(phase * period) < PULSE_REACH)
    distance, period = phase[near] * period[near], period[near]
    taper = np.cos(np.pi / 2 * distance / np.minimum(period / 2, PULSE_REACH)) ** 2
    pulses[near] += PULSE_BAND * np.sinc(PULSE_BAND * distance) * taper * np.sqrt(period)
    waves[1:] = (random.random(waves[1:].shape, np.float32) - 0.5) * 12**0.5
    puffs *= 1.91 * np.square(np.square(np.cos(np.pi * phase)))
    return waves


@cache
@torch.inference_mode(False)
def _tables(device: torch.device) -> list[Tensor]:
    to_bins = interpolation(band_centres(), np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE))
    tables = to_bins, np.concatenate([minimum_phase(to_bins), to_bins]), np.hanning(2 * ENVELOPE_HOP + 1)[:-1]
    return [torch.tensor(table, dtype=torch.float32, device=device) for table in tables]


def _rung(pieces: Tensor, log_gains: Tensor, phase: Tensor) -> Tensor:
    """Pieces of the sources, each two hops long, through their filters: (batch, frames, SPAN, hop)."""
    to_bins, to_phase, window = _tables(phase.device)
    log_gains = log_gains.unflatten(-1, (-1, BANDS))
    angle = torch.cat([(2 * log_gains).logsumexp(2) / 2, phase], dim=-1) @ to_phase
    spectra = torch.fft.rfft(pieces * window, FFT_SIZE) * (log_gains @ to_bins).exp()
    rung = torch.fft.irfft(spectra.sum(2) * torch.complex(angle.cos(), angle.sin()), FFT_SIZE)
    return rung.unflatten(-1, (SPAN, ENVELOPE_HOP))


def _in_turn(*parts: Callable[[], Tensor]) -> list[Tensor]:
    return [part() for part in parts]


def filtered(
    sources: Tensor, log_gains: Tensor, phase: Tensor, work: Callable[..., list[Tensor]] = _in_turn
) -> Tensor:
    """Filter (batch, 3, samples) of sources, and add up the pieces. `work` does the runs of frames."""
    hop, step = ENVELOPE_HOP, RUN if sources.is_cpu else phase.shape[1]
    pieces = F.pad(sources, (hop // 2, hop // 2)).unfold(-1, 2 * hop, hop).transpose(1, 2)
    runs = zip(*(frames.split(step, dim=1) for frames in (pieces, log_gains, phase)), strict=True)
    audio = sources.new_zeros(len(sources), phase.shape[1] + SPAN - 1, hop)
    for number, rung in enumerate(work(*(partial(_rung, *run) for run in runs))):
        for late, part in enumerate(rung.unbind(2), 1):  # the lead has wrapped round to the end
            audio.narrow(1, number * step + late % SPAN, part.shape[1]).add_(part)
    return audio.flatten(1)[:, hop + hop // 2 :][:, : sources.shape[-1]]
