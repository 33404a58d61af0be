"""The limits of a score, and the changes that can be made to one as a whole."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real

from studio.errors import InputError
from studio.score.model import Note, Score
from studio.score.syllables import Syllable, typed_syllables
from studio.text.script import LANGUAGES

MAX_NOTES = 20_000
MAX_ACCOMPANIMENT = 100_000
MAX_SECONDS = 3600
MAX_NOTE_SECONDS = 60
MIN_NOTE_SECONDS = 0.001
PITCHES = (24, 108)  # C1 to C8
TEMPOS = (10, 1000)
MAX_LEVEL = 24  # decibels
MAX_BEND = 24  # semitones
MAX_BEND_POINTS = 6000
MAX_SYLLABLE = 100  # characters
MAX_LYRICS = 200_000  # characters

_TOUCHING = 1e-4  # seconds: a smaller gap or overlap is rounding
_MISFIT = "The lyrics have "


class TempoMap:
    """Quarter notes to seconds and back, for a score's `tempos`."""

    def __init__(self, tempos: Sequence[tuple[float, float]]) -> None:
        self._beats = [beat for beat, _ in tempos]
        self._lengths = [60 / tempo for _, tempo in tempos]
        self._seconds = [0.0]
        for (start, end), length in zip(pairwise(self._beats), self._lengths, strict=False):
            self._seconds.append(self._seconds[-1] + (end - start) * length)

    def seconds(self, beats: float) -> float:
        at = max(bisect_right(self._beats, beats) - 1, 0)
        return self._seconds[at] + (beats - self._beats[at]) * self._lengths[at]

    def beats(self, seconds: float) -> float:
        at = max(bisect_right(self._seconds, seconds) - 1, 0)
        return self._beats[at] + (seconds - self._seconds[at]) / self._lengths[at]


