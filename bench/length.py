"""How the time and the memory of `melisma say` grow with its text. Memory is read from Linux's /proc."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import studio
from bench.common import Timing, gigabytes, lines, listed, melisma, timed


def book(repeats: int) -> str:
    """Shuffled, so that passes differ in length as they do in a book."""
    random = np.random.default_rng(0)
    shuffled = (random.permutation(lines("en")).reshape(-1, 5) for _ in range(repeats))
    return "\n\n".join(" ".join(paragraph) for page in shuffled for paragraph in page)


def _spoken(text: str) -> tuple[float, float]:
    """Seconds, and the process's peak so far."""
    with TemporaryDirectory() as folder:
        return timed(melisma, "say", text, "-o", Path(folder, "out.wav")), gigabytes("self", "VmHWM")


def run() -> Iterator[Timing]:
    texts = " ".join(lines("en")[:5]), book(1), book(10)
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        (_, short, long), peaks = zip(*fresh.map(_spoken, texts), strict=True)
    list(studio.phonemes(texts[1]))  # to load the lexicon
    reading = timed(lambda: list(studio.phonemes(texts[1])))
    yield Timing("Text handling", f"{reading / short:.1%} of the time")
    yield Timing("Ten times the text", command=f"{long / short:.1f} times as long")
    yield Timing("Peak memory: 5, 50, 500 sentences", command=f"{listed(peaks, '.2f')} GB")
