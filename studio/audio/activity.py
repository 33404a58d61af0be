"""Where a recording has sound, and where it pauses."""

import numpy as np
from scipy.ndimage import binary_opening

from studio.grid import CONTENT_HOP, CONTENT_RATE

LEVEL = 0.06  # RMS of sound as the networks expect it, which is about the backbone's own
UNDER_LOUD, OVER_QUIET = 32, 8  # decibels from the loud and the quiet frames at which sound begins
SURELY_SOUND = 18  # decibels under the loud frames: a clip with no pause has no quiet ones
QUIETEST = -100


def decibels(audio: np.ndarray) -> np.ndarray:
    """Of each content frame, with any steady offset left out."""
    frames = np.pad(audio, (0, -len(audio) % CONTENT_HOP), "edge").reshape(-1, CONTENT_HOP)
    return 10 * np.log10(frames.var(axis=1) + 10 ** (QUIETEST / 10))


def sounding(levels: np.ndarray) -> np.ndarray:
    """The frames that stand above the room, clicks aside."""
    heard = levels[levels > QUIETEST + 1]
    if not len(heard):
        return np.zeros(len(levels), bool)
    quiet, loud = np.percentile(heard, [3, 97])
    return binary_opening(
        levels > np.clip(quiet + OVER_QUIET, loud - UNDER_LOUD, loud - SURELY_SOUND), [1] * 3
    )


def trimmed(audio: np.ndarray, margin: float = 0.3) -> np.ndarray:
    """With no more than `margin` seconds of room on either side of any sound."""
    active, reach = sounding(decibels(audio)), round(margin * CONTENT_RATE)
    near = np.convolve(active, np.ones(2 * reach + 1))[reach : reach + len(active)] > 0
    return audio[near.repeat(CONTENT_HOP)[: len(audio)]]


def levelled(audio: np.ndarray) -> np.ndarray:
    levels = decibels(audio)
    active = sounding(levels)
    rms = np.sqrt(np.mean(10 ** (levels[active] / 10))) if active.any() else LEVEL
    return ((audio - audio.mean()) * (LEVEL / rms)).astype(np.float32)
