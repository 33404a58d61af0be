"""One stretch of a recording, listened to and then rendered in another voice."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from studio.audio.activity import levelled
from studio.converter.sounds import foreignness, with_own_sounds
from studio.envelope import FLOOR, Envelope
from studio.grid import CONTENT_RATE, ENVELOPE_RATE, PITCH_RATE
from studio.hearing import hear
from studio.listening import plan_of
from studio.loading import shared_engine
from studio.pitch import bridged, frame_times, voiced
from studio.plan import Plan, spoken_tokens
from studio.prompting import STRIDE
from studio.ranges import pitch_range, spoken_range
from studio.singer import tone
from studio.voice import Voice

ENDS, MIDDLE = 3, 3  # content frames of a long token that are rendered: at either end, and between
SPEAKABLE = (0.55, 1.9)  # of a voice's own pitch
PROMPT_STEP = CONTENT_RATE // 4  # frames of the prompt in one row of its attention


@dataclass(frozen=True)
class Listened:
    plan: Plan
    f0: np.ndarray  # unbroken, at 80 frames a second
    envelope: Envelope  # likewise

    @property
    def tune(self) -> np.ndarray:
        return self.f0 * voiced(self.plan.f0)


class Revoiced(NamedTuple):
    envelope: Envelope
    f0: np.ndarray
    attention: np.ndarray | None  # (quarter seconds of the prompt, content frames), for a cloned voice


def listened(audio: np.ndarray) -> Listened:
    sound = hear(levelled(audio))
    return Listened(plan_of(sound), sound["f0"], Envelope.from_bands(sound["bands"]))


def _shortened(plan: Plan) -> tuple[Plan, np.ndarray]:
    """The backbone mutters in a token that lasts, so it gets a short one. Also each frame's place in that."""
    durations = plan.durations.clip(max=2 * ENDS + MIDDLE)

    def knots(lengths: np.ndarray) -> np.ndarray:
        ends, edge = np.cumsum(lengths), np.minimum(ENDS, durations / 3)
        return np.append(0, np.column_stack([ends - lengths + edge, ends - edge, ends])) / CONTENT_RATE

    whole, short = knots(plan.durations), knots(durations)
    source = (np.interp(frame_times(2 * durations.sum(), PITCH_RATE), short, whole) * PITCH_RATE).astype(int)
    content = plan.content[np.cumsum(plan.durations) - 1].repeat(durations, axis=0)
    places = np.interp(frame_times(STRIDE * len(plan.content)), whole, short) * ENVELOPE_RATE - 0.5
    return replace(
        plan, durations=durations, content=content, f0=plan.f0[source], energy=plan.energy[source]
    ), places


def _as_sung(envelope: Envelope, f0: np.ndarray, source: Listened) -> Envelope:
    """With clear vowels, and the singer's own swells."""
    held = gaussian_filter1d((source.tune > 0).repeat(2).astype(float), 4) ** 4
    envelope = tone.singing(envelope, f0, held, 0)
    theirs, ours = (
        gaussian_filter1d(power, 3) + 1e-7 for power in (source.envelope.power.repeat(2), envelope.power)
    )
    gain = np.log(theirs / ours) / 2
    return Envelope.from_bands(envelope.bands + (gain * np.where(gain > 0, held, 1)).clip(-5, 2)[:, None])


def revoiced(
    source: Listened, sounding: np.ndarray, voice: Voice, semitones: float, sung: bool, steps: int
) -> Revoiced:
    """Content frames far from those `sounding` are silent, and so is all of a stretch of mere noise."""
    factor, (short, places) = 2 ** (semitones / 12), _shortened(source.plan)
    lowest, highest = np.multiply(SPEAKABLE, spoken_range(voice)[0])
    planned = np.where(voiced(short.f0), (short.f0 * factor).clip(lowest, highest), short.f0 * factor)
    style, maps = voice.style(len(short.symbols))[None], list[np.ndarray]()
    made, _ = shared_engine().envelope(
        replace(short, f0=planned, style=style, prompts=voice.prompts), steps, maps
    )
    envelope = made.at(places)
    if foreign := foreignness(source.plan):
        ratio = spoken_range(voice)[0] / pitch_range(source.tune[source.tune > 0])[0]
        envelope = with_own_sounds(envelope, source.envelope, ratio, foreign)
    f0 = factor * bridged(
        frame_times(len(source.f0), PITCH_RATE), gaussian_filter1d(source.f0, 0.6), len(places)
    )
    if sung:
        envelope = _as_sung(envelope, f0, source)
    sounding = sounding & ((source.tune > 0).sum() >= 4 or spoken_tokens(source.plan.symbols).sum() >= 6)
    near = maximum_filter1d(np.pad(sounding, (0, len(source.plan.content) - len(sounding))), 9)
    gate = np.log(gaussian_filter1d(near.repeat(STRIDE).astype(float), 5) + 1e-9)
    envelope = Envelope.from_bands(np.maximum(envelope.bands + gate[:, None], FLOOR).astype(np.float32))
    if not maps:
        return Revoiced(envelope, f0, None)
    attention = maps[0][(places[::STRIDE] / STRIDE).astype(int)]
    return Revoiced(
        envelope, f0, np.add.reduceat(attention, range(0, attention.shape[1], PROMPT_STEP), axis=1).T
    )
