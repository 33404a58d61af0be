"""The simple way to a speaker's sound: look up what the engine missed in like frames of their prompt."""

from typing import NamedTuple

import torch
from torch import Tensor

from studio.envelope import SPEECH_BANDS

RIPPLES = 40  # cosines in which a change to the spectrum is told, which keeps it smooth
TRAITS = 22  # numbers by which frames are compared
REACH = 9.0  # the distance between traits over which frames count as alike
CAUTION = 0.2  # how many like frames it takes to believe half of a change


def cosines(count: int, like: Tensor) -> Tensor:
    """(count, SPEECH_BANDS), orthonormal."""
    orders, bands = (torch.arange(size, device=like.device) for size in (count, SPEECH_BANDS))
    waves = (torch.pi * orders[:, None] * (bands + 0.5) / SPEECH_BANDS).cos()
    return waves / waves.norm(dim=1, keepdim=True)


def traits(spectra: Tensor, count: int = TRAITS) -> Tensor:
    """Each frame's level and broad shape."""
    spectra = spectra.clamp(min=-9)
    return torch.cat([spectra.logsumexp(-1, keepdim=True), spectra @ cosines(count, spectra)[1:].T], dim=-1)


def nearness(ours: Tensor, theirs: Tensor) -> Tensor:
    """The log of a Gaussian kernel between two sets of traits."""
    return -torch.cdist(ours, theirs).square() / (2 * REACH**2)


class Lookup(NamedTuple):
    """Kernel ridge regression, from the engine's frames to their changes."""

    known: Tensor  # (batch, frames, TRAITS)
    mean: Tensor  # (batch, 1, RIPPLES)
    pulls: Tensor  # (batch, frames, RIPPLES)

    @classmethod
    def of(cls, made: Tensor, changes: Tensor, weights: Tensor) -> "Lookup":
        known, weights = traits(made), weights + 1e-3
        mean = (changes * weights).sum(1, keepdim=True) / (weights.sum(1, keepdim=True) + CAUTION)
        kernel = nearness(known, known).exp() + torch.diag_embed(CAUTION / weights[..., 0])
        return cls(known, mean, torch.cholesky_solve(changes - mean, torch.linalg.cholesky(kernel)))

    def changes(self, made: Tensor) -> Tensor:
        return self.mean + nearness(traits(made), self.known).exp() @ self.pulls
