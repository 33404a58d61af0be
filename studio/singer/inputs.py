"""A phrase as X-Singer reads it."""

import numpy as np

from studio.grid import PITCH_RATE
from studio.pitch import frame_times
from studio.singer.melody import glided
from studio.singer.phrases import Phrase
from studio.singer.stretching import Warp, holding
from studio.text.script import LANGUAGES

ONSET_PLACE, NUCLEUS_PLACE, CODA_PLACE = (-0.25, 0), (0.1, 0.7), (0.7, 0.95)  # from one beat to the next
NEARNESS = np.array([0.03, 0.1, 0.3, 0.8])  # seconds over which a note's start and end are felt
CURVE_UNITS = np.array([0.5, 0.2, 0.15, 0.15, 0.15], np.float32)  # semitones of pitch, then nats
MARKS = "ˈˌ→"


def phonemes_of(phrase: Phrase) -> list[tuple[str, int, float]]:
    """Each with its syllable's number, and about where it falls, counted in syllables."""
    found = []
    for number, syllable in enumerate(phrase.syllables):
        parts = (syllable.onset, ONSET_PLACE), (syllable.nucleus, NUCLEUS_PLACE), (syllable.coda, CODA_PLACE)
        for symbols, (first, last) in parts:
            sounds = [symbol for symbol in symbols if symbol not in MARKS]
            places = number + first + (last - first) * frame_times(len(sounds), max(len(sounds), 1))
            found += [(sound, number, place) for sound, place in zip(sounds, places, strict=True)]
    return found


def score_inputs(phrase: Phrase, consonants: np.ndarray, ids: dict[str, int]) -> dict[str, np.ndarray]:
    """`consonants` are the rendition's seconds ahead of each vowel."""
    symbols, owners, places = zip(*phonemes_of(phrase), strict=True)
    languages = np.array([list(LANGUAGES).index(syllable.word.language) for syllable in phrase.syllables])
    pitches, lengths = np.transpose([(note.pitch, note.duration) for note in phrase.notes])
    opens = [index == 0 for syllable in phrase.syllables for index in range(len(syllable.notes))]
    steps, order = (
        np.tanh(np.diff(pitches, prepend=pitches[0], append=pitches[-1]) / 5),
        np.arange(len(opens)),
    )
    height = np.tanh((pitches - np.median(pitches)) / 8)
    room = np.array([1, *(syllable.notes[-1].duration for syllable in phrase.syllables[:-1])])
    return {
        "tokens": np.array([ids[symbol] for symbol in symbols]),
        "languages": languages[list(owners)],
        "owner": np.array(owners),
        "place": np.array(places, np.float32),
        "notes": _columns(
            height, 2 * steps[:-1], 2 * steps[1:], _length(lengths), opens, order == 0, order == order[-1]
        ),
        "syllables": _columns(np.log(consonants.clip(0.01) / 0.07), _length(room), np.arange(len(room)) == 0),
    }


def frame_inputs(phrase: Phrase, timing: Warp) -> dict[str, np.ndarray]:
    """At 80 frames a second."""
    times = frame_times((phrase.frames + 1) // 2, PITCH_RATE)
    starts, ends, pitches = np.transpose([(note.start, note.end, note.pitch) for note in phrase.notes])
    note = (np.searchsorted(starts, times, "right") - 1).clip(0)
    since, until = times - starts[note], ends[note] - times
    beats = [*(syllable.notes[0].start for syllable in phrase.syllables), ends[-1] + 1e-3]
    place = np.interp(times, [beats[0] - 0.2, *beats], [-0.4, *range(len(beats))]).clip(max=len(beats) - 1.01)
    near = [np.exp(-np.abs(seconds) / reach) for seconds in (since, until) for reach in NEARNESS]
    glide = np.tanh(glided(phrase.notes, times) - pitches[note])
    return {
        "frame_note": note,
        "frame_place": place.astype(np.float32),
        "frames": _columns(*near, since < 0, glide, holding(timing, 2 * len(times))[::2]),
    }


def _length(seconds: np.ndarray) -> np.ndarray:
    """Notes longer than any that it has learned from are all alike to it."""
    return np.log(seconds.clip(0.08, 1.6) / 0.3)


def _columns(*columns: object) -> np.ndarray:
    return np.stack([np.asarray(column, np.float32) for column in columns], axis=1)
