"""Syllables to phrases: what is sung in one breath, timed from its own start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from studio.grid import ENVELOPE_RATE
from studio.score.model import Note
from studio.singer.lyrics import LEGATO, Syllable

MOST_SYMBOLS, MOST_SECONDS = 110, 20
CATCH = 0.16  # seconds that the next phrase needs ahead of its first note, for its consonants
LONGEST_LEAD = 0.65  # seconds, with room for a breath
RING = 0.05  # seconds after the last note, in which it dies away


@dataclass(frozen=True)
class Phrase:
    """Two equal phrases sound the same wherever they fall in a song."""

    syllables: tuple[Syllable, ...]
    frames: int

    @property
    def seconds(self) -> float:
        return self.frames / ENVELOPE_RATE

    @property
    def notes(self) -> list[Note]:
        return [note for syllable in self.syllables for note in syllable.notes]

    @property
    def consonants(self) -> list[str]:
        """Those between each vowel and the one before."""
        codas = ["", *(syllable.coda for syllable in self.syllables)]
        return [(coda + one.onset).strip("ˈˌː→") for coda, one in zip(codas, self.syllables, strict=False)]

    @property
    def has_consonants(self) -> np.ndarray:
        return np.array(self.consonants) != ""


def phrases(syllables: Sequence[Syllable]) -> Iterator[tuple[int, Phrase]]:
    """Each with the frame at which it begins. They never overlap."""
    rests = [i for i in range(1, len(syllables)) if _rest(syllables[i - 1], syllables[i]) >= LEGATO]
    runs = (syllables[start:end] for start, end in pairwise([0, *rests, len(syllables)]))
    breaths = [breath for run in runs for breath in _breaths(run)]
    free = 0
    for breath, following in zip(breaths, [*breaths[1:], None], strict=True):
        last = breath[-1].notes[-1]
        end = last.end + RING
        if following:
            end = max(min(end, following[0].notes[0].start - CATCH), last.end - 0.25 * last.duration)
        first = max(free, round((breath[0].notes[0].start - LONGEST_LEAD) * ENVELOPE_RATE))
        free = max(round(end * ENVELOPE_RATE), first + 4)
        local = tuple(_moved(syllable, first / ENVELOPE_RATE, breath[0].number) for syllable in breath)
        yield first, Phrase(local, free - first)


def _rest(before: Syllable, after: Syllable) -> float:
    return after.notes[0].start - before.notes[-1].end


def _moved(syllable: Syllable, seconds: float, words: int) -> Syllable:
    notes = tuple(
        replace(note, start=round(note.start - seconds, 4), duration=round(note.duration, 4))
        for note in syllable.notes
    )
    return replace(syllable, notes=notes, number=syllable.number - words)


def _breaths(run: Sequence[Syllable]) -> Iterator[Sequence[Syllable]]:
    """Where no rest is written, breathe after a long note that ends a word, and best at a comma."""
    start = 0
    while start < len(run):
        end, symbols = start + 1, len(run[start].symbols)
        while end < len(run) and run[end].notes[-1].end - run[start].notes[0].start < MOST_SECONDS:
            symbols += len(run[end].symbols) + 2
            if symbols > MOST_SYMBOLS:
                break
            end += 1
        if end < len(run):
            end = max(
                range(start + (end - start + 2) // 3, end + 1), key=lambda cut: _ease(run[cut - 1], run[cut])
            )
        yield run[start:end]
        start = end


def _ease(before: Syllable, after: Syllable) -> float:
    length = after.notes[0].start - before.notes[-1].start
    if before.number == after.number:
        return length / 10
    return length * (2 if before.word.after.strip() else 1)
