"""Short songs of our own for the benchmark: words that no recogniser knows by heart, on a seeded tune."""

from dataclasses import replace

import numpy as np

from bench.common import lines
from studio.score.editing import with_lyrics
from studio.score.model import Note, Score

SCALE = (0, 2, 4, 5, 7, 9)


def tune(words: str, lowest: int, seed: int) -> Score:
    """One note a syllable, moving mostly by step, with a long note at the end."""
    count = sum(
        note.syllable is not None for note in with_lyrics(_plain([lowest] * 60, [0.5] * 60), words).notes
    )
    random = np.random.default_rng(seed)
    steps = np.abs(np.cumsum(random.choice([-2, -1, -1, 0, 1, 1, 2], count)) % 10 - 5)
    lengths = [*random.choice([0.3, 0.3, 0.45, 0.6], count - 1), 1.2]
    return with_lyrics(_plain([lowest + SCALE[step] for step in steps], lengths), words)


def song(count: int, seed: int) -> Score:
    """The first `count` lines of the lyrics."""
    notes: list[Note] = []
    for number, line in enumerate(lines("lyrics")[:count]):
        _, words = line.split("\t")
        start = notes[-1].end if notes else 0
        notes += [
            replace(note, start=start + note.start) for note in tune(words, 60, 20 * seed + number).notes
        ]
    return Score(tuple(notes))


def _plain(pitches: list[int], lengths: list[float]) -> Score:
    starts = 0.6 + np.cumsum([0, *lengths[:-1]])
    notes = zip(pitches, starts.tolist(), map(float, lengths), strict=True)
    return Score(tuple(Note(None, pitch, start, length) for pitch, start, length in notes))
