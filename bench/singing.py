"""Tuning, level, timing and words of sung audio, in a low and a high voice."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.signal import butter, sosfilt

import studio
from bench.common import Figure, lines, listed
from bench.judges import error_rate, praat_pitch, transcribe
from bench.songs import tune
from studio.grid import SAMPLE_RATE
from studio.library import DEFAULTS
from studio.score.model import Note, Score
from studio.singing import suggested_transpose
from studio.timing import STOPS

SONGS = ["musicxml/foster_jeanie.mxl", "musicxml/schubert_heidenroeslein.mxl", "abc/amazing_grace.abc"]
LOW = {"en": "silas", "ja": "ren", "zh": "weiming", "ko": "minjun"}
LOWEST = {"silas": 43, "wren": 57}  # the MIDI pitch that each one's scale starts from
VOICELESS = "ptkfsʃʧθ"


def _song(score: Score, voice: str) -> list[float]:
    """The share of notes in tune, the onsets' error and drift in milliseconds, and the clicks."""
    shift = suggested_transpose(score, voice)
    take = studio.sing(score, voice, transpose=shift)
    times, pitches = praat_pitch(take.audio, SAMPLE_RATE)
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
    late = np.array([onsets[np.abs(onsets - beat).argmin()] - beat for beat in after_voiceless]) * 1000
    first, last = np.array_split(late, 2)
    return [np.mean(in_tune), np.abs(late).mean(), abs(np.median(last) - np.median(first)), _clicks(take)]


def _clicks(take: studio.Take) -> int:
    """Audible milliseconds of treble that stand 15 dB over all from 3 to 20 ms away on either side.

    The burst of a stop is meant to be one, and is not counted.
    """
    treble = sosfilt(butter(4, 6000, "highpass", fs=SAMPLE_RATE, output="sos"), take.audio)
    power = np.square(treble[: len(treble) // 24 * 24]).reshape(-1, 24).mean(axis=1)
    around = maximum_filter(power, footprint=np.abs(np.arange(-20, 21)) >= 3)
    for stop in (phoneme for phoneme in take.phonemes if phoneme.symbol in STOPS):
        power[int(1000 * stop.start) : int(1000 * stop.end) + 30] = 0
    return int(((power > 30 * around) & (power > 1e-6)).sum())


def _long_note(voice: str, pitch: int) -> tuple[float, float]:
    audio = studio.sing(Score((Note("far", pitch, 0.5, 8),)), voice).audio[SAMPLE_RATE : 8 * SAMPLE_RATE]
    cents = [100 * np.nanmedian(part) for part in np.array_split(praat_pitch(audio, SAMPLE_RATE)[1], 14)]
    return np.ptp(cents), np.ptp(20 * np.log10(audio.reshape(14, -1).std(axis=1)))


def _range(voice: str, lowest: int) -> float:
    notes = (Note(("la", "tea", "moo")[i % 3], lowest + i, 0.5 + 0.6 * i, 0.6) for i in range(25))
    score = Score(tuple(notes))
    audio = studio.sing(score, voice).audio
    levels = [
        audio[int((note.start + 0.1) * SAMPLE_RATE) :][: SAMPLE_RATE // 4].std() for note in score.notes
    ]
    return np.ptp(20 * np.log10(levels))


def _errors(lyrics: list[str], clips: list[np.ndarray], language: str) -> float:
    """Whisper hears three lines at a time."""
    windows = [np.concatenate(clips[at : at + 3]) for at in range(0, len(clips), 3)]
    heard = " ".join(transcribe(windows, SAMPLE_RATE, language))
    return error_rate([" ".join(lyrics)], [heard], language)


def _sung(lyrics: list[str], language: str) -> list[studio.Take]:
    """Lines take turns, by threes, between a low and a high voice."""
    voices = cycle(3 * [(LOW[language], 46)] + 3 * [(DEFAULTS.get(language, "wren"), 58)])
    return [
        studio.sing(tune(words, lowest, seed), voice, language=language)
        for seed, (words, (voice, lowest)) in enumerate(zip(lyrics, voices, strict=False))
    ]


def _mixed(own: list[str], english: list[str], language: str) -> list[float]:
    """Each line runs on into an English one. It is cut where the language changes, and the halves judged."""
    takes = _sung([f"{first} {second}" for first, second in zip(own, english, strict=True)], language)
    changes = [next(word.start for word in take.words if word.language.startswith("en")) for take in takes]
    halves = [np.split(take.audio, [int(at * SAMPLE_RATE)]) for take, at in zip(takes, changes, strict=True)]
    firsts, seconds = ([np.pad(pair[side], 6000) for pair in halves] for side in (0, 1))
    alone = [take.audio for take in _sung(english, language)]
    return [_errors(own, firsts, language), _errors(english, alone, "en"), _errors(english, seconds, "en")]


def _lyrics() -> Iterator[Figure]:
    written = [line.split("\t") for line in lines("lyrics")]
    lyrics = {language: [words for code, words in written if code == language] for language in LOW}
    english, *alone = (
        _errors(own, [take.audio for take in _sung(own, language)], language)
        for language, own in lyrics.items()
    )
    yield Figure("WER of English lyrics", f"{english:.1%}")
    others = list(LOW)[1:]
    mixed = [_mixed(lyrics[code], lyrics["en"][: len(lyrics[code])], code) for code in others]
    own, english_alone, english_mixed = (listed(column, ".1%") for column in np.transpose(mixed))
    yield Figure(f"CER of lyrics in {', '.join(others)}", listed(alone, ".1%"))
    yield Figure("Mixed lines: CER of those halves", own)
    yield Figure(
        "Mixed lines: WER of the English halves", english_mixed, f"Alone, in those voices {english_alone}"
    )


def run(data: Path) -> Iterator[Figure]:
    scores = [studio.read_score(data / "scores" / name) for name in SONGS]
    in_tune, late, drift, clicks = np.transpose([_song(score, voice) for score in scores for voice in LOWEST])
    yield Figure("Notes within 25 cents, by song", f"{in_tune.min():.1%} to {in_tune.max():.1%}")
    yield Figure(
        "Onset of voice from the beat, by song; worst drift",
        f"{late.min():.0f} to {late.max():.0f} ms; {drift.max():.0f} ms",
    )
    yield Figure("Clicks", f"{clicks.sum():.0f}")
    level = max(_range(voice, lowest) for voice, lowest in LOWEST.items())
    cents, swell = np.max([_long_note(voice, lowest + 10) for voice, lowest in LOWEST.items()], axis=0)
    yield Figure(
        "Worst spread over two octaves; over an 8 s note",
        f"{level:.1f} dB; {cents:.0f} cents, {swell:.1f} dB",
    )
    yield from _lyrics()
