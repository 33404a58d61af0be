"""`melisma sing` and `melisma notes`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import studio
from studio.cli.common import (
    Captions,
    Encoding,
    Language,
    Loudness,
    Output,
    Pronunciations,
    SampleRate,
    Seed,
    VoiceName,
    deliver,
    with_progress,
)
from studio.grid import SAMPLE_RATE
from studio.score.editing import with_lyrics
from studio.score.model import Score

ScoreFile = Annotated[Path, typer.Argument(help="MusicXML, MIDI, ABC, UST, USTX or a Melisma project.")]
Part = Annotated[str | None, typer.Option(help="The part to sing, by its name or its number from 1.")]
Verse = Annotated[int | None, typer.Option(help="The verse to sing, from 1.")]
Lyrics = Annotated[str | None, typer.Option(help="Words to sing in place of the score's own.")]


def sing(
    score: ScoreFile,
    output: Output,
    voice: VoiceName = None,
    language: Language = None,
    part: Part = None,
    verse: Verse = None,
    lyrics: Lyrics = None,
    transpose: Annotated[int, typer.Option(help="Semitones, from -24 to 24.")] = 0,
    tempo: Annotated[float, typer.Option(help="A factor, from 0.25 to 4.")] = 1.0,
    vibrato: Annotated[float, typer.Option(help="From 0 to 2.")] = 1.0,
    breathiness: Annotated[float, typer.Option(help="From 0 to 1.")] = 0.0,
    expression: Annotated[float, typer.Option(help="Scoops and swells, from 0 to 2.")] = 1.0,
    accompaniment: Annotated[bool, typer.Option("--accompaniment", help="Play the other parts too.")] = False,
    seed: Seed = 0,
    loudness: Loudness = "standard",
    sample_rate: SampleRate = SAMPLE_RATE,
    captions: Captions = None,
    pronunciations: Pronunciations = None,
    encoding: Encoding = None,
) -> None:
    """Sing a score."""
    song = _score(score, part, verse, lyrics, encoding)
    pieces = studio.stream_song(
        song,
        voice,
        language=language,
        transpose=transpose,
        tempo=tempo,
        vibrato=vibrato,
        breathiness=breathiness,
        expression=expression,
        accompaniment=accompaniment,
        seed=seed,
        loudness=loudness,
        pronunciations=pronunciations,
    )
    deliver(
        with_progress(pieces, song.notes[-1].end / tempo, lambda piece: piece.duration),
        output,
        sample_rate,
        captions,
    )


def notes(
    score: ScoreFile, part: Part = None, verse: Verse = None, lyrics: Lyrics = None, encoding: Encoding = None
) -> None:
    """Show a score as it will be sung: start and length in seconds, MIDI pitch, and syllable."""
    for note in _score(score, part, verse, lyrics, encoding).notes:
        syllable = "_" if note.syllable is None else " ".join(note.syllable.split()) + "-" * note.joins_next
        print(f"{note.start:.3f}\t{note.duration:.3f}\t{note.pitch}\t{syllable}")


def _score(
    path: Path, part: str | None, verse: int | None, lyrics: str | None, encoding: str | None
) -> Score:
    score = studio.read_score(path, int(part) if part and part.isdecimal() else part, verse, encoding)
    if lyrics is not None:
        score = with_lyrics(score, lyrics)
    for warning in score.warnings:
        print(warning, file=sys.stderr)
    return score
