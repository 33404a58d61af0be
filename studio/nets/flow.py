"""Optimal-transport flow matching: straight paths from noise to data."""

from collections.abc import Callable

import torch
from torch import Tensor

Field = Callable[[Tensor, Tensor], Tensor]  # a point and its times (batch, 1, 1) to a velocity


def flow_error(field: Field, data: Tensor, from_noise: float = 0.0) -> Tensor:
    """The squared error of the field at a random time. A share `from_noise` of the batch is at time 0."""
    noise = torch.randn_like(data)
    times = ((torch.rand(len(data), 1, 1, device=data.device) - from_noise) / (1 - from_noise)).clamp(min=0)
    return (field(torch.lerp(noise, data, times), times).float() - (data - noise)).square()


def integrate(field: Field, noise: Tensor, steps: int) -> Tensor:
    """Euler's method."""
    for step in range(steps):
        noise = noise + field(noise, noise.new_full((len(noise), 1, 1), step / steps)) / steps
    return noise
