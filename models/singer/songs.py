"""Scores for recordings that have only timed phonemes: a note for each mora, from its sung pitch."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyopenjtalk

from models.corpus import Row, recording, table
from studio.audio.activity import levelled
from studio.audio.analysis import analyse
from studio.envelope import Envelope
from studio.grid import ENVELOPE_RATE
from studio.pitch import frame_times
from studio.score.model import Note, Score
from studio.text.languages.kana import MORAS, SMALL_GLIDES, SMALL_VOWELS

HELD_OUT = [f"pjs/pjs{number:03}.opus" for number in range(91, 101)]  # the benchmark's
SILENCE = ("pau", "sil", "br")
CHANGE_COST = 25  # of a new note within a mora, in frames a semitone out


@dataclass(frozen=True)
class Song:
    score: Score
    consonants: dict[float, float]  # seconds of them ahead of the vowel that starts at each time
    audio: np.ndarray
    envelope: Envelope
    pitch: np.ndarray  # MIDI, at each Envelope frame, less the singer's tuning


def labelled(data: Path) -> list[Row]:
    rows = table(data / "singing" / "manifest.tsv")
    return [row for row in rows if (data / "singing" / row["path"]).with_suffix(".phones.tsv").exists()]


@cache
def _kana() -> dict[str, str]:
    """By OpenJTalk's phonemes, which the labels use."""
    usual = [kana for kana in MORAS if kana not in "ァィゥェォャュョヮヰヱヲヵヶヂヅーッ"]
    pairs = [kana + small for kana in usual for small in SMALL_GLIDES | SMALL_VOWELS]
    return {str(pyopenjtalk.g2p(kana)).replace(" ", "").lower(): kana for kana in reversed(usual + pairs)}


def _moras(phones: list[Row]) -> Iterator[tuple[str, float, float, float]]:
    """Kana, and when its consonants start, its vowel starts and its vowel ends."""
    onset: list[Row] = []
    for phone in phones:
        if phone["phone"] in SILENCE:
            onset = []
        elif phone["phone"] in "aiueoAIUEON":
            sounds = "".join(one["phone"] for one in [*onset, phone] if one["phone"] != "cl").lower()
            kana = next(_kana()[sounds[skip:]] for skip in range(len(sounds)) if sounds[skip:] in _kana())
            yield kana, float((onset or [phone])[0]["start"]), float(phone["start"]), float(phone["end"])
            onset = []
        else:
            onset.append(phone)


def _notes_within(pitch: np.ndarray) -> np.ndarray:
    """A whole pitch for each frame, by the cheapest path."""
    choices = np.arange(np.floor(pitch.min()), pitch.max() + 1)
    costs, steps = np.zeros(len(choices)), []
    for value in pitch:
        stays = costs <= costs.min() + CHANGE_COST
        steps.append(np.where(stays, np.arange(len(choices)), costs.argmin()))
        costs = np.minimum(costs, costs.min() + CHANGE_COST) + np.abs(choices - value).clip(max=1.5)
    path = [costs.argmin()]
    for step in steps[:0:-1]:
        path.append(step[path[-1]])
    return choices[path[::-1]].astype(int)


def song(path: Path) -> Song:
    audio = levelled(recording(path))
    analysis = analyse(audio)
    times, pitch = frame_times(len(analysis.f0)), 69 + 12 * np.log2(analysis.f0 / 440)
    pitch -= np.angle(np.exp(2j * np.pi * pitch[analysis.envelope.voiced]).sum()) / (2 * np.pi)
    moras, notes = list(_moras(table(path.with_suffix(".phones.tsv")))), []
    for (kana, _, start, end), following in zip(moras, [*moras[1:], None], strict=True):
        first = np.searchsorted(times, start)
        whole = _notes_within(pitch[first : max(np.searchsorted(times, end), first + 1)])
        changes = np.flatnonzero(np.diff(whole, prepend=0))
        until = following[2] if following and following[1] - end < 0.01 else end
        edges = np.append(start + changes / ENVELOPE_RATE, until).tolist()
        notes += [
            Note(None if index else kana, int(whole[change]), edges[index], edges[index + 1] - edges[index])
            for index, change in enumerate(changes)
        ]
    consonants = {start: start - onset for _, onset, start, _ in moras}
    return Song(Score(tuple(notes), language="ja"), consonants, audio, analysis.envelope, pitch)
