"""Text to speech: all at once, or piece by piece."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from studio.errors import InputError
from studio.files import StrPath
from studio.fitting import LONGEST_FIT, fitted
from studio.library import DEFAULTS, VoiceLike, find_voice, named_voice
from studio.settings import Settings, check_range
from studio.speaking import speak
from studio.take import Take
from studio.text.pronunciations import read_pronunciations
from studio.text.reading import language_code, main_language, read_text
from studio.text.script import Sentence


def say(
    text: str,
    voice: VoiceLike | None = None,
    language: str | None = None,
    emotion: None = None,
    seed: int = 0,
    engine: str | None = None,
    *,
    duration: float | None = None,
    **options: Any,
) -> Take:
    """Speak a text. `duration` fits it to that many seconds; for `options`, see `settings_for`."""
    if emotion not in (None, "neutral"):
        raise InputError("This version of Melisma has no emotions: leave `emotion` out.")
    settings = settings_for(text, voice, language, seed=seed, engine=engine, **options)
    if duration is None:
        return Take.join(speak(sentences_of(text, settings), settings))
    check_range("duration, in seconds,", duration, 0.1, LONGEST_FIT)
    return fitted(sentences_of(text, settings), settings, duration)


def stream(
    text: str, voice: VoiceLike | None = None, language: str | None = None, **options: Any
) -> Iterator[Take]:
    """The same audio as `say`, a sentence or so at a time. Mistakes in the input are raised at the call."""
    settings = settings_for(text, voice, language, **options)
    return speak(sentences_of(text, settings), settings)


def phonemes(
    text: str, voice: VoiceLike | None = None, language: str | None = None, **options: Any
) -> Iterator[Sentence]:
    """The words as they will be spoken, with no model loaded."""
    return sentences_of(text, settings_for(text, voice, language, **options))


def settings_for(
    text: str,
    voice: VoiceLike | None = None,
    language: str | None = None,
    *,
    seed: int = 0,
    engine: str | None = None,
    speed: float = 1.0,
    pitch: float = 0.0,
    loudness: str = "standard",
    pronunciations: Mapping[str, str] | StrPath | None = None,
) -> Settings:
    """With no voice given, the language or else the text's script picks one."""
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, not {type(text).__name__}.")
    if voice is None:
        voice = DEFAULTS[language_code(language) if language else main_language(text)]
    if isinstance(pronunciations, str | os.PathLike):
        pronunciations = read_pronunciations(pronunciations)
    return Settings(
        find_voice(voice), language, seed, engine or "fast", speed, pitch, loudness, pronunciations
    )


def sentences_of(text: str, settings: Settings) -> Iterator[Sentence]:
    def home_language(name: str | None) -> str:
        return (named_voice(name) if name else settings.voice).language

    return read_text(text, settings.language, settings.pronunciations, home_language)
