"""A recording to sing over."""

import numpy as np

from studio.audio.input import Recording, read_audio
from studio.audio.loudness import loudness
from studio.errors import InputError, check_range
from studio.grid import SAMPLE_RATE
from studio.mixing import Track

LONGEST = 20 * 60  # seconds
LEVELS = (-30, 12)  # decibels from the singing
LEVEL = -3.0


def read_backing(backing: Recording) -> np.ndarray:
    return read_audio(backing, LONGEST)


def backing_track(backing: Recording, lufs: float, level: float, offset: float) -> Track:
    """From `offset` seconds in, and `level` decibels louder than singing at `lufs`, however loud it was."""
    check_range("backing level, in decibels,", level, *LEVELS)
    check_range("backing offset, in seconds,", offset, -LONGEST, LONGEST)
    audio, skipped = read_backing(backing), round(offset * SAMPLE_RATE)
    if skipped >= len(audio):
        seconds = len(audio) / SAMPLE_RATE
        raise InputError(f"The backing track lasts {seconds:.1f} s, so bar 1 cannot be {offset:g} s into it.")
    if (measured := loudness(audio, SAMPLE_RATE)) == -np.inf:
        raise InputError("The backing track is silent.")
    wait = np.zeros(max(-skipped, 0), np.float32)
    return Track([wait, audio[max(skipped, 0) :]], 10 ** ((lufs + level - measured) / 20))
