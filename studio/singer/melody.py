"""The sung pitch: the notes, with the glides, scoops and vibrato that a singer adds."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from studio.grid import ENVELOPE_RATE
from studio.pitch import frame_times
from studio.score.model import Note

GLIDE = 0.09  # seconds from one note to the next, mostly ahead of the beat
OVERSHOOT = 0.06  # of the step, up to half a semitone
SCOOP = 0.7  # semitones under the first note of a phrase
VIBRATO_HERTZ, VIBRATO_DEPTH, VIBRATO_WAIT = 5.5, 0.35, 0.22  # and semitones either way, and seconds
LONGEST_LEARNED = 0.8  # seconds: few notes that X-Singer learned from go on longer, so vibrato is added there
WIDEST_NUANCE = 1.4  # semitones
STEADYING = 0.85  # the share of a singer's slow wandering that is taken out of the middle of a note
SHORTEST_VIBRATO = 0.44  # seconds of note
DRIFT = 0.04  # semitones


def hertz(pitch: np.ndarray | float) -> np.ndarray:
    return 440 * np.exp2((np.asarray(pitch) - 69) / 12)


def eased(progress: np.ndarray) -> np.ndarray:
    """From 0 to 1 with no corner at either end."""
    return (1 - np.cos(np.pi * progress.clip(0, 1))) / 2


def _smoothed(curve: np.ndarray, frames: float) -> np.ndarray:
    reach = round(4 * frames)
    bell = np.exp(-np.square(np.arange(-reach, reach + 1) / frames) / 2)
    return np.convolve(np.pad(curve, reach, "symmetric"), bell / bell.sum(), "valid")


def wander(frames: int, hertz: float, random: np.random.Generator) -> np.ndarray:
    """A slow random curve, within about 1 either way."""
    place = np.arange(frames) * hertz / ENVELOPE_RATE
    knots, index = random.uniform(-1, 1, int(place[-1]) + 2), place.astype(int)
    return knots[index] + np.diff(knots)[index] * eased(place - index)


def glided(notes: Sequence[Note], times: np.ndarray) -> np.ndarray:
    """The plain melody, in MIDI pitch."""
    pitch = np.full(len(times), float(notes[0].pitch))
    for before, note in pairwise(notes):
        glide = min(GLIDE, before.duration / 3, note.duration / 2)
        pitch += (note.pitch - before.pitch) * eased((times - note.start) / glide + 0.75)
    return pitch


def _settled(notes: Sequence[Note], times: np.ndarray, wait: float, rise: float) -> np.ndarray:
    """1 in the part of each note where vibrato belongs."""
    return np.sum([eased((times - n.start - wait) / rise) * eased((n.end - times) / 0.08) for n in notes], 0)


def _swing(frames: int, random: np.random.Generator) -> np.ndarray:
    turns = np.cumsum(VIBRATO_HERTZ * (1 + 0.07 * wander(frames, 1.5, random))) / ENVELOPE_RATE
    return VIBRATO_DEPTH * (1 + 0.2 * wander(frames, 1, random)) * np.sin(2 * np.pi * turns)


def ruled_pitch(
    notes: Sequence[Note], frames: int, vibrato: float, expression: float, random: np.random.Generator
) -> np.ndarray:
    times = frame_times(frames)
    ornament = DRIFT * wander(frames, 3, random)
    for before, note in zip([None, *notes], notes, strict=False):
        progress = (times - note.start) / min(0.14, note.duration / 3)
        if before:
            past = np.clip(OVERSHOOT * (note.pitch - before.pitch), -0.5, 0.5)
            ornament += past * np.sin(np.pi * progress.clip(0, 1)) ** 2
        else:
            ornament -= SCOOP * random.uniform(0.4, 1.2) * (1 - eased(progress))
    swing = _swing(frames, random) * _settled(notes, times, VIBRATO_WAIT, 0.35)
    return glided(notes, times) + expression * ornament + vibrato * swing


def learned_pitch(
    notes: Sequence[Note],
    nuance: np.ndarray,
    heard: np.ndarray,
    vibrato: float,
    expression: float,
    random: np.random.Generator,
) -> np.ndarray:
    """The melody with a singer's own departures from it, in which `vibrato` scales the quick ones."""
    times, nuance = frame_times(len(nuance)), WIDEST_NUANCE * np.tanh(nuance / WIDEST_NUANCE)
    long_notes = [note for note in notes if note.duration > SHORTEST_VIBRATO]
    quick = (nuance - _smoothed(nuance, 0.06 * ENVELOPE_RATE)) * _settled(long_notes, times, 0.1, 0.15)
    swing = quick + _settled(notes, times, LONGEST_LEARNED, 0.5) * (_swing(len(times), random) - 0.7 * quick)
    inside = [
        np.minimum(times - n.start - min(0.15 * n.duration, 0.05), n.end - 0.2 * n.duration - times)
        for n in notes
    ]
    ornament = (nuance - quick) * (1 - STEADYING * eased(np.max(inside, axis=0) / 0.06 + 0.5))
    return in_tune(glided(notes, times) + expression * ornament + vibrato * swing, notes, heard)


def in_tune(pitch: np.ndarray, notes: Sequence[Note], heard: np.ndarray) -> np.ndarray:
    """Moved smoothly so that what is heard of each note, and of its middle, centres on its written pitch."""
    times = frame_times(len(pitch))

    def error(note: Note, margin: float) -> float:
        at = heard & (np.abs(times - note.start - note.duration / 2) < (0.5 - margin) * note.duration)
        return float(np.median(pitch[at])) - note.pitch if at.any() else 0

    knots = [note.start + share * note.duration for note in notes for share in (0.15, 0.7)]
    for _ in range(3):
        errors = [(error(note, 0) + error(note, 0.2)) / 2 for note in notes]
        pitch = pitch - _smoothed(np.interp(times, knots, np.repeat(errors, 2)), 2)
    return pitch


def redrawn(pitch: np.ndarray, notes: Sequence[Note]) -> np.ndarray:
    """Where the user drew a note's pitch, theirs wins."""
    times = frame_times(len(pitch))
    for note in notes:
        if note.bend:
            drawn = note.pitch + np.interp(
                times, np.linspace(note.start, note.end, len(note.bend)), note.bend
            )
            share = eased(np.minimum(times - note.start, note.end - times) / 0.03 + 0.5)
            pitch = pitch + share * (drawn - pitch)
    return pitch
