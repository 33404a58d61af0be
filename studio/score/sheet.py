"""Music as a file writes it: timed in quarter notes, with its ties, verses and repeats still in place."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

from studio.score.editing import MAX_ACCOMPANIMENT, MAX_NOTES, check_count
from studio.score.syllables import Syllable

SLACK = 1e-4  # quarter notes: times this close are the same
CHORD_SPREAD = 0.06  # quarter notes between the notes of a chord that was played by hand
STEPS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
MAX_LINES = 256
MAX_VERSES = 100

_VERSE_NUMBER = re.compile(r"^\d{1,2}(?:[-–,.]+ ?\d{1,2}){0,5}[.)](?!\d)\s*")


@dataclass(slots=True)
class Written:
    start: float
    length: float
    pitch: int
    words: dict[int, Syllable] = field(default_factory=dict)  # by verse
    tied_on: bool = False  # to the next note
    tied_back: bool = False
    level: float = 0.0

    @property
    def end(self) -> float:
        return self.start + self.length

    @property
    def has_syllable(self) -> bool:
        """In any verse: a sign that only holds the note is not one."""
        return any(word.text for word in self.words.values())


@dataclass
class Line:
    """One voice of one part."""

    name: str
    notes: list[Written] = field(default_factory=list)
    offered: bool = True  # as a part to sing

    @property
    def syllables(self) -> int:
        return sum(note.has_syllable for note in self.notes)


@dataclass
class Bar:
    start: float
    length: float = 0.0
    opens: bool = False  # a repeated section
    times: int = 0  # that the section it closes is played
    endings: frozenset[int] = frozenset()
    signs: dict[str, float] = field(default_factory=dict)  # such as "segno", with its place in the bar

    @property
    def end(self) -> float:
        return self.start + self.length


@dataclass
class Sheet:
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    bars: list[Bar] = field(default_factory=list)  # none in a format without repeats
    tempos: dict[float, float] = field(default_factory=dict)  # by quarter notes in
    meter: tuple[int, int] | None = None  # the first
    pickup: float = 0.0
    language: str | None = None
    warnings: list[str] = field(default_factory=list)


def check_written(notes: int) -> None:
    check_count(notes, MAX_NOTES + MAX_ACCOMPANIMENT, "notes")


def syllable(text: str, joins_next: bool = False) -> Syllable:
    """What is sung of a lyric: not its verse number, its hyphens or a sign that only holds a note."""
    text = _VERSE_NUMBER.sub("", " ".join(unicodedata.normalize("NFC", text).split())).strip("_ ")
    bare = text.strip("-‐‑ ")
    if not bare.strip("*+~ー－—–"):
        return Syllable(None)
    return Syllable(bare, joins_next or text.endswith(("-", "‐", "‑")))


def chords(notes: Iterable[Written]) -> list[list[Written]]:
    """The notes that begin together, in order of time, each group from the top down."""
    groups: list[list[Written]] = []
    for note in sorted(notes, key=lambda note: note.start):
        first = groups[-1][0] if groups else None
        if first and note.start - first.start < max(min(CHORD_SPREAD, first.length / 4), SLACK):
            groups[-1].append(note)
        else:
            groups.append([note])
    return [sorted(group, key=lambda note: -note.pitch) for group in groups]


def melody(notes: Iterable[Written]) -> tuple[list[Written], list[Written]]:
    """The top line, which takes each chord's words, and the notes under it."""
    top: list[Written] = []
    under: list[Written] = []
    for note, *lower in chords(notes):
        for other in lower:
            note.words = other.words | note.words
        covered = top and top[-1].pitch > note.pitch and top[-1].end > note.start + 0.75 * note.length
        (under if covered and not note.words else top).append(note)
        under += lower
    return top, under