def checked(score: Score) -> Score:
    """The score with its notes in order and apart, or an InputError that names what is out of bounds."""
    if not score.notes:
        raise InputError("The score has no notes to sing.")
    check_count(len(score.notes), MAX_NOTES, "notes to sing")
    check_count(len(score.accompaniment), MAX_ACCOMPANIMENT, "notes of accompaniment")
    _check_header(score)
    for number, note in enumerate(score.notes, 1):
        _check_note(note, f"note {number}", PITCHES, MAX_NOTE_SECONDS)
    for number, note in enumerate(score.accompaniment, 1):
        _check_note(note, f"note {number} of the accompaniment", (0, 127), MAX_SECONDS)
    notes, overlaps = _apart(_in_order(score.notes))
    warnings = list(score.warnings)
    if overlaps:
        warnings.append(
            f"Notes overlap, first at {overlaps[0]:.2f} s: each ends where the next begins, "
            "and of those that begin together the highest is sung."
        )
    return replace(
        score,
        notes=notes,
        accompaniment=_in_order(score.accompaniment),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The score has more than {limit:,} {what}: split it into parts.")


def transposed(score: Score, semitones: int) -> Score:
    _check_whole(semitones, -48, 48, "The transposition in semitones")
    notes = tuple(replace(note, pitch=note.pitch + semitones) for note in score.notes)
    others = tuple(replace(note, pitch=_playable(note.pitch + semitones)) for note in score.accompaniment)
    return checked(replace(score, notes=notes, accompaniment=others))


def at_tempo(score: Score, factor: float) -> Score:
    """The score `factor` times as fast."""
    _check_number(factor, 0.1, 10, "The tempo factor")

    def scaled(notes: Iterable[Note]) -> tuple[Note, ...]:
        return tuple(
            replace(note, start=note.start / factor, duration=note.duration / factor) for note in notes
        )

    tempos = tuple((beat, tempo * factor) for beat, tempo in score.tempos)
    notes, others = scaled(score.notes), scaled(score.accompaniment)
    return checked(replace(score, notes=notes, accompaniment=others, tempos=tempos))


def with_lyrics(score: Score, text: str) -> Score:
    """The score with these words in place of its own. Blank text leaves it without words."""
    check_count(len(text), MAX_LYRICS, "characters of lyrics")
    score = checked(score)
    syllables = typed_syllables(text, score.language, len(score.notes))
    warnings = [warning for warning in score.warnings if not warning.startswith(_MISFIT)]
    if not any(syllable.text for syllable in syllables):
        syllables = [Syllable(None)] * len(score.notes)
    elif len(syllables) != len(score.notes):
        fit = _cut if len(syllables) > len(score.notes) else _filled
        fitted, outcome = fit(syllables, score.notes)
        counts = f"{_counted(len(syllables), 'syllable')} for {_counted(len(score.notes), 'note')}"
        warnings.append(f"{_MISFIT}{counts}: {outcome}.")
        syllables = fitted
    notes = tuple(
        replace(note, syllable=sung, joins_next=joins, ipa=note.ipa if sung == note.syllable else None)
        for note, (sung, joins) in zip(score.notes, syllables, strict=True)
    )
    return checked(replace(score, notes=notes, warnings=tuple(warnings)))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _cut(syllables: list[Syllable], notes: Sequence[Note]) -> tuple[list[Syllable], str]:
    kept = syllables[: len(notes)]
    left = "".join(text + ("" if joins else " ") for text, joins in syllables[len(notes) :] if text).strip()
    last = max((at for at, syllable in enumerate(kept) if syllable.text), default=0)
    kept[last] = Syllable(kept[last].text)
    shown = left if len(left) <= 60 else left[:60] + "…"
    return kept, f"there is no note for '{shown or '_'}'"


def _filled(syllables: list[Syllable], notes: Sequence[Note]) -> tuple[list[Syllable], str]:
    held = len(syllables)
    while held < len(notes) and notes[held].start - notes[held - 1].end < 0.1:
        held += 1
    rest = [Syllable(None)] * (held - len(syllables)) + [Syllable("la")] * (len(notes) - held)
    outcome = "the last is held to the end"
    return syllables + rest, outcome + (" of its phrase, and 'la' follows" if held < len(notes) else "")


def _playable(pitch: int) -> int:
    return pitch % 12 if pitch < 0 else 127 - (127 - pitch) % 12 if pitch > 127 else pitch


def _in_order(notes: Iterable[Note]) -> tuple[Note, ...]:
    plain = (note if type(note.pitch) is int else replace(note, pitch=int(note.pitch)) for note in notes)
    return tuple(sorted(plain, key=lambda note: (note.start, -note.pitch)))


def _apart(notes: Sequence[Note]) -> tuple[tuple[Note, ...], list[float]]:
    """One note at a time, and the times at which there were more."""
    line, overlaps = [notes[0]], []
    for note in notes[1:]:
        last = line[-1]
        if last.end > note.start + _TOUCHING:
            overlaps.append(note.start)
        if note.start - last.start < MIN_NOTE_SECONDS:
            worded = last if last.syllable else note
            line[-1] = replace(worded, pitch=max(last.pitch, note.pitch), start=last.start)
            continue
        if last.end > note.start + 1e-9:
            line[-1] = replace(last, duration=note.start - last.start)
        line.append(note)
    return tuple(line), overlaps


def _check_header(score: Score) -> None:
    check_count(len(score.tempos), MAX_NOTES, "tempo changes")
    for beat, tempo in score.tempos:
        _check_number(beat, 0, MAX_SECONDS * TEMPOS[1] / 60, "The beat of a tempo change")
        _check_number(tempo, *TEMPOS, "The tempo")
    beats = [beat for beat, _ in score.tempos]
    if beats[:1] != [0] or any(later <= earlier for earlier, later in pairwise(beats)):
        raise InputError("The score's tempos must begin at beat 0 and be in order.")
    if not is_meter(*score.meter):
        raise InputError(f"There is no time signature {score.meter[0]}/{score.meter[1]}.")
    _check_number(score.pickup, 0, 4 * score.meter[0] / score.meter[1], "The pickup in quarter notes")
    _check_whole(score.part, 1, max(len(score.parts), 1), "The part")
    _check_whole(score.verses, 1, 1000, "The number of verses")
    if score.language is not None and score.language not in LANGUAGES:
        raise InputError(f"There is no language '{score.language}': choose from {', '.join(LANGUAGES)}.")
    _check_text(score.title, 1000, "The title")


def is_meter(count: int, unit: int) -> bool:
    return count in range(1, 65) and unit in (1, 2, 4, 8, 16, 32)


def _check_note(note: Note, name: str, pitches: tuple[int, int], longest: float) -> None:
    _check_whole(note.pitch, *pitches, f"The MIDI pitch of {name}")
    _check_number(note.duration, MIN_NOTE_SECONDS, longest, f"The length in seconds of {name}")
    _check_number(note.start, 0, float("inf"), f"The start in seconds of {name}")
    if note.end > MAX_SECONDS:
        raise InputError(f"The score lasts more than {MAX_SECONDS // 60} minutes: split it into parts.")
    _check_number(note.level, -MAX_LEVEL, MAX_LEVEL, f"The level in decibels of {name}")
    if note.syllable is not None:
        _check_text(note.syllable, MAX_SYLLABLE, f"The syllable of {name}")
    if note.ipa is not None:
        _check_text(note.ipa, MAX_SYLLABLE, f"The pronunciation of {name}")
    if len(note.bend) > MAX_BEND_POINTS:
        raise InputError(f"The drawn pitch of {name} has more than {MAX_BEND_POINTS:,} points.")
    for point in note.bend:
        _check_number(point, -MAX_BEND, MAX_BEND, f"The drawn pitch in semitones of {name}")


def _check_number(value: float, low: float, high: float, what: str) -> None:
    if isinstance(value, bool) or not isinstance(value, float | int | Real) or not low <= value <= high:
        bounds = f"{low:g} or more" if high == float("inf") else f"from {low:g} to {high:g}"
        raise InputError(f"{what} must be {bounds}, not {value!r:.20}.")


def _check_whole(value: int, low: int, high: int, what: str) -> None:
    _check_number(value, low, high, what)
    if value != int(value):
        raise InputError(f"{what} must be a whole number, not {value}.")


def _check_text(text: str, limit: int, what: str) -> None:
    if not isinstance(text, str) or len(text) > limit or any("\ud800" <= c <= "\udfff" for c in text):
        raise InputError(f"{what} must be text of at most {limit:,} characters.")
