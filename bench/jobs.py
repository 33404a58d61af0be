"""Every job at three sizes, through Python, HTTP, the page and the command."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import soundfile

import studio
from bench.callers import Caller, serving
from bench.common import Timing, lines, melisma, timed
from bench.page import opened
from bench.songs import tune
from studio.grid import SAMPLE_RATE
from studio.score.model import Note, Score
from studio.score.writing import write_score

SIZES = ("word", "paragraph", "chapter")
PARAGRAPHS = 3  # of speech, since one is over too soon to time well
CHAPTER = 15  # lines, which last about a minute
SECONDS = {"convert": (1, 20, 60), "clone": (3, 10, 30)}
LYRICS = (1, 4, 12)  # lines
TAGS = ("[happy]", "[sad]", "[angry]", "[neutral]")


class Order(NamedTuple):
    job: str
    size: str
    given: Path  # text, a score or a recording

    @property
    def verb(self) -> str:
        return "say" if self.given.suffix == ".txt" else self.job

    @property
    def made(self) -> Path:
        return self.given.with_name(
            f"made-{self.given.stem}.{'safetensors' if self.job == 'clone' else 'wav'}"
        )

    @property
    def text(self) -> str:
        return self.given.read_text("utf-8")


def _texts(job: str) -> Iterator[tuple[str, str]]:
    """The first warms the interface. None is used twice, since a script remembers its sentences."""
    tags = iter(TAGS * 99)
    parts = [line.split(" | ") for line in lines("directed")]
    said = [" ".join(f"{next(tags)} {one}" if job == "timeline" else one for one in own) for own in parts]
    opening = "[happy] " * (job == "emotion")
    yield from (("", opening + " ".join(said[:2])), (SIZES[0], opening + "Tomorrow."))
    yield from ((SIZES[1], opening + " ".join(said[at : at + 5])) for at in range(2, 2 + 5 * PARAGRAPHS, 5))
    yield SIZES[2], opening + " ".join(said[-CHAPTER:])


def orders(folder: Path) -> Iterator[Order]:
    for job in ("say", "emotion", "timeline"):
        for number, (size, text) in enumerate(_texts(job)):
            (path := folder / f"{job}-{number}.txt").write_text(text, "utf-8")
            yield Order(job, size, path)
    for seed, (size, count) in enumerate(zip(("", *SIZES), (1, *LYRICS), strict=True)):
        write_score(_song(count, seed), path := folder / f"song-{size}.musicxml")
        yield Order("sing", size, path)
    speech = studio.say(" ".join(lines("en")[:25]), "silas").audio
    for job, lengths in SECONDS.items():
        for start, (size, seconds) in enumerate(zip(("", *SIZES), (3, *lengths), strict=True)):
            audio = speech[start * SAMPLE_RATE : (start + seconds) * SAMPLE_RATE]
            soundfile.write(path := folder / f"{job}-{size}.wav", audio, SAMPLE_RATE)
            yield Order(job, size, path)


def _song(count: int, seed: int) -> Score:
    notes: list[Note] = []
    for number, line in enumerate(lines("lyrics")[:count]):
        _, words = line.split("\t")
        start = notes[-1].end if notes else 0
        notes += [
            replace(note, start=start + note.start) for note in tune(words, 60, 20 * seed + number).notes
        ]
    return Score(tuple(notes))


def _in_python(order: Order) -> object:
    """As HTTP and the command do it, for which a timeline is plain markup."""
    if order.verb == "say":
        return studio.say(order.text, "wren")
    return (
        studio.clone(order.given) if order.job == "clone" else getattr(studio, order.job)(order.given, "wren")
    )


def _over_http(caller: Caller, order: Order) -> object:
    if order.verb == "say":
        return caller.speech(order.text, "wav")
    file = caller.upload(order.given.name, order.given.read_bytes())
    if order.job == "clone":
        return caller.call("clone", recordings=file, consent=True)
    return caller.fetch(order.job, voice="wren", **{"score" if order.job == "sing" else "recording": file})


def _arguments(order: Order) -> list[str]:
    given = [*["--file"] * (order.verb == "say"), order.given]
    options = ["--overwrite"] if order.job == "clone" else ["--voice", "wren"]
    if order.job == "sing":
        options += ["--transpose", "1"]  # or it would remember the phrases that Python has just sung
    return list(map(str, [order.verb, *given, *options, "-o", order.made]))


def _times(order: Order, caller: Caller, visit: Callable[[str, Path], float]) -> list[float]:
    """Seconds for Python as the page does it and as the others do, then HTTP, the page and the command."""
    script = timed(lambda: studio.Script(order.text, "wren").say()) if order.job == "timeline" else 0
    plain = timed(_in_python, order)
    if order.job == "clone" and order.size == SIZES[2]:  # slow, and they add no more than to a shorter one
        return [plain, plain, np.nan, np.nan, np.nan]
    http, page = timed(_over_http, caller, order), visit(order.job, order.given)
    return [script or plain, plain, http, page, timed(melisma, *_arguments(order))]


def _row(alike: list[Order], times: np.ndarray) -> Timing:
    middle = np.argsort(times[:, 0])[len(alike) // 2]
    order, (seconds, plain) = alike[middle], times[middle, :2]
    sound = soundfile.info(order.given if order.given.suffix == ".wav" else order.made).duration
    shares = np.median(times[:, 2:] / times[:, [1, 0, 1]], axis=0) - 1
    http, page, command = ("" if np.isnan(share) else f"{round(100 * share):+}%" for share in shares)
    cold = beside = ""
    if order.size == SIZES[1]:
        started = [sys.executable, "-m", "studio", *_arguments(order)]
        cold = f"{timed(subprocess.run, started, check=True, capture_output=True):.1f} s"
    if order.job == "timeline":
        beside = f"As plain markup {plain:.2f} s"
    if order.job == "clone":
        beside = f"Instant {timed(studio.clone, order.given, fit=False):.2f} s"
    work = (
        f"Clone, from {sound:.0f} s" if order.job == "clone" else f"{order.job.capitalize()}, {sound:.0f} s"
    )
    return Timing(work, f"{seconds:.2f} s, {sound / seconds:.1f}×", http, page, command, cold, beside)


def run() -> Iterator[Timing]:
    """The warm interfaces take each order in turn, so that they meet the same machine.

    The API and the page have a server each, since a server remembers what it has sung.
    """
    with TemporaryDirectory() as folder, serving() as api, serving() as site, opened(site.address) as page:
        caller = Caller(api.address, 0)
        caller.voice = "wren"
        for (_, size), group in groupby(orders(Path(folder)), lambda order: order[:2]):
            alike = list(group)
            times = np.array([_times(order, caller, page.timed) for order in alike])
            if size:
                yield _row(alike, times)
