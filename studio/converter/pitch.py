"""How far a recording's pitch moves when it changes voice."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from studio.grid import PITCH_RATE
from studio.ranges import SUNG_OVER_SPOKEN, pitch_range, spoken_range
from studio.voice import Voice

NOTE, STEADY = round(0.2 * PITCH_RATE), 0.7  # frames, and semitones that they stay within
SUNG = 0.33  # of voiced frames lie in such notes
OUT_OF_RANGE = 0.8  # octaves from where a voice sings well


def steady_share(f0: np.ndarray) -> float:
    """`f0` is zero where there is no voice."""
    pitch = median_filter(12 * np.log2(f0 + 1), NOTE // 2 + 1)
    steady = (maximum_filter1d(pitch, NOTE) - minimum_filter1d(pitch, NOTE) < STEADY) & (f0 > 0)
    return float(maximum_filter1d(steady, NOTE).sum() / max((f0 > 0).sum(), 1))


def is_sung(curves: Sequence[np.ndarray]) -> bool:
    return steady_share(np.concatenate(curves)) > SUNG


def suiting(curves: Sequence[np.ndarray], voice: Voice) -> float:
    """In semitones. Speech goes to the voice's own pitch. A song keeps its key, and its octave if it can."""
    f0 = np.concatenate(curves)
    octaves = float(np.log2(spoken_range(voice)[0] / pitch_range(f0[f0 > 0])[0]))
    if not is_sung(curves):
        return 12 * octaves
    octaves += np.log2(SUNG_OVER_SPOKEN)
    return 12.0 * round(octaves) * bool(abs(octaves) > OUT_OF_RANGE)
