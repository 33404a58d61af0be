"""A recording to the same words and timing in another voice: all at once, or stretch by stretch."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np

from studio.audio.activity import decibels, sounding, stretches
from studio.audio.input import Recording, read_audio
from studio.audio.loudness import limit, loudness, preset
from studio.errors import InputError, check_range
from studio.grid import CONTENT_HOP, CONTENT_RATE, ENVELOPE_HOP, SAMPLE_RATE
from studio.library import VoiceLike, find_voice
from studio.loading import shared_engine
from studio.pitch import turns_of
from studio.settings import Settings
from studio.take import Attention, Take, silence

LONGEST = 3600  # seconds
PITCHES = ("voice", "keep")
WIDEST_SHIFT, MOST_STEPS = 24, 32
STRETCH = 9  # seconds at most, converted at once
CONTEXT = 12  # content frames on either side of it that are converted too, and dropped
SAMPLED = 6  # stretches that tell the recording's pitch, and whether it is sung
BLEND = 2 * ENVELOPE_HOP  # samples over which a stretch takes over from the last


def convert(recording: Recording, voice: VoiceLike, **options: Any) -> Take:
    """Speech or singing, in another voice. For `options`, see `stream_conversion`."""
    return Take.join(stream_conversion(recording, voice, **options))


def stream_conversion(
    recording: Recording,
    voice: VoiceLike,
    *,
    pitch: str | float = "voice",
    steps: int = 1,
    seed: int = 0,
    loudness: str = "standard",
) -> Iterator[Take]:
    """`pitch` is "voice" for the new voice's range, "keep", or semitones from the recording's own."""
    if isinstance(pitch, str) and pitch not in PITCHES:
        raise InputError(f"The pitch must be 'voice', 'keep' or a number of semitones, not {pitch!r}.")
    if not isinstance(pitch, str):
        check_range("pitch, in semitones,", pitch, -WIDEST_SHIFT, WIDEST_SHIFT)
    if not isinstance(steps, Integral) or not 0 <= steps <= MOST_STEPS:
        raise InputError(f"The steps must be a whole number from 0 to {MOST_STEPS}, not {steps!r}.")
    audio = read_audio(recording, LONGEST)
    return _pieces(audio, Settings(find_voice(voice), seed=seed, loudness=loudness), pitch, steps)


def _pieces(audio: np.ndarray, settings: Settings, pitch: str | float, steps: int) -> Iterator[Take]:
    """Each stretch keeps its loudness against the others, and takes up the last one's pulses in step."""
    from studio.converter.pitch import is_sung, suiting
    from studio.converter.stretch import PROMPT_STEP, listened, revoiced  # which imports PyTorch

    levels = decibels(audio)
    active, spans = sounding(levels), list(stretches(levels, STRETCH))
    wide = [slice(max(start - CONTEXT, 0), end + CONTEXT) for start, end in spans]
    clips = [audio[frames.start * CONTENT_HOP : frames.stop * CONTENT_HOP] for frames in wide]
    heard = {index: listened(clips[index]) for index in range(0, len(spans), len(spans) // SAMPLED + 1)}
    sample, target = list(heard.values()), preset(settings.loudness)
    sung = is_sung(sample)
    semitones = (
        suiting(sample, settings.voice) if pitch == "voice" else 0.0 if pitch == "keep" else float(pitch)
    )
    usual = np.median([loudness(clip, SAMPLE_RATE) for clip in clips] or 0)

    done, turn, tail = 0, 0.0, np.zeros(BLEND, np.float32)
    for index, ((start, end), frames, clip) in enumerate(zip(spans, wide, clips, strict=True)):
        yield from silence((start * CONTENT_HOP - done) // ENVELOPE_HOP, settings)
        source = heard.pop(index, None) or listened(clip)
        envelope, f0, attention = revoiced(source, active[frames], settings.voice, semitones, sung, steps)
        first, last = (min((frame - frames.start) * CONTENT_HOP, len(clip)) for frame in (start, end))
        turns = turns_of(f0)
        made = shared_engine().synthesise(envelope, f0, settings.seed + index, turn - turns[first])
        made = limit(
            made * _gain(made, loudness(clip, SAMPLE_RATE) - usual + target.lufs), SAMPLE_RATE, target.peak_db
        )
        made, turn = np.pad(made, (0, BLEND)), (turn + turns[min(last, len(turns) - 1)] - turns[first]) % 1
        made[first : first + BLEND] += (tail - made[first : first + BLEND]) * np.linspace(
            1, 0, BLEND, dtype="f4"
        )
        done, tail = start * CONTENT_HOP + last - first, made[last : last + BLEND]
        maps: tuple[Attention, ...] = ()
        if attention is not None:
            labels = tuple(f"{row * PROMPT_STEP / CONTENT_RATE:g} s" for row in range(len(attention)))
            weights = attention[:, start - frames.start : end - frames.start : 2].astype(np.float16)
            maps = (Attention(0, (last - first) / SAMPLE_RATE, labels, weights),)
        tune = (f0 * envelope.voiced)[first // ENVELOPE_HOP : round(last / ENVELOPE_HOP)]
        yield Take(made[first:last], [], tune, settings, attention=maps)
    yield from silence(-((done - len(audio)) // ENVELOPE_HOP), settings)


def _gain(audio: np.ndarray, lufs: float) -> np.float32:
    return np.float32(10 ** (np.nan_to_num(lufs - loudness(audio, SAMPLE_RATE), posinf=0).clip(-60, 30) / 20))
