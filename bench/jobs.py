"""Every job at three sizes, through Python, HTTP, the page and the command."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import cycle, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import soundfile

import studio
from bench.callers import Caller, serving
from bench.common import Timing, lines, melisma, timed
from bench.page import opened
from bench.songs import song
from studio.grid import SAMPLE_RATE
from studio.score.writing import write_score

SIZES = ("word", "paragraph", "chapter")
RUNS = {"convert": (3, 5, 1), "clone": (1, 1, 1)}  # of each size, where they are not the usual
USUAL_RUNS = (3, 9, 3)
WORDS = ("Tomorrow.", "Careful!", "Nobody?")
SENTENCES = (5, 15)  # which last about 20 and 60 seconds
SECONDS = {"convert": (1, 20, 60), "clone": (3, 10, 30)}
LYRICS = (1, 4, 12)  # lines
TAGS = ("[happy] ", "[sad] ", "[angry] ", "[neutral] ")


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


def _sizes(job: str) -> Iterator[tuple[int, int]]:
    """Each run's number and size. The first is a paragraph that only warms the interfaces."""
    return enumerate([1, *np.repeat(range(len(SIZES)), RUNS.get(job, USUAL_RUNS))])


def _text(job: str, number: int, size: int) -> str:
    """A timeline has a rate of its own each time, since a script remembers its sentences."""
    opening = {"emotion": "[happy] ", "timeline": f"[rate:{1 + number / 100:.2f}] "}.get(job, "")
    if not size:
        return opening + WORDS[number % len(WORDS)]
    said = islice(cycle(lines("directed")), 5 * number, 5 * number + SENTENCES[size - 1])
    parts = (part for line in said for part in line.split(" | "))
    tags = cycle(TAGS if job == "timeline" else [""])
    return opening + " ".join(tag + part for tag, part in zip(tags, parts, strict=False))


def orders(folder: Path) -> Iterator[Order]:
    speech = studio.say(" ".join(lines("en")[:30]), "silas").audio
    for job in ("say", "emotion", "timeline", "sing", *SECONDS):
        for number, size in _sizes(job):
            suffix = ".wav" if job in SECONDS else ".musicxml" if job == "sing" else ".txt"
            path = folder / f"{job}-{number}{suffix}"
            if job in SECONDS:
                seconds = SECONDS[job][size] if number else 3
                soundfile.write(path, speech[number * SAMPLE_RATE :][: seconds * SAMPLE_RATE], SAMPLE_RATE)
            elif job == "sing":
                write_score(song(LYRICS[size], number), path)
            else:
                path.write_text(_text(job, number, size), "utf-8")
            yield Order(job, SIZES[size] if number else "", path)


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
