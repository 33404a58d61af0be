"""Converted stretches to takes that join with no seam."""

import math

import numpy as np

from studio.audio.loudness import limit, loudness, preset
from studio.converter.stretch import PROMPT_STEP, Revoiced
from studio.grid import CONTENT_HOP, CONTENT_RATE, ENVELOPE_HOP, SAMPLE_RATE
from studio.loading import shared_engine
from studio.pitch import turns_of
from studio.settings import Settings
from studio.take import Attention, Take

BLEND = 2 * ENVELOPE_HOP  # samples over which a stretch takes over from the last
MOST_GAIN = 30  # decibels


class Joiner:
    """Each stretch takes up the last one's pulses in step, and fades in over its tail."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.count, self.turn, self.tail = settings, 0, 0.0, np.zeros(BLEND, np.float32)

    def take(self, made: Revoiced, first: int, last: int, decibels: float) -> Take:
        """These samples of it, this far from the preset's loudness."""
        turns, target = turns_of(made.f0), preset(self.settings.loudness)
        seed, turn = self.settings.seed + self.count, self.turn - turns[first]
        audio = shared_engine().synthesise(made.envelope, made.f0, seed, turn)
        gain = target.lufs + decibels - loudness(audio, SAMPLE_RATE)
        audio *= 10 ** (min(gain, MOST_GAIN) / 20) if math.isfinite(gain) else 0
        audio = np.pad(limit(audio, SAMPLE_RATE, target.peak_db), (0, BLEND))
        opening = audio[first : first + BLEND]
        opening += (self.tail - opening) * np.linspace(1, 0, BLEND, dtype=np.float32)
        self.count, self.turn = self.count + 1, (turn + turns[min(last, len(turns) - 1)]) % 1
        self.tail = audio[last : last + BLEND]
        f0 = (made.f0 * made.envelope.voiced)[first // ENVELOPE_HOP : round(last / ENVELOPE_HOP)]
        return Take(audio[first:last], [], f0, self.settings, attention=_maps(made.attention, first, last))


def _maps(attention: np.ndarray | None, first: int, last: int) -> tuple[Attention, ...]:
    if attention is None:
        return ()
    labels = tuple(f"{row * PROMPT_STEP / CONTENT_RATE:g} s" for row in range(len(attention)))
    weights = attention[:, first // CONTENT_HOP : math.ceil(last / CONTENT_HOP) : 2].astype(np.float16)
    return (Attention(0, (last - first) / SAMPLE_RATE, labels, weights),)
