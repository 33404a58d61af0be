"""`melisma say` and `melisma phonemes`."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import studio
from studio.cli.common import (
    Captions,
    Emotion,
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
from studio.errors import InputError
from studio.grid import SAMPLE_RATE
from studio.settings import VARY_PROSODY, VARY_TIMBRE
from studio.text.decoding import MAX_TEXT_BYTES, decode
from studio.text.subtitles import SUBTITLE_FORMATS, read_subtitles

Text = Annotated[str | None, typer.Argument(help="The text. Without it or --file, standard input is read.")]
File = Annotated[
    Path | None, typer.Option("--file", "-f", help="A .txt, .md, .epub, .docx, .srt or .vtt file.")
]


def say(
    output: Output,
    text: Text = None,
    file: File = None,
    voice: VoiceName = None,
    language: Language = None,
    emotion: Emotion = None,
    speed: Annotated[float, typer.Option(help="From 0.5 to 2.")] = 1.0,
    pitch: Annotated[float, typer.Option(help="Semitones, from -12 to 12.")] = 0.0,
    duration: Annotated[float | None, typer.Option(help="Fit the speech to this many seconds.")] = None,
    seed: Seed = 0,
    vary_timbre: Annotated[
        float, typer.Option(help="How far a seed may move it, from 0 to 2.")
    ] = VARY_TIMBRE,
    vary_prosody: Annotated[float, typer.Option(help="The same for tune and pace.")] = VARY_PROSODY,
    engine: Annotated[str, typer.Option(help="fast, or full for Kokoro's own generator.")] = "fast",
    loudness: Loudness = "standard",
    sample_rate: SampleRate = SAMPLE_RATE,
    captions: Captions = None,
    pronunciations: Pronunciations = None,
    encoding: Encoding = None,
) -> None:
    """Speak a text or a document, or read subtitles in their slots."""
    if file and os.path.realpath(file) in map(os.path.realpath, captions or []):
        raise InputError(f"The captions would replace '{file}', which is being read: give them another name.")
    options: dict[str, Any] = {"voice": voice, "language": language, "pronunciations": pronunciations}
    options |= {"speed": speed, "pitch": pitch, "seed": seed, "engine": engine, "loudness": loudness}
    options |= {"emotion": emotion, "vary_timbre": vary_timbre, "vary_prosody": vary_prosody}
    source = _source(text, file, encoding)
    if file and _has_subtitles(file):
        if duration is not None:
            raise InputError("Subtitles set their own times: leave out --duration.")
        pieces = studio.stream_dub(read_subtitles(file, encoding), **options)
    elif duration is None:
        pieces = studio.stream(source, **options)
    else:
        pieces = (studio.say(source, duration=seconds, **options) for seconds in [duration])
    pieces = with_progress(pieces, len(source), lambda piece: piece.characters)
    deliver(pieces, output, sample_rate, captions)


def phonemes(
    text: Text = None,
    file: File = None,
    voice: VoiceName = None,
    language: Language = None,
    pronunciations: Pronunciations = None,
    encoding: Encoding = None,
) -> None:
    """Show each sentence as it will be spoken, and its IPA on the next line."""
    for sentence in studio.phonemes(
        _source(text, file, encoding), voice, language, pronunciations=pronunciations
    ):
        print(sentence.spoken, sentence.ipa, sep="\n")


def _has_subtitles(file: Path) -> bool:
    return file.suffix.lower() in SUBTITLE_FORMATS


def _source(text: str | None, file: Path | None, encoding: str | None) -> str:
    if file and text is not None:
        raise InputError("Give either a text or --file, not both.")
    if file and _has_subtitles(file):
        return "\n\n".join(cue.text for cue in read_subtitles(file, encoding))
    if file:
        return studio.read_document(file, encoding)
    if text not in (None, "-"):
        return str(text)
    if sys.stdin.isatty():
        raise InputError("There is nothing to say: give a text, --file, or text on standard input.")
    return decode(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), "standard input", encoding)
