"""The transformer block that our own networks share."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.nets.layers import AdaptiveNorm, Dense, attend


def sinusoids(values: Tensor, size: int, longest: float) -> Tensor:
    """(..., 1) to (..., size), with waves from a 500th of `longest` up to all of it."""
    angles = values * torch.logspace(0, 2.7, size // 2, device=values.device) * (2 * torch.pi / longest)
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


def positions(x: Tensor) -> Tensor:
    return sinusoids(torch.arange(x.shape[1], device=x.device)[:, None], x.shape[2], 2000)


def attention_weights(query: Tensor, key: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    """What `attend` works out and does not show: (batch, heads, queries, keys)."""
    query, key = (x.float().unflatten(2, (heads, -1)).transpose(1, 2) for x in (query, key))
    scores = query @ key.transpose(2, 3) * key.shape[-1] ** -0.5
    if mask is not None:
        scores = scores + (mask if mask.is_floating_point() else ~mask * -1e4)
    return scores.float().softmax(-1)


def gathered(weights: Tensor, value: Tensor) -> Tensor:
    """The values that those weights pick."""
    by_head = value.unflatten(2, (weights.shape[1], -1)).transpose(1, 2)
    return (weights.to(value.dtype) @ by_head).transpose(1, 2).flatten(2)


class Modulation(nn.Module):
    """Layer norm ahead of a branch. Under a style it is AdaLN-Zero: the branch has a learned gate."""

    def __init__(self, width: int, style_size: int | None) -> None:
        super().__init__()
        self.width, self.styled = width, style_size is not None
        if style_size:
            self.norm, self.gate = AdaptiveNorm(width, style_size), nn.Linear(style_size, width)
            nn.init.zeros_(self.gate.weight)

    def before(self, x: Tensor, style: Tensor | None) -> Tensor:
        return self.norm(x, style) if self.styled else F.layer_norm(x, (self.width,))

    def after(self, x: Tensor, style: Tensor | None) -> Tensor:
        return x * self.gate(style) if self.styled else x


class TransformerBlock(nn.Module):
    """With a `second` style for the feed-forward branch, its conditioning is VoicePrompter's AdaLN-Sep."""

    def __init__(self, width: int, heads: int, style_size: int | None = None, span: int = 1) -> None:
        super().__init__()
        self.heads = heads
        self.attending, self.feeding = Modulation(width, style_size), Modulation(width, style_size)
        self.project, self.output = Dense(width, 3 * width), Dense(width, width)
        self.expand, self.contract = Dense(width, 2 * width, span), Dense(2 * width, width)

    def parts(self, x: Tensor, style: Tensor | None = None) -> tuple[Tensor, ...]:
        """Queries, keys and values."""
        return self.project(self.attending.before(x, style)).chunk(3, dim=-1)

    def finish(self, x: Tensor, attended: Tensor, style: Tensor | None, second: Tensor | None) -> Tensor:
        x = x + self.attending.after(self.output(attended), style)
        fed = self.contract(F.silu(self.expand(self.feeding.before(x, second))))
        return x + self.feeding.after(fed, second)

    def forward(
        self, x: Tensor, style: Tensor | None = None, real: Tensor | None = None, second: Tensor | None = None
    ) -> Tensor:
        """`real` (batch, length) is false at padding."""
        query, key, value = self.parts(x, style)
        attended = attend(query, key, value, self.heads, None if real is None else real[:, None, None])
        return self.finish(x, attended, style, style if second is None else second)
