"""A recording to the same words and timing in another voice: all at once, or stretch by stretch."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np

from studio.audio.activity import decibels, sounding, stretches
from studio.audio.input import Recording, read_audio
from studio.errors import InputError, check_range
from studio.grid import CONTENT_HOP, ENVELOPE_HOP
from studio.library import VoiceLike, find_voice
from studio.settings import Settings
from studio.take import Take, silence

LONGEST = 3600  # seconds
PITCHES = ("voice", "keep")
WIDEST_SHIFT, MOST_STEPS = 24, 32
STRETCH = 9  # seconds at most, converted at once
CONTEXT = 12  # content frames on either side of it that are converted too, and dropped
SAMPLED = 6  # stretches that tell the recording's pitch, and whether it is sung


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
    from studio.converter.joining import Joiner  # these import PyTorch
    from studio.converter.pitch import is_sung, suiting
    from studio.converter.stretch import Revoiced, listened, revoiced
    from studio.crew import side_by_side

    levels = decibels(audio)
    active, spans = sounding(levels), list(stretches(levels, STRETCH))
    wide = [slice(max(start - CONTEXT, 0), end + CONTEXT) for start, end in spans]
    clips = [audio[frames.start * CONTENT_HOP : frames.stop * CONTENT_HOP] for frames in wide]
    step = len(spans) // SAMPLED + 1
    heard = dict(zip(range(0, len(spans), step), side_by_side(listened, clips[::step]), strict=True))
    sung = is_sung(sample := list(heard.values()))
    semitones = (
        suiting(sample, settings.voice) if pitch == "voice" else float(0 if pitch == "keep" else pitch)
    )
    peaks = [np.percentile(levels[start:end], 90) for start, end in spans]
    usual, joiner, done = np.median(peaks or 0), Joiner(settings), 0

    def converted(index: int) -> Revoiced:
        source = heard.pop(index, None) or listened(clips[index])
        return revoiced(source, active[wide[index]], settings.voice, semitones, sung, steps)

    for index, made in enumerate(side_by_side(converted, range(len(spans)))):
        (start, end), frames, clip = spans[index], wide[index], clips[index]
        yield from silence((start * CONTENT_HOP - done) // ENVELOPE_HOP, settings)
        first, last = (min((frame - frames.start) * CONTENT_HOP, len(clip)) for frame in (start, end))
        yield joiner.take(made, first, last, peaks[index] - usual)
        done = start * CONTENT_HOP + last - first
    yield from silence(-((done - len(audio)) // ENVELOPE_HOP), settings)
