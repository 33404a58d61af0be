"""The sung pitch: the notes, with the glides, scoops and vibrato that a singer adds."""

from collections.abc import Sequence

import numpy as np

from studio.grid import ENVELOPE_RATE
from studio.pitch import frame_times
from studio.score.model import Note

GLIDE = 0.09  # seconds from one note to the next, mostly ahead of the beat
OVERSHOOT = 0.06  # of the step, up to half a semitone
SCOOP = 0.7  # semitones under the first note of a phrase
VIBRATO_HERTZ, VIBRATO_DEPTH, VIBRATO_WAIT = 5.5, 0.35, 0.22  # and semitones either way, and seconds
DRIFT = 0.04  # semitones


def hertz(pitch: np.ndarray | float) -> np.ndarray:
    return 440 * np.exp2((np.asarray(pitch) - 69) / 12)


def eased(progress: np.ndarray) -> np.ndarray:
    """From 0 to 1 with no corner at either end."""
    return (1 - np.cos(np.pi * progress.clip(0, 1))) / 2


def wander(frames: int, hertz: float, random: np.random.Generator) -> np.ndarray:
    """A slow random curve, within about 1 either way."""
    place = np.arange(frames) * hertz / ENVELOPE_RATE
    knots, index = random.uniform(-1, 1, int(place[-1]) + 2), place.astype(int)
    return knots[index] + np.diff(knots)[index] * eased(place - index)


def sung_f0(
    notes: Sequence[Note], frames: int, vibrato: float, expression: float, random: np.random.Generator
) -> np.ndarray:
    times = frame_times(frames)
    pitch = notes[0].pitch + expression * DRIFT * wander(frames, 3, random)
    turns = np.cumsum(VIBRATO_HERTZ * (1 + 0.07 * wander(frames, 1.5, random))) / ENVELOPE_RATE
    swing = vibrato * VIBRATO_DEPTH * (1 + 0.2 * wander(frames, 1, random)) * np.sin(2 * np.pi * turns)
    for before, note in zip([None, *notes], notes, strict=False):
        since, settling = times - note.start, min(0.14, note.duration / 3)
        if before:
            step, glide = note.pitch - before.pitch, min(GLIDE, before.duration / 3, note.duration / 2)
            pitch += step * eased(since / glide + 0.75)
            past = np.sin(np.pi * (since / settling).clip(0, 1)) ** 2
            pitch += expression * np.clip(OVERSHOOT * step, -0.5, 0.5) * past
        else:
            pitch -= expression * SCOOP * random.uniform(0.4, 1.2) * (1 - eased(since / settling))
        pitch += swing * eased((since - VIBRATO_WAIT) / 0.35) * eased((note.end - times) / 0.08)
    for note in notes:
        if note.bend:
            drawn = note.pitch + np.interp(
                times, np.linspace(note.start, note.end, len(note.bend)), note.bend
            )
            pitch += (drawn - pitch) * eased(np.minimum(times - note.start, note.end - times) / 0.03 + 0.5)
    return hertz(pitch).astype(np.float32)
