"""A score as it will be sung: one line of notes in seconds, with ties joined and repeats played out."""

from dataclasses import dataclass

DEFAULT_TEMPO = 120.0  # quarter notes a minute, where a file states none


@dataclass(frozen=True)
class Note:
    syllable: str | None  # None in a melisma: the syllable before goes on
    pitch: int  # MIDI
    start: float  # seconds from the start of bar 1
    duration: float
    joins_next: bool = False  # its word goes on in the next syllable
    level: float = 0.0  # decibels from mezzo-forte
    ipa: str | None = None  # the user's own pronunciation of this syllable
    bend: tuple[float, ...] = ()  # a drawn pitch, in semitones from `pitch`, evenly spaced over the note

    @property
    def end(self) -> float:
        return self.start + self.duration


@dataclass(frozen=True)
class Score:
    notes: tuple[Note, ...]  # in order, never overlapping
    title: str = ""
    tempos: tuple[tuple[float, float], ...] = ((0.0, DEFAULT_TEMPO),)  # (quarter notes in, tempo from there)
    meter: tuple[int, int] = (4, 4)
    accompaniment: tuple[Note, ...] = ()  # the file's other parts
    parts: tuple[str, ...] = ()  # the names of the file's parts that could be sung
    part: int = 1  # the one in `notes`, counted from 1
    verses: int = 1
    language: str | None = None  # if the file says
    warnings: tuple[str, ...] = ()
    pickup: float = 0.0  # quarter notes in an incomplete first bar, which starts at 0 s

    @property
    def name(self) -> str:
        """Of the part in `notes`."""
        return self.parts[self.part - 1] if self.parts else "Voice"
