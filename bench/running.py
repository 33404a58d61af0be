"""Which parts each command has, and how they are run and printed. A part is a function that yields rows."""

import importlib
import inspect
import os
import sys
import time
import traceback
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any, NamedTuple

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
QUIET = {"TRANSFORMERS_VERBOSITY": "error", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}


@dataclass(frozen=True)
class Suite:
    header: tuple[str, ...]  # with none, each part is a table, and yields its header first
    parts: dict[str, float]  # modules, in the order of their rows, and their rough minutes on one core
    without_data: tuple[str, ...] = ()
    function: str = "run"
    side_by_side: bool = True


SUITES = {
    "speed": Suite(
        ("Work", "Python", "HTTP", "Page", "Command", "Command from cold", "Beside it"),
        dict.fromkeys(TIMED := ("peers", "length", "jobs", "clones", "load"), 0),
        without_data=TIMED,
        side_by_side=False,
    ),
    "gpu": Suite(("Work", "GPU", "The same machine's processor"), {"gpu": 0}, ("gpu",), side_by_side=False),
    "quality": Suite(
        ("Area", "Measure", "Melisma", "Beside it"),
        {"speech": 48, "voices": 1, "resynthesis": 4, "timing": 3, "languages": 8, "singing": 3, "nuance": 1}
        | {"cloning": 12, "readings": 5, "conversion": 10, "emotions": 10, "directing": 10},
        without_data=("speech", "voices", "timing", "languages"),
    ),
    "ablations": Suite((), {"conversion": 10, "directing": 20}, function="ablations"),
}


class Outcome(NamedTuple):
    rows: list[Sequence[str]]
    is_whole: bool


def _markdown(rows: Iterable[Sequence[str]]) -> list[str]:
    return ["|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in rows]


def _table(header: Sequence[str], *rows: Sequence[str]) -> str:
    return "\n".join([*_markdown([header]), "|---" * len(header) + "|", *_markdown(rows)])


def measured(suite: Suite, part: str, options: dict[str, Any]) -> Outcome:
    """A part that fails keeps the rows that it had made."""
    area = [part.capitalize()] if "Area" in suite.header else []
    rows: list[Sequence[str]] = []
    began, is_whole = time.perf_counter(), True
    try:
        with redirect_stdout(sys.stderr):  # some judges print as they load
            run = getattr(importlib.import_module(f"bench.{part}"), suite.function)
            for row in run(*(options[name] for name in inspect.signature(run).parameters)):
                rows.append([*area, *row])
    except Exception:
        traceback.print_exc()
        is_whole = False
    news = f"{part} {'took' if is_whole else 'FAILED after'} {(time.perf_counter() - began) / 60:.1f} minutes"
    print("\n".join([news, *_markdown(rows), ""]), file=sys.stderr, flush=True)
    return Outcome(rows, is_whole)


def _side_by_side(suite: Suite, parts: list[str], options: dict[str, Any]) -> dict[str, Outcome]:
    """A worker keeps its models and clones from part to part. One that dies takes only its part with it."""
    os.environ.update(ONE_THREAD)
    waiting = deque(sorted(parts, key=lambda part: -suite.parts[part]))
    outcomes = dict.fromkeys(parts, Outcome([], False))

    def work() -> None:
        while waiting:
            with ProcessPoolExecutor(1, get_context("spawn")) as worker, suppress(IndexError):
                try:
                    while part := waiting.popleft():
                        outcomes[part] = worker.submit(measured, suite, part, options).result()
                except BrokenProcessPool:
                    print(f"{part} FAILED: its process died", file=sys.stderr, flush=True)

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with ThreadPoolExecutor(cores) as pool:
        try:
            for working in [pool.submit(work) for _ in range(cores)]:
                working.result()
        finally:
            waiting.clear()  # so that Ctrl+C starts no more
    return outcomes


def report(suite: Suite, parts: list[str], options: dict[str, Any]) -> list[str]:
    """Print the table, and return the parts that failed."""
    os.environ.update(QUIET | dict(os.environ))
    if suite.side_by_side:
        outcomes = _side_by_side(suite, parts, options)
    else:
        outcomes = {part: measured(suite, part, options) for part in parts}
    if suite.header:
        print(_table(suite.header, *(row for outcome in outcomes.values() for row in outcome.rows)))
    else:
        print("\n\n".join(_table(*outcome.rows) for outcome in outcomes.values() if outcome.rows))
    return [part for part, outcome in outcomes.items() if not outcome.is_whole]
