"""How far a recording's pitch moves when it changes voice."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from studio.converter.stretch import Listened
from studio.grid import PITCH_RATE
from studio.plan import spoken_tokens
from studio.ranges import SUNG_OVER_SPOKEN, pitch_range, spoken_range
from studio.voice import Voice

NOTE, STEADY = 14, 0.6  # frames, and semitones that they stay within
HELD = 6  # content frames of a token
NOTE_SHARE, HELD_SHARE, MELODY = 0.4, 0.2, 1.2  # the least that a song has; the last in semitones' deviation
OUT_OF_RANGE = 0.8  # octaves from where a voice sings well


def _tune(heard: Sequence[Listened]) -> np.ndarray:
    return np.concatenate([np.zeros(1), *(source.tune for source in heard)])


def _notes(f0: np.ndarray) -> np.ndarray:
    """The pitch, in semitones, of each frame that lies in a steady note."""
    pitch = median_filter(12 * np.log2(f0 + 1), 9)
    steady = (maximum_filter1d(pitch, NOTE) - minimum_filter1d(pitch, NOTE) < STEADY) & minimum_filter1d(
        f0 > 0, NOTE
    )
    return pitch[maximum_filter1d(steady, NOTE) & (pitch > 0)]


def is_sung(heard: Sequence[Listened]) -> bool:
    """A monotone speaker has steady notes too, but not on several pitches, nor on long vowels."""
    f0 = _tune(heard)
    notes = _notes(f0)
    if len(notes) < max(NOTE_SHARE * (f0 > 0).sum(), 1.5 * PITCH_RATE):
        return False
    lengths = np.concatenate([source.plan.durations[spoken_tokens(source.plan.symbols)] for source in heard])
    return bool(lengths[lengths >= HELD].sum() >= HELD_SHARE * lengths.sum() and notes.std() > MELODY)


def suiting(heard: Sequence[Listened], voice: Voice) -> float:
    """In semitones. Speech goes to the voice's own pitch. A song keeps its key, and its octave if it can."""
    f0 = _tune(heard)
    octaves = float(np.log2(spoken_range(voice)[0] / pitch_range(f0[f0 > 0])[0]))
    if is_sung(heard):
        octaves += np.log2(SUNG_OVER_SPOKEN)
        return 12.0 * round(octaves) * bool(abs(octaves) > OUT_OF_RANGE)
    might_be_sung = len(_notes(f0)) > NOTE_SHARE * (f0 > 0).sum()
    return round(12 * octaves) if might_be_sung else 12 * octaves
