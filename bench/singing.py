"""Tuning, level, timing and words of sung audio, in a low and a high voice."""

import time
from pathlib import Path

import numpy as np
import parselmouth

import studio
from bench.common import lines, row, table
from bench.judges import error_rate, transcribe
from bench.songs import tune
from studio.grid import SAMPLE_RATE
from studio.library import DEFAULTS
from studio.score.model import Note, Score
from studio.singing import suggested_transpose

SONGS = ["musicxml/foster_jeanie.mxl", "musicxml/schubert_heidenroeslein.mxl", "abc/amazing_grace.abc"]
LOW = {"en": "silas", "ja": "ren", "zh": "weiming", "ko": "minjun"}
VOICELESS = "ptkfsʃʧθ"


def _pitch(take: studio.Take) -> tuple[np.ndarray, np.ndarray]:
    """Praat's times and MIDI pitches, NaN where it hears no voice."""
    track = parselmouth.Sound(take.audio.astype(float), SAMPLE_RATE).to_pitch(0.005, 70, 1200)
    hertz = track.selected_array["frequency"]
    return track.xs(), 69 + 12 * np.log2(np.where(hertz > 0, hertz, np.nan) / 440)


def _song(score: Score, voice: str) -> list[str]:
    shift = suggested_transpose(score, voice)
    began = time.perf_counter()
    take = studio.sing(score, voice, transpose=shift)
    speed = take.duration / (time.perf_counter() - began)
    times, pitches = _pitch(take)
    voiced = ~np.isnan(pitches)
    heard = [pitches[voiced & (times > note.start) & (times < note.end)] for note in score.notes]
    in_tune = [
        len(at) and abs(np.median(at) - note.pitch - shift) < 0.25
        for at, note in zip(heard, score.notes, strict=True)
    ]
    onsets = times[1:][voiced[1:] & ~voiced[:-1]]
    beats = np.array([note.start for note in score.notes])
    after_voiceless = [
        beats[beats > word.start][0]
        for word in take.words
        if word.phonemes[0] in VOICELESS and word.phonemes[1] in "ˈˌ"
    ]
    late = [np.abs(onsets - beat).min() for beat in after_voiceless]
    return [f"{np.mean(in_tune):.1%} of {len(in_tune)}", f"{1000 * np.mean(late):.0f} ms", f"{speed:.0f}"]


def _range(voice: str, lowest: int) -> str:
    notes = (Note(("la", "tea", "moo")[i % 3], lowest + i, 0.5 + 0.6 * i, 0.6) for i in range(25))
    score = Score(tuple(notes))
    audio = studio.sing(score, voice).audio
    levels = [
        audio[int((note.start + 0.1) * SAMPLE_RATE) :][: SAMPLE_RATE // 4].std() for note in score.notes
    ]
    return f"{np.ptp(20 * np.log10(levels)):.1f} dB"


def words_heard(lyrics: list[str], language: str) -> float:
    """Lines take turns between the voices, and Whisper hears three at a time."""
    voices = [(LOW[language], 46), (DEFAULTS.get(language, "wren"), 58)]
    clips = []
    for at in range(0, len(lyrics), 3):
        voice, lowest = voices[at // 3 % 2]
        takes = (
            studio.sing(tune(words, lowest, at + i), voice, language=language)
            for i, words in enumerate(lyrics[at : at + 3])
        )
        clips.append(studio.Take.join(takes).audio)
    return error_rate([" ".join(lyrics)], [" ".join(transcribe(clips, SAMPLE_RATE, language))], language)


def run(data: Path) -> None:
    table("Song", "Voice", "Notes within 25 cents", "Vowel onset from the beat", "Times real time")
    for name in SONGS:
        for voice in ("silas", "wren"):
            row(Path(name).stem, voice, *_song(studio.read_score(data / "scores" / name), voice))
    table("Sung", "Result")
    for voice, lowest in (("silas", 43), ("wren", 57)):
        row(f"Spread of level over two octaves, {voice}", _range(voice, lowest))
    lyrics = [line.split("\t") for line in lines("lyrics")]
    for language in LOW:
        errors = words_heard([words for code, words in lyrics if code == language], language)
        row(f"{'WER' if language == 'en' else 'CER'}, {language}", f"{errors:.1%}")
