"""What the benchmarks share: their sentences, their rows, a clock, and a memory for the judges' scores."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

TEXTS = Path(__file__).with_name("texts")
SCORES = Path(__file__).parent.parent / "work" / "scores"
GLANCE = 0.2  # seconds


class Figure(NamedTuple):
    """A row of the table of quality, less its area."""

    measure: str
    ours: str
    beside: str = ""


class Timing(NamedTuple):
    """A row of the table of speed."""

    work: str
    python: str = ""
    http: str = ""
    page: str = ""
    command: str = ""
    cold: str = ""
    beside: str = ""


def lines(name: str) -> list[str]:
    return (TEXTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def listed(values: Iterable[float], *forms: str) -> str:
    """Each value in its own format, or all in the one."""
    return ", ".join(map(format, values, cycle(forms)))


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def settle(least: float = 0.6, most: float = 8) -> None:
    """Wait until the machine has finished what the last action set off, on Linux."""

    def busy() -> float:
        return sum(map(int, Path("/proc/stat").read_text().split()[1:4])) / os.sysconf("SC_CLK_TCK")

    time.sleep(least)
    for _ in range(int(most / GLANCE)):
        before = busy()
        time.sleep(GLANCE)
        if busy() - before < GLANCE / 4:
            return


def gigabytes(process: int | str, measure: str) -> float:
    """Of memory, on Linux."""
    return int(Path(f"/proc/{process}/status").read_text().split(f"{measure}:")[1].split()[0]) * 1024 / 1e9


def melisma(*arguments: object) -> None:
    """The command, in this process."""
    from studio.cli import app

    app(list(map(str, arguments)), standalone_mode=False)


def remembered(
    name: str, clips: Sequence[np.ndarray], judge: Callable[[Sequence[np.ndarray]], list]
) -> list[Any]:
    """A judge's verdicts, kept under a hash of the audio so that only what has changed is judged again."""
    digest = hashlib.sha256(b"".join(clip.tobytes() for clip in clips)).hexdigest()[:24]
    path = SCORES / f"{name}-{digest}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(judge(clips)))
        draft.replace(path)
    return json.loads(path.read_text())
