"""The `melisma` command."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
from tqdm import tqdm

import studio
from studio.audio.output import wav_stream
from studio.errors import InputError
from studio.grid import SAMPLE_RATE
from studio.library import KOKORO, named_voice
from studio.text.decoding import MAX_TEXT_BYTES, decode
from studio.text.script import LANGUAGES
from studio.text.subtitles import SUBTITLE_FORMATS, read_subtitles

app = typer.Typer(
    help="Melisma, an open voice studio.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Text = Annotated[str | None, typer.Argument(help="The text. Without it or --file, standard input is read.")]
File = Annotated[
    Path | None, typer.Option("--file", "-f", help="A .txt, .md, .epub, .docx, .srt or .vtt file.")
]
VoiceName = Annotated[
    str | None, typer.Option("--voice", "-v", help="A name, a voice file, or a blend such as wren:2+imogen.")
]
Language = Annotated[str | None, typer.Option("--language", "-l", help=f"One of {', '.join(LANGUAGES)}.")]
Pronunciations = Annotated[
    Path | None, typer.Option(help="A file of `word = respelling` or `word = /ipa/` lines.")
]
Encoding = Annotated[str | None, typer.Option(help="Of the input, if it is not UTF-8: utf-16, cp1252...")]


@app.command()
def say(
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", help="A .wav, .flac, .mp3 or .ogg file, or - for WAV on standard output."
        ),
    ],
    text: Text = None,
    file: File = None,
    voice: VoiceName = None,
    language: Language = None,
    speed: Annotated[float, typer.Option(help="From 0.5 to 2.")] = 1.0,
    pitch: Annotated[float, typer.Option(help="Semitones, from -12 to 12.")] = 0.0,
    duration: Annotated[float | None, typer.Option(help="Fit the speech to this many seconds.")] = None,
    seed: Annotated[int, typer.Option(help="Each seed gives another reading.")] = 0,
    engine: Annotated[str, typer.Option(help="fast, or full for Kokoro's own generator.")] = "fast",
    loudness: Annotated[str, typer.Option(help="standard, audiobook, podcast or broadcast.")] = "standard",
    sample_rate: Annotated[int, typer.Option(help="24000, 44100 or 48000.")] = SAMPLE_RATE,
    captions: Annotated[
        list[Path] | None,
        typer.Option(help="Also write .srt or .vtt captions, or .json word times. Repeatable."),
    ] = None,
    pronunciations: Pronunciations = None,
    encoding: Encoding = None,
) -> None:
    """Speak a text or a document, or read subtitles in their slots."""
    captions = captions or []
    if output == "-" and (captions or sys.stdout.isatty()):
        raise InputError("With -o -, pipe the audio into a file or a player, and leave out --captions.")
    if file and os.path.realpath(file) in map(os.path.realpath, captions):
        raise InputError(f"The captions would replace '{file}', which is being read: give them another name.")
    options: dict[str, Any] = {"voice": voice, "language": language, "pronunciations": pronunciations}
    options |= {"speed": speed, "pitch": pitch, "seed": seed, "engine": engine, "loudness": loudness}
    source = _source(text, file, encoding)
    if file and _has_subtitles(file):
        if duration is not None:
            raise InputError("Subtitles set their own times: leave out --duration.")
        pieces = studio.stream_dub(read_subtitles(file, encoding), **options)
    elif duration is None:
        pieces = studio.stream(source, **options)
    else:
        pieces = (studio.say(source, duration=seconds, **options) for seconds in [duration])

    pieces = _with_progress(pieces, len(source))
    if output == "-":
        for chunk in wav_stream((piece.audio for piece in pieces), SAMPLE_RATE, sample_rate):
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
    else:
        studio.save_stream(pieces, output, sample_rate, captions)


@app.command()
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


@app.command()
def voices(
    kokoro: Annotated[bool, typer.Option("--kokoro", help="List Kokoro's packs instead.")] = False,
) -> None:
    """List the voices."""
    if kokoro:
        print(*KOKORO, sep="\n")
        return
    for name in studio.voices():
        try:
            voice = named_voice(name)
            print(f"{name:<14} {LANGUAGES[voice.language]:<14} {voice.description}")
        except InputError as error:
            print(error, file=sys.stderr)


@app.command()
def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 7860, or the next free one.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="By default 127.0.0.1: this computer only.")] = None,
) -> None:
    """Open the studio in a browser."""
    from studio.server import launch

    launch(host, port)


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


def _with_progress(pieces: Iterator[studio.Take], characters: int) -> Iterator[studio.Take]:
    """A bar on a terminal, once the work has gone on for a while."""
    layout = "Speaking {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=characters, delay=3, disable=None, leave=False, bar_format=layout) as bar:
        for piece in pieces:
            bar.update(min(sum(len(word.written) for word in piece.words), characters - bar.n))
            yield piece


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are removed
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app()
    except InputError as error:
        sys.exit(str(error))
