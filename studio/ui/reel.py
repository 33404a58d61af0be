"""A take on disk, which can be read anywhere while it grows: a book costs no more memory than a line."""

import json
import secrets
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import numpy as np

from studio.errors import InputError
from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE, SAMPLE_RATE
from studio.plan import Plan
from studio.settings import Settings
from studio.take import Take, TimedWord
from studio.text.script import Delivery

FULL_SCALE = 32768
LEAD = 0.05  # seconds ahead of its first word at which a sentence becomes the current one
_GLIMPSE = SAMPLE_RATE // 4  # samples read for one bar of the waveform
_NO_PLAN = Plan("", *[np.zeros(0)] * 5)  # a plan is twice the size of its audio, and nothing here reads it
_SCHEMA = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE words (sentence INTEGER, start REAL, word TEXT);
    CREATE INDEX by_sentence ON words (sentence); CREATE INDEX by_start ON words (start);
"""

Kind = Literal["speech", "dub", "song"]


def _as_json(word: TimedWord) -> str:
    return json.dumps(vars(word) | {"delivery": asdict(word.delivery), "plan": None})


def _from_json(text: str) -> TimedWord:
    stored = json.loads(text)
    rebuilt = {
        "delivery": Delivery(**stored["delivery"]),
        "offsets": tuple(stored["offsets"]),
        "plan": _NO_PLAN,
    }
    return TimedWord(**stored | rebuilt)


class GoneError(InputError):
    def __init__(self) -> None:
        super().__init__("The server no longer has that take: make it again.")


class Reel:
    def __init__(self, parent: Path, settings: Settings, kind: Kind = "speech") -> None:
        self.name = secrets.token_hex(8)
        self.folder, self.settings, self.kind = parent / self.name, settings, kind
        self.samples = self.sentences = 0
        self.voices: dict[str, None] = {}  # their names, in order of appearance
        self.cue = 0.0  # seconds at which playing starts
        self.download: Path | None = None
        self.folder.mkdir(parents=True)
        self._audio, self._f0 = ((self.folder / name).open("a+b", buffering=0) for name in ("audio", "f0"))
        self._words = sqlite3.connect(self.folder / "words", check_same_thread=False)
        self._words.executescript(_SCHEMA)
        self._lock = threading.RLock()

    @property
    def seconds(self) -> float:
        return self.samples / SAMPLE_RATE

    def append(self, piece: Take) -> None:
        words = [word.moved(self.seconds) for word in piece.words]
        rows = [(word.sentence, word.start, _as_json(word)) for word in words]
        pcm = np.rint(piece.audio * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype("<i2")
        with self._open(), self._words:
            self._audio.write(pcm.tobytes())
            self._f0.write(piece.f0.astype("<f4").tobytes())
            self._words.executemany("INSERT INTO words VALUES (?, ?, ?)", rows)
            self.voices = self.voices | {
                word.delivery.voice or self.settings.voice.name: None for word in words
            }
            self.samples += len(pcm)
            self.sentences = words[-1].sentence + 1 if words else self.sentences

    def pcm(self, first: int, count: int) -> bytes:
        """16-bit samples: as many of those asked for as there are."""
        with self._open():
            self._audio.seek(2 * min(first, self.samples))
            return self._audio.read(2 * max(0, min(count, self.samples - first)))

    def audio(self, first: int, count: int) -> np.ndarray:
        return np.frombuffer(self.pcm(first, count), "<i2") / np.float32(FULL_SCALE)

    def f0(self, first: int, count: int) -> np.ndarray:
        with self._open():
            self._f0.seek(4 * min(first, self.samples))
            return np.frombuffer(self._f0.read(4 * count), "<f4")

    def levels(self, bars: int) -> list[int]:
        """The waveform, as peaks from 0 to 100. A long take is sampled, so the cost is bounded."""
        width = self.samples / bars
        glimpses = (self.audio(int(bar * width), min(_GLIMPSE, int(width))) for bar in range(bars))
        return [round(100 * float(np.abs(glimpse).max(initial=0))) for glimpse in glimpses]

    def sentence_at(self, seconds: float) -> int:
        """The last one to have begun, or else the first."""
        query = "SELECT sentence FROM words WHERE start <= ? ORDER BY start DESC LIMIT 1"
        with self._open():
            return (self._words.execute(query, [seconds + LEAD]).fetchone() or [0])[0]

    def words(self, sentence: int, count: int = 1) -> list[TimedWord]:
        return self._select("sentence", sentence, sentence + count)

    def excerpt(self, start: float, end: float) -> Take:
        """With the words that begin in it, timed from its own start."""
        first, last = (max(0, round(seconds * ENVELOPE_RATE)) for seconds in (start, end))
        f0 = self.f0(first, last - first)
        words = self._select("start", first / ENVELOPE_RATE, last / ENVELOPE_RATE)
        audio = self.audio(first * ENVELOPE_HOP, (last - first) * ENVELOPE_HOP)
        return Take(audio, [word.moved(-first / ENVELOPE_RATE) for word in words], f0, self.settings)

    def discard(self) -> None:
        with self._lock:
            for store in (self._audio, self._f0, self._words):
                store.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _select(self, column: str, first: float, end: float) -> list[TimedWord]:
        query = f"SELECT word FROM words WHERE {column} >= ? AND {column} < ? ORDER BY {column}, rowid"
        with self._open():
            return [_from_json(word) for (word,) in self._words.execute(query, [first, end])]

    @contextmanager
    def _open(self) -> Iterator[None]:
        with self._lock:
            if self._audio.closed:
                raise GoneError
            yield
