"""Where a recording has sound, and where it pauses."""

from collections.abc import Iterator

import numpy as np

from studio.grid import CONTENT_HOP, CONTENT_RATE

LEVEL = 0.06  # RMS of sound as the networks expect it, which is about the backbone's own
UNDER_LOUD, OVER_QUIET = 32, 8  # decibels from the loud and the quiet frames at which sound begins
SURELY_SOUND = 18  # decibels under the loud frames: a clip with no pause has no quiet ones
QUIETEST = -100
MARGIN = 0.3  # seconds of room that belong to a sound


def decibels(audio: np.ndarray) -> np.ndarray:
    """Of each content frame, with any steady offset left out."""
    frames = np.pad(audio, (0, -len(audio) % CONTENT_HOP), "edge").reshape(-1, CONTENT_HOP)
    return 10 * np.log10(frames.var(axis=1) + 10 ** (QUIETEST / 10))


def _around(values: np.ndarray, reach: int) -> np.ndarray:
    """The sum of each value and those within reach of it."""
    return np.convolve(values, np.ones(2 * reach + 1))[reach : reach + len(values)]


def sounding(levels: np.ndarray) -> np.ndarray:
    """The frames that stand above the room, clicks aside."""
    heard = levels[levels > QUIETEST + 1]
    if not len(heard):
        return np.zeros(len(levels), bool)
    quiet, loud = np.percentile(heard, [3, 97])
    above = levels > np.clip(quiet + OVER_QUIET, loud - UNDER_LOUD, loud - SURELY_SOUND)
    return _around(_around(above, 1) == 3, 1) > 0


def _near(active: np.ndarray, seconds: float) -> np.ndarray:
    return _around(active, round(seconds * CONTENT_RATE)) > 0


def trimmed(audio: np.ndarray) -> np.ndarray:
    """With little room left on either side of any sound."""
    return audio[_near(sounding(decibels(audio)), MARGIN).repeat(CONTENT_HOP)[: len(audio)]]


def levelled(audio: np.ndarray) -> np.ndarray:
    levels = decibels(audio)
    active = sounding(levels)
    rms = np.sqrt(np.mean(10 ** (levels[active] / 10))) if active.any() else LEVEL
    return ((audio - audio.mean()) * (LEVEL / rms)).astype(np.float32)


def stretches(levels: np.ndarray, longest: float = 6.0) -> Iterator[tuple[int, int]]:
    """Content frames from start to end, covering all of the sound: cut at long pauses, or where quietest."""
    near, most = _near(sounding(levels), MARGIN), round(longest * CONTENT_RATE)
    quiet = _around(levels, 2)
    for start, end in np.flatnonzero(np.diff(near, prepend=False, append=False)).reshape(-1, 2).tolist():
        while end - start > most:
            first, last = start + most // 2, min(start + most, end - most // 3)
            cut = first + int(quiet[first:last].argmin())
            yield start, cut
            start = cut
        yield start, end
