"""A score's other parts on a plain, soft keyboard, to sing against."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from studio.grid import SAMPLE_RATE
from studio.score.model import Note
from studio.singer.melody import hertz

PARTIALS = (1.0, 0.4, 0.15, 0.06)
DECAY, RELEASE, LONGEST = 1.2, 0.08, 5.0  # seconds
LEVEL = 0.3  # of the voice, for one key


def played(notes: Sequence[Note], rms: float) -> Iterator[np.ndarray]:
    """A few seconds at a time, up to the end of the last note. The notes must be in order."""
    starts, step = [note.start for note in notes], int(LONGEST * SAMPLE_RATE)
    samples = round((max(note.end for note in notes) + RELEASE) * SAMPLE_RATE)
    for first in range(0, samples, step):
        now = first / SAMPLE_RATE
        near = notes[bisect_left(starts, now - LONGEST - RELEASE) : bisect_left(starts, now + LONGEST)]
        yield _stretch(near, first, min(step, samples - first), rms)


def _stretch(notes: Sequence[Note], first: int, count: int, rms: float) -> np.ndarray:
    audio = np.zeros(count, np.float32)
    for note in notes:
        length, struck = min(note.duration, LONGEST) + RELEASE, round(note.start * SAMPLE_RATE)
        start, end = max(struck, first), min(struck + int(length * SAMPLE_RATE), first + count)
        if start >= end:
            continue
        since = np.arange(start - struck, end - struck, dtype=np.float32) / SAMPLE_RATE
        pitch, fading = float(hertz(note.pitch)), np.exp(-since / DECAY)
        shape = (
            np.minimum(since / 0.005, (length - since) / RELEASE).clip(0, 1)
            * LEVEL
            * rms
            * 10 ** (note.level / 20)
        )
        for order, gain in enumerate(PARTIALS[: int(SAMPLE_RATE / 2 / pitch)], start=1):
            shape = shape * fading
            audio[start - first : end - first] += gain * shape * np.sin(2 * np.pi * order * pitch * since)
    return audio
