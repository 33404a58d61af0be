"""A take on disk, which can be read anywhere while it grows: a book costs no more memory than a line."""

import json
import secrets
import shutil
import sqlite3
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from studio.errors import InputError
from studio.grid import ENVELOPE_HOP, ENVELOPE_RATE, SAMPLE_RATE
from studio.plan import Plan
from studio.settings import Settings
from studio.take import Attention, Take, TimedWord
from studio.text.script import Delivery, as_ipa
from studio.voice import SHAPE, Voice

FULL_SCALE = 32768
LEAD = 0.05  # seconds ahead of its first word at which a sentence becomes the current one
LONGEST_TEXT = 50_000  # characters that a text box takes without slowing down
_GLIMPSE = SAMPLE_RATE // 4  # samples read for one bar of the waveform
_NONE = np.zeros(0)
_NO_PLAN = Plan("", _NONE, _NONE, _NONE, _NONE, _NONE)  # a plan is twice its audio's size, and is not read
_NO_SETTINGS = Settings(Voice("", np.zeros(SHAPE, np.float16)))
_SCHEMA = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE words (sentence INTEGER, start REAL, word TEXT);
    CREATE INDEX by_sentence ON words (sentence); CREATE INDEX by_start ON words (start);
"""

Kind = Literal["speech", "dub", "song", "conversion", "clip"]


def _as_json(word: TimedWord) -> str:
    return json.dumps(vars(word) | {"delivery": vars(word.delivery), "plan": None})


def _from_json(text: str) -> TimedWord:
    stored = json.loads(text)
    delivery = stored["delivery"]
    if delivery["feeling"] is not None:
        delivery["feeling"] = tuple(map(tuple, delivery["feeling"]))
    rebuilt = {
        "delivery": Delivery(**delivery),
        "offsets": tuple(stored["offsets"]),
        "plan": _NO_PLAN,
    }
    return TimedWord(**stored | rebuilt)


def _written(words: list[TimedWord]) -> str:
    sentences = groupby(words, lambda word: word.sentence)
    return " ".join("".join(word.written for word in group).strip() for _, group in sentences)


class GoneError(InputError):
    def __init__(self) -> None:
        super().__init__("The server no longer has that take: make it again.")


class Reel:
    def __init__(
        self, parent: Path, settings: Settings | None, kind: Kind = "speech", label: str = ""
    ) -> None:
        """A sound that is only to be played needs no settings."""
        self.name = secrets.token_hex(8)
        self.folder, self.kind, self.label = parent / self.name, kind, label
        self.settings = settings or _NO_SETTINGS
        self.text = ""  # as it was typed, with its markup
        self.samples = self.sentences = 0
        self.voices: dict[str, None] = {}  # their names, in order of appearance
        self.cue = 0.0  # seconds at which playing starts
        self.download: Path | None = None
        self.folder.mkdir(parents=True)
        self._maps: list[dict[str, Any]] = []
        self._gone, self._lock = False, threading.RLock()
        self.append_sound(np.zeros(0))
        self._words = sqlite3.connect("", check_same_thread=False)  # it opens a file only when it grows large
        self._words.executescript(_SCHEMA)

    @property
    def seconds(self) -> float:
        return self.samples / SAMPLE_RATE

    @property
    def title(self) -> str:
        return (_written(self.words(0, 3)) or self.text or self.label or "Untitled")[:120]

    def script(self) -> str:
        """What it says: as that was typed if it is known, and nothing if it is too long for a text box."""
        if self.text or self.seconds > LONGEST_TEXT / 10:
            return self.text
        text = _written(self.words(0, self.sentences))
        return text if len(text) <= LONGEST_TEXT else ""

    def append(self, piece: Take) -> None:
        words = [word.moved(self.seconds) for word in piece.words]
        rows = [(word.sentence, word.start, _as_json(word)) for word in words]
        with self._open(), self._words:
            for attention in piece.attention:
                self._keep_map(attention.moved(self.seconds))
            self.append_sound(piece.audio, piece.f0)
            self._words.executemany("INSERT INTO words VALUES (?, ?, ?)", rows)
            named = [word.delivery.voice for word in words] or [None] * (self.kind == "conversion")
            self.voices = self.voices | {name or self.settings.voice.name: None for name in named}
            self.sentences = words[-1].sentence + 1 if words else self.sentences

    def append_sound(self, audio: np.ndarray, f0: ArrayLike = ()) -> None:
        pcm = np.rint(audio * FULL_SCALE).clip(-FULL_SCALE, FULL_SCALE - 1).astype("<i2")
        with self._open():
            for name, values in (("audio", pcm), ("f0", np.asarray(f0, "<f4"))):
                with (self.folder / name).open("ab") as file:
                    file.write(values.tobytes())
            self.samples += len(pcm)

    def pcm(self, first: int, count: int) -> bytes:
        """16-bit samples: as many of those asked for as there are."""
        return self._read("audio", 2 * min(first, self.samples), 2 * max(0, min(count, self.samples - first)))

    def audio(self, first: int, count: int) -> np.ndarray:
        return np.frombuffer(self.pcm(first, count), "<i2") / np.float32(FULL_SCALE)

    def f0(self, first: int, count: int) -> np.ndarray:
        return np.frombuffer(self._read("f0", 4 * min(first, self.samples), 4 * count), "<f4")

    def levels(self, bars: int) -> list[int]:
        """The waveform, as peaks from 0 to 100. A long take is sampled, so the cost is bounded."""
        width = self.samples / bars
        glimpses = np.zeros((bars, min(_GLIMPSE, int(width))), "<i2")
        with self._open(), (self.folder / "audio").open("rb", buffering=0) as file:
            for bar, glimpse in enumerate(glimpses):
                file.seek(2 * int(bar * width))
                file.readinto(glimpse.data)
        peaks = np.maximum(glimpses.max(1, initial=0), -glimpses.min(1, initial=0).astype(int))
        return np.rint(100 * peaks / FULL_SCALE).astype(int).tolist()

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

    def attention(self, at: float) -> dict[str, Any]:
        """The last map to have begun, or else the first, in percent of its peak, and when it is so."""
        with self._open():
            changes = [0, *(one["start"] for one in self._maps[1:])]
            index = bisect_right(changes, at) - 1
            found = self._maps and self._maps[index] | {
                "weights": np.load(self.folder / f"map-{index}.npy").tolist()
            }
        return {"map": found or None, "from": changes[index], "to": [*changes, None][index + 1]}

    def discard(self) -> None:
        with self._lock:
            self._gone = True
            self._words.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _keep_map(self, attention: Attention) -> None:
        percent = 100 * (weights := attention.weights.astype(np.float32)) / max(weights.max(initial=0), 1e-6)
        np.save(self.folder / f"map-{len(self._maps)}", np.rint(percent).astype(np.uint8))
        labels = tuple(map(as_ipa, attention.labels)) if self.kind == "song" else attention.labels
        self._maps.append({"start": attention.start, "end": attention.end, "labels": labels})

    def _read(self, name: str, first: int, count: int) -> bytes:
        with self._open(), (self.folder / name).open("rb") as file:
            file.seek(first)
            return file.read(count)

    def _select(self, column: str, first: float, end: float) -> list[TimedWord]:
        query = f"SELECT word FROM words WHERE {column} >= ? AND {column} < ? ORDER BY {column}, rowid"
        with self._open():
            return [_from_json(word) for (word,) in self._words.execute(query, [first, end])]

    @contextmanager
    def _open(self) -> Iterator[None]:
        with self._lock:
            if self._gone:
                raise GoneError
            yield
