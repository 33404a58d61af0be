"""Each job from Python on the GPU, beside the same machine's processor."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import studio
from bench.common import lines, timed
from bench.songs import song
from studio.grid import SAMPLE_RATE

RUNS = 3  # each on input of its own, after one that warms the job


def _jobs() -> dict[str, Callable[[int], float]]:
    """Each takes the number of the run, and gives the seconds of sound."""
    said = lines("en") + [line.replace(" | ", " ") for line in lines("directed")]
    speech = studio.say(" ".join(said[:30]), "silas").audio

    def text(run: int, sentences: int) -> str:
        return " ".join(said[50 + 5 * run :][:sentences])

    def recording(run: int, seconds: int) -> tuple[np.ndarray, int]:
        return speech[run * SAMPLE_RATE :][: seconds * SAMPLE_RATE], SAMPLE_RATE

    def clone(run: int) -> float:
        studio.clone(recording(run, 10))
        return 10

    return {
        "Say a sentence": lambda run: studio.say(said[5 * run]).duration,
        "Say 5 sentences": lambda run: studio.say(text(run, 5)).duration,
        "Say 40 sentences": lambda run: studio.say(text(run, 40)).duration,
        "Say 5 sentences, full engine": lambda run: studio.say(text(run, 5), engine="full").duration,
        "Sing 4 lines": lambda run: studio.sing(song(4, run)).duration,
        "Convert 20 s": lambda run: studio.convert(recording(run, 20), "wren").duration,
        "Clone from 10 s": clone,
    }


def _timings(device: str) -> dict[str, str]:
    os.environ["MELISMA_DEVICE"], found = device, {}
    for name, job in _jobs().items():
        sounds: list[float] = []
        seconds = np.array([timed(sounds.extend, map(job, [run])) for run in range(1 + RUNS)])
        found[name] = f"{np.median(seconds[1:]):.2f} s, {np.median((sounds / seconds)[1:]):.0f}×"
    return found


def run() -> Iterator[tuple[str, str, str]]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        gpu, cpu = (fresh.submit(_timings, device).result() for device in ("cuda", "cpu"))
    return ((name, gpu[name], cpu[name]) for name in gpu)
