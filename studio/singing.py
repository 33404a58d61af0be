"""A score to a song: all at once, or phrase by phrase."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from studio.audio.loudness import preset
from studio.errors import InputError
from studio.files import StrPath
from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE
from studio.library import VoiceLike, find_voice
from studio.loading import shared_engine
from studio.pitch import unbroken
from studio.score.editing import at_tempo, checked, transposed
from studio.score.model import Score
from studio.score.reading import read_score
from studio.settings import Settings, check_range
from studio.singer.accompaniment import RELEASE, played
from studio.singer.lyrics import Syllable, lyric, syllables
from studio.singer.melody import hertz
from studio.singer.phrases import phrases
from studio.singer.rendition import Manner, sung
from studio.speech import settings_for
from studio.take import Take, silence

WIDEST_TRANSPOSE = 24
SUNG_OVER_SPOKEN = 1.6  # where a melody sits well, against the pitch of speech
_PROBE = "ðə mˈɔɹnɪŋ wʌz mˈIld, ænd ði ˈɛɹ wʌz stˈɪl."


def sing(score: Score | StrPath, voice: VoiceLike | None = None, **options: Any) -> Take:
    """Sing a score or a score file, from the start of bar 1. For `options`, see `stream_song`."""
    return Take.join(stream_song(score, voice, **options))


def stream_song(
    score: Score | StrPath,
    voice: VoiceLike | None = None,
    *,
    language: str | None = None,
    transpose: int = 0,
    tempo: float = 1.0,
    vibrato: float = 1.0,
    breathiness: float = 0.0,
    expression: float = 1.0,
    accompaniment: bool = False,
    **options: Any,
) -> Iterator[Take]:
    """`tempo` is a factor. Other options are `seed`, `loudness` and `pronunciations`, as for speech."""
    if options.keys() & {"speed", "pitch"} or options.get("engine") == "full":
        raise InputError("A song takes `tempo` and `transpose`, and needs the fast engine's Envelope.")
    if not isinstance(transpose, Integral):
        raise InputError(f"The transposition must be whole semitones, not {transpose!r}.")
    check_range("transposition, in semitones,", transpose, -WIDEST_TRANSPOSE, WIDEST_TRANSPOSE)
    check_range("tempo factor", tempo, 0.25, 4)
    score = checked(score) if isinstance(score, Score) else read_score(score)
    score = checked(at_tempo(transposed(score, transpose), tempo))
    settings = song_settings(score, voice, language, **options)
    manner = Manner(settings, vibrato, breathiness, expression)
    pieces = _pieces(syllables(score.notes, settings), manner)
    return _accompanied(pieces, score, settings) if accompaniment else pieces


def song_settings(score: Score, voice: VoiceLike | None, language: str | None, **options: Any) -> Settings:
    return settings_for(lyric(score.notes), voice, language or score.language, **options)


def suggested_transpose(score: Score, voice: VoiceLike) -> int:
    """The whole octaves, in semitones, that bring the melody nearest to where the voice sings well."""
    plan = shared_engine().plan(_PROBE, find_voice(voice).style(len(_PROBE)))
    middle = hertz(
        np.average([note.pitch for note in score.notes], weights=[note.duration for note in score.notes])
    )
    octaves = round(float(np.log2(SUNG_OVER_SPOKEN * np.median(unbroken(plan.f0)) / middle)))
    return int(np.clip(12 * octaves, -WIDEST_TRANSPOSE, WIDEST_TRANSPOSE))


def _pieces(lyrics: list[Syllable], manner: Manner) -> Iterator[Take]:
    frame = 0
    for number, (start, phrase) in enumerate(phrases(lyrics)):
        yield from silence(start - frame, manner.settings)
        take = sung(phrase, manner)
        words = [word.moved(0, number) for word in take.words]
        yield replace(take, audio=take.audio.copy(), words=words, f0=take.f0.copy(), settings=manner.settings)
        frame = start + phrase.frames


def _accompanied(pieces: Iterator[Take], score: Score, settings: Settings) -> Iterator[Take]:
    target, samples = preset(settings.loudness), 0
    ceiling = 10 ** (target.peak_db / 20)

    def mixed(piece: Take) -> Take:
        nonlocal samples
        audio = piece.audio + played(score.accompaniment, samples, len(piece.audio), 10 ** (target.lufs / 20))
        samples += len(audio)
        over = np.maximum(
            np.abs(audio) - 0.8 * ceiling, 0
        )  # rounded off sample by sample, so pieces still join
        return replace(
            piece, audio=audio - np.sign(audio) * (over - 0.2 * ceiling * np.tanh(over / (0.2 * ceiling)))
        )

    yield from map(mixed, pieces)
    last = max((note.end + RELEASE for note in score.accompaniment), default=0)
    yield from map(mixed, silence(int(np.ceil(last * ENVELOPE_RATE)) - samples // ENVELOPE_HOP, settings))
