"""What the benchmarks share: their sentences, their tables, and a memory for the judges' scores."""

import hashlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

TEXTS = Path(__file__).with_name("texts")
SCORES = Path(__file__).parent.parent / "work" / "scores"


def lines(name: str) -> list[str]:
    return (TEXTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def table(*header: str) -> None:
    print()
    row(*header)
    print("|---" * len(header) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def remembered(
    name: str, clips: Sequence[np.ndarray], judge: Callable[[Sequence[np.ndarray]], list]
) -> list[Any]:
    """A judge's verdicts, kept under a hash of the audio so that only what has changed is judged again."""
    digest = hashlib.sha256(b"".join(clip.tobytes() for clip in clips)).hexdigest()[:24]
    path = SCORES / f"{name}-{digest}.json"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(judge(clips)))
    return json.loads(path.read_text())
