"""StyleTTS2's style diffusion: a denoiser in EDM's form, and its ancestral DPM-2 sampler."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.emotion import MOODS
from studio.grid import MANNER_SIZE
from studio.nets.layers import Dense
from studio.nets.transformer import TransformerBlock, sinusoids

AXES = 24  # principal axes of a style along which it is sampled
WIDTH, CONDITION = 96, 48
SIGMA_DATA, SIGMA_MIN, SIGMA_MAX, RHO = 0.2, 1e-4, 3.0, 9.0


class StyleDiffusion(nn.Module):
    """Given a speaker, it samples how one reading departs from them. Given none, it samples a speaker.

    Either is a point on `AXES` axes, which `axes` turns back into a manner: 0 for speakers, 1 for readings.
    """

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(2, MANNER_SIZE))
        self.register_buffer("axes", torch.zeros(2, AXES, MANNER_SIZE))
        self.reader = nn.Sequential(Dense(512, 2 * WIDTH, 3), nn.SiLU(), Dense(2 * WIDTH, WIDTH, 5))
        self.mood = nn.Linear(WIDTH, len(MOODS))
        self.mood_input = nn.Linear(len(MOODS), CONDITION)
        self.speaker, self.noise_level = nn.Linear(MANNER_SIZE + 1, CONDITION), nn.Linear(16, CONDITION)
        self.input = nn.Linear(AXES, WIDTH)
        self.blocks = nn.ModuleList(TransformerBlock(WIDTH, 2, CONDITION) for _ in range(3))
        self.output = nn.Linear(WIDTH, AXES)

    def read(self, text: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """ALBERT's features, four tokens to a step, and logits of the text's mood."""
        x = F.dropout(F.layer_norm(text.float(), text.shape[-1:]), 0.25, self.training)
        x = self.reader(x * real[..., None]).float().masked_fill(~real[..., None], -4)
        return F.max_pool1d(x.mT, 4, ceil_mode=True).mT, self.mood(F.dropout(x.amax(1), 0.25, self.training))

    def attended(self, x: Tensor, condition: Tensor, real: Tensor | None = None) -> Tensor:
        for block in self.blocks:
            x = block(x, condition, real)
        return x

    def denoised(
        self, point: Tensor, sigma: Tensor, words: Tensor, real: Tensor | None, mood: Tensor, speaker: Tensor
    ) -> Tensor:
        """`mood` is (batch, MOODS) shares. `speaker` is a manner and then 1, or else all zeros."""
        scale = (sigma.square() + SIGMA_DATA**2).sqrt()
        level = self.noise_level(sinusoids(sigma.log() / 4, 16, 200))
        condition = F.silu(self.speaker(speaker) + level + self.mood_input(3 * mood))[:, None]
        x = (self.input(point / scale)[:, None] + 0.1 * words).expand(len(condition), -1, -1)
        if real is None:
            pooled = self.attended(x, condition).mean(1)
        else:
            real = real[:, ::4]
            pooled = (self.attended(x, condition, real) * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        guess = self.output(pooled).float()
        return (SIGMA_DATA / scale).square() * point + sigma * SIGMA_DATA / scale * guess


def sampled(denoise: Callable[[Tensor, Tensor], Tensor], noises: Tensor) -> Tensor:
    """One step for each of the (steps, batch, AXES) noises."""
    ramp = torch.linspace(0, 1, len(noises) + 1, device=noises.device)
    sigmas = (SIGMA_MAX ** (1 / RHO) * (1 - ramp) + SIGMA_MIN ** (1 / RHO) * ramp) ** RHO
    sigmas = sigmas[:, None, None].expand(-1, noises.shape[1], 1)
    point = sigmas[0] * noises[0]
    for sigma, following, fresh in zip(sigmas, sigmas[1:], [*noises[1:], 0], strict=False):
        down = following.square() / sigma
        middle = (sigma + down) / 2
        halfway = point + (point - denoise(point, sigma)) / sigma * (middle - sigma)
        point = point + (halfway - denoise(halfway, middle)) / middle * (down - sigma)
        point = point + (following.square() - down.square()).sqrt() * fresh
    return point
