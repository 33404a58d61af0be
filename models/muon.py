"""Muon. PyTorch's own always works in bfloat16, which takes seconds a step on a processor that lacks it."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from studio.device import autocast_dtype

MOMENTUM, DECAY = 0.9, 0.02
QUINTIC = 3.4445, -4.775, 2.0315  # which takes every singular value towards 1


def _orthogonal(matrix: Tensor) -> Tensor:
    """By five rounds of Newton and Schulz's iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = (matrix / matrix.norm().clamp(min=1e-7)).to(autocast_dtype(matrix.device))
    for _ in range(5):
        gram = x @ x.T
        x = x.addmm(gram.addmm(gram, gram, beta=QUINTIC[1], alpha=QUINTIC[2]), x, beta=QUINTIC[0])
    return x


class Muon(torch.optim.Optimizer):
    """Its steps are as large as AdamW's at the same rate."""

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in (weight for weight in group["params"] if weight.grad is not None):
            if not (state := self.state[weight]):
                state["mean"] = torch.zeros_like(weight)
            mean, size = state["mean"].lerp_(weight.grad, 1 - MOMENTUM), 0.2 * max(weight.shape) ** 0.5
            weight.mul_(1 - group["lr"] * DECAY)
            weight.sub_(_orthogonal(weight.grad.lerp(mean, MOMENTUM)), alpha=group["lr"] * size)
