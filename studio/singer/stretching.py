"""A spoken line's Envelope, stretched so that its vowels fill their notes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from studio.envelope import Envelope, band_centres
from studio.grid import ENVELOPE_RATE
from studio.pitch import frame_times
from studio.singer.melody import wander
from studio.singer.phrases import RING, Phrase

FORMANTS = (band_centres() > 350) & (band_centres() < 3500)
ONSET_DROP, OFFSET_DROP = 0.8, 1.1  # nats under a vowel's peak at which it starts and ends
CLEAN = 2.0  # nats of voice over noise
PACE = 0.85 / ENVELOPE_RATE  # seconds sung for each frame of the slow spoken line
MOST_CONSONANT, LEAST_VOWEL = 0.42, 0.45  # of the time from one beat to the next: by rule, and whoever sings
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


def _beats(phrase: Phrase) -> tuple[np.ndarray, np.ndarray]:
    """When each vowel starts and the last sound ends, and the seconds that each syllable's last note has."""
    finish = min(phrase.seconds, phrase.notes[-1].end + RING)
    beats = np.array([*(syllable.notes[0].start for syllable in phrase.syllables), finish])
    return beats, (beats[1:] - [syllable.notes[-1].start for syllable in phrase.syllables]).clip(1e-3)


def _gaps(vowels: list[Vowel], span: tuple[int, int]) -> np.ndarray:
    """(vowels + 1, 2) frames between which the spoken consonants lie."""
    inner = [frame for vowel in vowels for frame in (vowel.start, vowel.end)]
    return np.reshape([min(span[0] - 2, inner[0] - 1), *inner, max(span[1] + 2, inner[-1] + 1)], (-1, 2))


def consonant_seconds(phrase: Phrase, vowels: list[Vowel], span: tuple[int, int]) -> np.ndarray:
    """Ahead of each vowel and after the last: nearly as spoken, where the notes leave time."""
    spoken = np.diff(_gaps(vowels, span))[:, 0] * PACE
    return np.minimum(spoken, [np.inf, *MOST_CONSONANT * _beats(phrase)[1]]).clip(max=LONGEST_CONSONANTS)


def warp(
    phrase: Phrase, vowels: list[Vowel], span: tuple[int, int], seconds: np.ndarray | None = None
) -> Warp:
    """Consonants go ahead of the beat, and a vowel's glide and last consonants go at the end of its note."""
    (beats, rooms), gaps = _beats(phrase), _gaps(vowels, span)
    lead, *tails = consonant_seconds(phrase, vowels, span) if seconds is None else seconds
    late = max(min(lead, LEAST_LEAD, (beats[1] - beats[0]) / 3) - beats[0], 0)
    beats[0] += late
    rooms[0] = max(min(rooms[0], beats[1] - beats[0]), 1e-3)
    points, holds = [(max(beats[0] - lead, 0), gaps[0, 0])], []
    for vowel, (beat, next_beat), room, tail in zip(vowels, pairwise(beats), rooms, tails, strict=True):
        consonants = min(tail, (1 - LEAST_VOWEL) * room)
        attack, release = (vowel.centre - vowel.start) * PACE, (vowel.end - vowel.centre) * PACE
        squeeze = min(1, 0.7 * (room - consonants) / (attack + release))
        end = max(next_beat, beat + 1e-3) - consonants
        holds.append((beat + squeeze * attack, end - squeeze * release))
        points += [(beat, vowel.start), *((time, vowel.centre) for time in holds[-1]), (end, vowel.end)]
    times, frames = np.transpose([*points, (max(beats[-1], points[-1][0]), gaps[-1, 1])])
    return Warp(times, frames, np.array(holds))


def holding(warp: Warp, frames: int) -> np.ndarray:
    """1 while a vowel is held, and 0 in the consonants."""
    return np.interp(frame_times(frames), warp.times, [0, *[0, 1, 1, 0] * len(warp.holds), 0])


def stretched(envelope: Envelope, warp: Warp, frames: int, random: np.random.Generator) -> Envelope:
    """A held vowel drifts among its neighbouring frames, since one frozen frame sounds like a machine."""
    places = np.interp(frame_times(frames), warp.times, warp.frames)
    places += 0.9 * holding(warp, frames) * wander(frames, 2.5, random)
    return envelope.at(places)
