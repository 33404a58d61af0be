"""Clips that are made once, and kept in files."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from studio.files import replacing

Clip = dict[str, np.ndarray]
Maker = Callable[[int], Iterable[Clip]]  # of the shard with that number

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def _write(path: Path, make: Callable[[], Iterable[Clip]]) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        arrays = {
            f"{i}.{name}": np.ascontiguousarray(array)
            for i, clip in enumerate(make())
            for name, array in clip.items()
        }
        with replacing(path) as draft:
            save_file(arrays, draft)


def cached(path: Path, make: Callable[[], Iterable[Clip]]) -> list[Clip]:
    _write(path, make)
    clips: dict[int, Clip] = {}
    for key, array in load_file(path).items():
        number, name = key.split(".")
        clips.setdefault(int(number), {})[name] = array
    return [clips[number] for number in sorted(clips)]


def sharded(work: Path, name: str, make: Maker, numbers: Iterable[int]) -> list[Clip]:
    """The clips of these shards, in order. Each core makes those that are missing, one at a time."""
    shards = {work / f"{name}-{number}.safetensors": partial(make, number) for number in numbers}
    missing = [path for path in shards if not path.exists()]
    if (cores := min(torch.get_num_threads(), len(missing))) > 1:
        os.environ.update(ONE_THREAD)
        with ProcessPoolExecutor(cores, get_context("spawn")) as pool:
            list(pool.map(_write, missing, map(shards.get, missing)))
    return [clip for path, own in shards.items() for clip in cached(path, own)]
