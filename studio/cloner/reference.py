"""The recordings that a voice is cloned from: read, checked, and cut into pieces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from studio.audio.activity import QUIETEST, decibels, levelled, sounding, stretches, trimmed
from studio.audio.input import Recording, label_of, read_audio
from studio.errors import InputError
from studio.grid import CONTENT_HOP, CONTENT_RATE, SAMPLE_RATE

Recordings = Recording | Sequence[Recording]

MOST_CLIPS = 50
LONGEST_READ = 180  # seconds from the start of each clip
LONGEST_KEPT = 60  # seconds of all of them, long pauses aside
LEAST_SPEECH, AMPLE_SPEECH = 1.2, 8  # seconds
NOISY = 29  # decibels between speech and the room


@dataclass(frozen=True)
class Clip:
    label: str  # for messages
    audio: np.ndarray

    @property
    def seconds(self) -> float:
        """Of sound."""
        return float(sounding(decibels(self.audio)).sum() / CONTENT_RATE)


def clips_of(recordings: Recordings, least: float = LEAST_SPEECH) -> list[Clip]:
    is_pair = isinstance(recordings, tuple) and any(isinstance(part, np.ndarray) for part in recordings)
    listed: Sequence = recordings if isinstance(recordings, list | tuple) and not is_pair else [recordings]
    if not 0 < len(listed) <= MOST_CLIPS:
        raise InputError(f"Cloning takes from 1 to {MOST_CLIPS} recordings, not {len(listed)}.")
    clips = [Clip(label_of(one), read_audio(one, LONGEST_READ, cut=True)) for one in listed]
    for clip in clips:
        if decibels(clip.audio).max() <= QUIETEST + 15:
            raise InputError(f"{clip.label} is silent: check that the right microphone was on.")
    if (seconds := sum(clip.seconds for clip in clips)) < least:
        raise InputError(f"There are only {seconds:.1f} seconds of sound, which is too short: give 3 to 30.")
    return clips


def kept(clips: list[Clip]) -> list[tuple[Clip, np.ndarray]]:
    """Levelled pieces of a few seconds, from each clip in turn, until there is enough."""
    pieces = []
    for number, clip in enumerate(clips):
        audio = levelled(trimmed(clip.audio))
        for turn, (start, end) in enumerate(stretches(decibels(audio))):
            pieces.append((turn, number, audio[start * CONTENT_HOP : end * CONTENT_HOP]))
    pieces.sort(key=lambda piece: piece[:2])
    enough = np.searchsorted(np.cumsum([len(piece[2]) for piece in pieces]), LONGEST_KEPT * SAMPLE_RATE)
    return [(clips[number], audio) for _, number, audio in pieces[: max(int(enough), 1)]]


def _is_noisy(power: np.ndarray) -> bool:
    """Speech may have no pause in which to hear the room, but each band of 500 Hz has quiet moments."""
    bands = power[:, 2:162].reshape(len(power), -1, 10).sum(axis=2)
    room, speech = np.percentile(bands, 5, axis=0).sum(), np.percentile(bands.sum(axis=1), 95)
    return bool(speech < room * 10 ** (NOISY / 10))


def advice(recordings: Recordings) -> list[str]:
    """What would make a better clone. It loads no model, and is empty for good recordings."""
    clips, found = clips_of(recordings), []
    audio = np.concatenate([levelled(clip.audio) for clip in clips])
    power = np.square(
        np.abs(np.fft.rfft(audio[: len(audio) // 480 * 480].reshape(-1, 480) * np.hanning(480)))
    )
    if (seconds := sum(clip.seconds for clip in clips)) < AMPLE_SPEECH:
        found.append(f"There are {seconds:.0f} seconds of speech. Ten to thirty give a closer voice.")
    if _is_noisy(power):
        found.append("The background is loud. Record somewhere quieter, or nearer the microphone.")
    if any((np.abs(clip.audio) > 0.93 * np.abs(clip.audio).max()).mean() > 0.003 for clip in clips):
        found.append("The loudest parts are clipped. Turn the microphone's gain down.")
    if power[:, 90:140].sum() < 1e-5 * power.sum():  # from 4.5 to 7 kHz
        found.append("The treble is missing, as on a telephone, so that part of the voice will be a guess.")
    return found
