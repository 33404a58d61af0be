"""Speech made to last a given time, by planning it again at another pace: audio is never stretched."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from studio.errors import InputError
from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE, SAMPLE_RATE
from studio.settings import SLOWEST, Settings
from studio.speaking import ONSET, faded, speak
from studio.take import Take
from studio.text.script import Sentence

LONGEST_FIT = 600.0  # seconds
MOST_HASTE = 4.0  # by which every phoneme is down to one frame
MOST_SYMBOLS = 60  # a second, which no pace reaches
MARGIN = 0.03  # seconds left for the last sound to die away
NEAR = 0.05  # seconds short of the target that count as a fit
TRIES = 6


class TooLongError(InputError):
    """The words cannot be said in the time, at any pace."""


def fitted(sentences: Iterable[Sentence], settings: Settings, seconds: float, slow_down: bool = True) -> Take:
    """A take of exactly this length. What the slowest pace leaves over is silence at its end."""
    too_long = TooLongError(
        f"The text cannot be said in {seconds:g} seconds: shorten it, or allow more time."
    )
    script, symbols = [], 0
    for sentence in sentences:
        script.append(sentence)
        symbols += sum(len(word.phonemes) for word in sentence.words)
        if symbols > MOST_SYMBOLS * seconds:
            raise too_long
    last_pause = script[-1].pause_after or 0
    fixed = sum(word.pause or 0 for sentence in script for word in sentence.words) + ONSET / ENVELOPE_RATE
    room = seconds - max(MARGIN, last_pause)
    if room <= fixed:
        raise too_long

    least = SLOWEST / settings.speed if slow_down else 1.0
    haste, best = 1.0, None
    tried: dict[bool, tuple[float, float]] = {}  # the latest end and haste, by whether it left room
    for attempt in range(TRIES):
        take = Take.join(speak(script, settings, haste))
        end = take.words[-1].end
        if end <= room and (best is None or end > best.words[-1].end):
            best = take
        aim = room - NEAR / 2 * (1 if best else 1 + attempt)
        wanted = float(np.clip(haste * max(end - fixed, 0.01) / max(aim - fixed, 0.01), least, MOST_HASTE))
        if room - NEAR <= end <= room or wanted == haste:
            break
        tried[end <= room], haste = (end, haste), wanted
        if len(tried) == 2:  # between them, or its guesses might leap to and fro
            ends, hastes = np.transpose([tried[True], tried[False]])
            haste = 1 / float(np.interp(room - NEAR / 2, ends, 1 / hastes))
    if best is None:
        raise too_long
    return lasting(best, round(seconds * SAMPLE_RATE))


def lasting(take: Take, samples: int) -> Take:
    """With silence added at the end, or taken from it."""
    frames = round(samples / ENVELOPE_HOP)
    audio, f0 = faded(take.audio[:samples], 0, 0), take.f0[:frames]
    return replace(take, audio=np.pad(audio, (0, samples - len(audio))), f0=np.pad(f0, (0, frames - len(f0))))
