"""The songs that the page offers."""

import tomllib
from collections.abc import Iterator, Sequence

from studio.score.editing import with_lyrics
from studio.score.model import Note, Score
from studio.ui.widgets import UI

_STEPS = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}


def tunes() -> list[Score]:
    entries = tomllib.loads((UI / "tunes.toml").read_text(encoding="utf-8"))["tunes"]
    return [_score(**entry) for entry in entries]


def _score(
    label: str,
    tempo: float,
    meter: list[int],
    notes: str,
    lyrics: str,
    chords: Sequence[str] = (),
    language: str | None = None,
) -> Score:
    quarter, (beats, unit) = 60 / tempo, meter
    score = Score(
        tuple(_melody(notes, quarter)),
        label,
        ((0.0, tempo),),
        (beats, unit),
        tuple(_strummed(chords, beats, quarter * 4 / unit)),
        language=language,
    )
    return with_lyrics(score, lyrics)


def _pitch(name: str) -> int:
    return 12 * (int(name[-1]) + 1) + _STEPS[name[0]] + name.count("#") - name.count("b")


def _melody(notes: str, quarter: float) -> Iterator[Note]:
    at = 0.0
    for name, length in (note.split(":") for note in notes.split()):
        if name != "-":
            yield Note("la", _pitch(name), at * quarter, float(length) * quarter)
        at += float(length)


def _strummed(chords: Sequence[str], beats: int, beat: float) -> Iterator[Note]:
    """The bass on a bar's first beat, and the rest of its chord on the others."""
    for bar, (bass, *upper) in enumerate(map(str.split, chords)):
        yield Note(None, _pitch(bass), bar * beats * beat, beats * beat)
        for place in range(bar * beats + 1, (bar + 1) * beats):
            yield from (Note(None, _pitch(name), place * beat, beat) for name in upper)
