"""What keeps a GPU busy with networks this small: batches drawn ahead, and steps that skip Python."""

import sys
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from models.shards import Clip

Batch = dict[str, Tensor]
Draw = Callable[[np.random.Generator], Clip]

LOADERS = 5  # processes at most


class _Draws(Dataset[Clip]):
    def __init__(self, draw: Draw, seed: int) -> None:
        self.draw, self.seed = draw, seed

    def __getitem__(self, number: int) -> Clip:
        return self.draw(np.random.default_rng([self.seed, number]))


def on_device(batch: Batch, device: torch.device) -> Batch:
    moved = {name: x.to(device, non_blocking=x.is_pinned()) for name, x in batch.items()}
    return {name: x.float() if x.is_floating_point() else x for name, x in moved.items()}


def drawn(draw: Draw, device: torch.device, seed: int) -> Iterator[Batch]:
    """Without end. The seed fixes them, however many processes draw them."""
    ahead = device.type == "cuda" and sys.platform == "linux"
    loader = DataLoader(
        _Draws(draw, seed),
        batch_size=None,
        sampler=count(),
        num_workers=ahead * min(LOADERS, torch.get_num_threads()),
        pin_memory=ahead,
        multiprocessing_context="fork" if ahead else None,
    )
    return (on_device(batch, device) for batch in loader)


class Replay:
    """A step's kernels, recorded once as a CUDA graph. It must have run before, on batches of this shape."""

    def __init__(self, step: Callable[[Batch], Batch], batch: Batch) -> None:
        self.graph, self.given = torch.cuda.CUDAGraph(), {name: x.clone() for name, x in batch.items()}
        with torch.cuda.graph(self.graph, capture_error_mode="thread_local"):
            self.made = step(self.given)

    def __call__(self, batch: Batch) -> Batch:
        for name, x in batch.items():
            self.given[name].copy_(x)
        self.graph.replay()
        return {name: x.clone() for name, x in self.made.items()}
