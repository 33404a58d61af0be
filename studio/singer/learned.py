"""What X-Singer adds to a stretched phrase: its own timing, and curves for pitch, level and colour."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d

from studio.backbone import trained
from studio.device import freeze
from studio.envelope import Envelope, cosines
from studio.grid import PITCH_RATE
from studio.loading import once, shared_engine
from studio.nets.flow import integrate
from studio.nets.singer import CURVES, SINGERS, XSinger
from studio.pitch import frame_times
from studio.singer.inputs import CURVE_UNITS, frame_inputs, phonemes_of, score_inputs
from studio.singer.line import Line
from studio.singer.phrases import Phrase
from studio.singer.stretching import Vowel, Warp, consonant_seconds, warp
from studio.take import Attention

SINGER = SINGERS.index("pjs")
STEPS = 8
VOICELESS = set("ptkfsʃʧθɕʨʦɸçxʂʔꭧʰʲ")
CONSONANT_RATIOS = (0.9, 2.2)
LOWEST = np.array([-4, -1.2, -0.5, -0.5, -0.5])  # of each curve
HIGHEST = np.array([2.5, 0.5, 0.5, 0.5, 0.5])


@dataclass(frozen=True)
class Nuance:
    timing: Warp
    pitch: np.ndarray  # (frames,) semitones from the plain melody
    level: np.ndarray  # (frames,) nats
    colour: np.ndarray  # (frames, bands) nats
    attention: Attention

    def coloured(self, envelope: Envelope, amount: float) -> Envelope:
        tinted = Envelope.from_bands(envelope.bands + np.tile(amount * self.colour, 2))
        gain = amount * self.level + np.log(envelope.power / tinted.power) / 2
        return Envelope.from_bands((tinted.bands + gain[:, None]).astype(np.float32))


@once
def _net() -> XSinger:
    return freeze(trained(XSinger(), "singer"), shared_engine().device, torch.float32)


def _batched(arrays: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {
        name: torch.as_tensor(array[None], device=shared_engine().device) for name, array in arrays.items()
    }


def _with_tails(phrase: Phrase, line: Line) -> list[Vowel]:
    """A spoken vowel rings on into a voiceless consonant. That is the vowel's time, as a singer counts it."""
    vowels, voiced = list(line.vowels), line.envelope.voiced
    for index, consonants in enumerate(phrase.consonants[1:]):
        gap = voiced[int(vowels[index].end) : int(vowels[index + 1].start)]
        if consonants and set(consonants) <= VOICELESS and not gap.all():
            vowels[index] = replace(vowels[index], end=vowels[index].end + max(int(gap.argmin()) - 1, 0))
    return vowels


@torch.inference_mode()
def nuance(phrase: Phrase, line: Line, random: np.random.Generator) -> Nuance:
    net, engine = _net(), shared_engine()
    plain = consonant_seconds(phrase, line.vowels, line.span)
    score = _batched(score_inputs(phrase, plain[:-1], engine.ids) | {"singer": np.array([SINGER])})
    phonemes, syllables = net.read(score)
    mean, spread = (values[0].cpu().numpy() for values in net.consonants(score, syllables))
    ratios = np.exp(mean + spread * random.normal(size=len(mean)).clip(-1.5, 1.5)).clip(*CONSONANT_RATIOS)
    seconds = plain * [*np.where(phrase.has_consonants, ratios, 1), 1]
    timing = warp(phrase, _with_tails(phrase, line), line.span, seconds)

    score |= _batched(frame_inputs(phrase, timing))
    prior, weights = net.align(score, phonemes, syllables)
    noise = engine.tensor(random.normal(size=(prior.shape[1], CURVES)))
    curves = integrate(partial(net.velocity, score, prior), noise, STEPS)[0].cpu().numpy() * CURVE_UNITS
    curves = gaussian_filter1d(curves.clip(LOWEST, HIGHEST), 0.7, axis=0)
    times, known = frame_times(phrase.frames), frame_times(len(curves), PITCH_RATE)
    pitch, level, *colour = (np.interp(times, known, curve) for curve in curves.T)
    labels = tuple(symbol for symbol, _, _ in phonemes_of(phrase))
    attention = Attention(0, phrase.seconds, labels, weights[0, ::2].T.cpu().numpy())
    return Nuance(timing, pitch, level, np.einsum("ct,cb->tb", colour, cosines(CURVES - 1)[1:]), attention)
