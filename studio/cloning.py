"""Recordings to a voice."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from studio.cloner.reference import Recordings, clips_of, kept
from studio.grid import SAMPLE_RATE
from studio.text.reading import language_code
from studio.voice import SHAPE, Voice

LISTENING = 0.2  # the share of the work that comes before the fit


def clone(
    recordings: Recordings,
    name: str | None = None,
    language: str = "en-us",
    *,
    fit: bool = True,
    progress: Callable[[float], object] = lambda done: None,
) -> Voice:
    """One recording of a speaker, or a list. Without `fit` it is the encoders' first guess, and instant.

    `progress` is called with the share done, and may raise to stop the work.
    """
    language, pieces = language_code(language), kept(clips_of(recordings))
    from studio.cloner.voices import listened, voice_of  # which imports PyTorch

    audio = np.concatenate([piece for _, piece in pieces])
    blank = Voice(
        name or (Path(recordings).stem if isinstance(recordings, str | os.PathLike) else "clone"),
        np.zeros(SHAPE, np.float16),
        language,
        f"Cloned from {len(audio) / SAMPLE_RATE:.0f} s",
        reference=np.rint(audio * (32767 / np.abs(audio).max())).astype(np.int16),
    )
    heard = listened(pieces)
    progress(LISTENING)
    return voice_of(heard, blank, fit, lambda done: progress(LISTENING + (1 - LISTENING) * done))
