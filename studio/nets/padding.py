"""Sequences of several lengths in one batch, each of which comes out as it would alone."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar

import torch
from torch import Tensor

_lengths: ContextVar[tuple[Tensor, int] | None] = ContextVar("lengths", default=None)  # and the longest


def real_frames(x: Tensor) -> Tensor | None:
    """(batch, frames), false at padding, if there is any. Their rate may be any multiple of the first's."""
    if (known := _lengths.get()) is None:
        return None
    lengths, longest = known
    return torch.arange(x.shape[1], device=x.device) < lengths[:, None] * (x.shape[1] // longest)


def blanked(x: Tensor) -> Tensor:
    real = real_frames(x)
    return x if real is None else x * real[..., None]


def mean_over_time(x: Tensor) -> Tensor:
    mean, real = blanked(x).mean(1, keepdim=True, dtype=torch.float32), real_frames(x)
    return mean if real is None else mean / real.float().mean(1)[:, None, None]


def together(function: Callable[..., Tensor | tuple[Tensor, ...]], calls: Sequence[Sequence[Tensor]]) -> list:
    """What each call would give. The first argument sets the length, and the rest keep their ratio to it."""
    lengths = [given[0].shape[1] for given in calls]
    longest = max(lengths)
    token = _lengths.set((torch.tensor(lengths, device=calls[0][0].device), longest))
    try:
        made = function(*map(_padded, zip(*calls, strict=True)))
    finally:
        _lengths.reset(token)

    def cut(batch: Tensor) -> list[Tensor]:
        rate = batch.shape[1] // longest
        return [own[:, : length * rate] for own, length in zip(batch.split(1), lengths, strict=True)]

    return list(zip(*map(cut, made), strict=True)) if isinstance(made, tuple) else cut(made)


def _padded(sequences: Sequence[Tensor]) -> Tensor:
    """With its own last frame, which is safe in any sum that a real one is."""
    longest = max(one.shape[1] for one in sequences)
    tails = (one[:, -1:].expand(1, longest - one.shape[1], *one.shape[2:]) for one in sequences)
    return torch.cat([torch.cat(pair, dim=1) for pair in zip(sequences, tails, strict=True)])
