"""A spoken line's Envelope, stretched so that its vowels fill their notes."""

from dataclasses import dataclass

import numpy as np

from studio.envelope import Envelope, band_centres
from studio.grid import ENVELOPE_RATE
from studio.pitch import frame_times
from studio.singer.melody import wander
from studio.singer.phrases import RING, Phrase

FORMANTS = (band_centres() > 350) & (band_centres() < 3500)
ONSET_DROP, OFFSET_DROP = 0.8, 1.1  # nats under a vowel's peak at which it starts and ends
CLEAN = 2.0  # nats of voice over noise
CONSONANT_PACE = 0.85  # of their length in the slow spoken line
MOST_CONSONANT = 0.42  # of the time from one beat to the next
LONGEST_CONSONANTS = 0.25  # seconds
LEAST_LEAD = 0.04  # seconds for the consonants of a song that starts on its first beat


@dataclass(frozen=True)
class Vowel:
    """Frames of the spoken line."""

    start: float
    centre: float
    end: float


@dataclass(frozen=True)
class Warp:
    """Which spoken frame is heard when: straight lines between these points."""

    times: np.ndarray
    frames: np.ndarray
    holds: np.ndarray  # (syllables, 2) seconds between which each vowel is held


def find_vowels(envelope: Envelope, windows: np.ndarray) -> list[Vowel]:
    """By their energy, near the (syllables, 2) frames in which the plan expects them."""
    level, noise = (_level(spectra) for spectra in (envelope.harmonic, envelope.noise))
    merit = level - np.maximum(noise - level + CLEAN, 0)  # the puff after a p is loud, but cannot be held
    vowels, taken = [], 0
    for first, last in np.rint(windows).astype(int):
        first = min(max(first, taken + 1), len(level) - 2)
        near = np.arange(first, min(max(last, first + 4), len(level) - 1))
        centre = int(
            near[(merit[near] - 0.025 * (near - first)).argmax()]
        )  # a diphthong holds its first sound
        start = end = centre
        while start > max(first - 3, taken + 1) and level[start - 1] > level[centre] - ONSET_DROP:
            start -= 1
        while end < last - 2 and end < near[-1] and level[end + 1] > level[centre] - OFFSET_DROP:
            end += 1
        vowels.append(Vowel(start - 0.5, centre, end + 0.4))
        taken = end
    return vowels


def _level(spectra: np.ndarray) -> np.ndarray:
    return np.log(np.convolve(np.exp(2 * spectra[:, FORMANTS]).mean(axis=1), [0.25, 0.5, 0.25], "same")) / 2


def warp(phrase: Phrase, vowels: list[Vowel], span: tuple[int, int]) -> Warp:
    """Consonants go ahead of the beat, and a vowel's glide and last consonants go at the end of its note."""
    pace = CONSONANT_PACE / ENVELOPE_RATE
    beats = [syllable.notes[0].start for syllable in phrase.syllables]
    finish = min(phrase.seconds, phrase.syllables[-1].notes[-1].end + RING)
    first = min(span[0] - 2, vowels[0].start - 1)
    lead = min((vowels[0].start - first) * pace, LONGEST_CONSONANTS)
    beats[0] = max(beats[0], min(lead, LEAST_LEAD, ([*beats, finish][1] - beats[0]) / 3))
    points, holds = [(max(beats[0] - lead, 0), first)], []
    next_starts = [*(vowel.start for vowel in vowels[1:]), max(span[1] + 2, vowels[-1].end + 1)]
    ends = zip(phrase.syllables, [*beats[1:], finish], next_starts, strict=True)
    for vowel, beat, (syllable, next_beat, next_start) in zip(vowels, beats, ends, strict=True):
        room = max(next_beat - max(beat, syllable.notes[-1].start), 1e-3)  # in a melisma, of its last note
        consonants = min((next_start - vowel.end) * pace, MOST_CONSONANT * room, LONGEST_CONSONANTS)
        attack, release = (vowel.centre - vowel.start) * pace, (vowel.end - vowel.centre) * pace
        squeeze = min(1, 0.7 * (room - consonants) / (attack + release))
        end = max(next_beat, beat + 1e-3) - consonants
        holds.append((beat + squeeze * attack, end - squeeze * release))
        points += [(beat, vowel.start), *((time, vowel.centre) for time in holds[-1]), (end, vowel.end)]
    times, frames = np.transpose([*points, (max(finish, points[-1][0]), next_starts[-1])])
    return Warp(times, frames, np.array(holds))


def holding(warp: Warp, frames: int) -> np.ndarray:
    """1 while a vowel is held, and 0 in the consonants."""
    return np.interp(frame_times(frames), warp.times, [0, *[0, 1, 1, 0] * len(warp.holds), 0])


def stretched(envelope: Envelope, warp: Warp, frames: int, random: np.random.Generator) -> Envelope:
    """A held vowel drifts among its neighbouring frames, since one frozen frame sounds like a machine."""
    places = np.interp(frame_times(frames), warp.times, warp.frames)
    places += 0.9 * holding(warp, frames) * wander(frames, 2.5, random)
    bands = envelope.bands
    below = places.clip(0, len(bands) - 2).astype(int)
    share = (places - below).clip(0, 1).astype(np.float32)[:, None]
    return Envelope.from_bands(bands[below] * (1 - share) + bands[below + 1] * share)
