"""Kokoro up to its decoder: phonemes to content, durations, F0 and energy."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.nets.albert import Albert
from studio.nets.layers import AdaptiveNorm, Dense, Recurrent, StyledBlock, beside

SYMBOLS = 178


class ContentEncoder(nn.Module):
    """What is said, free of any style: tokens (1, n) to (1, n, 512)."""

    def __init__(self) -> None:
        super().__init__()
        self.symbols = nn.Parameter(torch.empty(SYMBOLS, 512))
        self.convs = nn.ModuleList(Dense(512, 512, 5) for _ in range(3))
        self.norms = nn.ModuleList(nn.LayerNorm(512) for _ in range(3))
        self.lstm = Recurrent(512)

    def forward(self, tokens: Tensor) -> Tensor:
        x = F.embedding(tokens, self.symbols)
        for conv, norm in zip(self.convs, self.norms, strict=True):
            x = F.leaky_relu(norm(conv(x)), 0.2)
        return self.lstm(x).float()


class Contour(nn.Module):
    """One curve, at twice the rate of its input."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(
            [StyledBlock(512, 512), StyledBlock(512, 256, upsample=True), StyledBlock(256, 256)]
        )
        self.output = nn.Linear(256, 1)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        for block in self.blocks:
            x = block(x, style)
        return self.output(x.float()).squeeze(-1)


class Planner(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.content = ContentEncoder()
        self.albert = Albert(SYMBOLS)
        self.albert_output = Dense(768, 512)
        self.lstms = nn.ModuleList(Recurrent(640) for _ in range(3))
        self.norms = nn.ModuleList(AdaptiveNorm(512) for _ in range(3))
        self.duration_lstm = Recurrent(640)
        self.duration_output = nn.Linear(512, 50)
        self.contour_lstm = Recurrent(640)
        self.f0 = Contour()
        self.energy = Contour()

    def text(self, tokens: Tensor) -> Tensor:
        return self.albert_output(self.albert(tokens))

    def phrase(self, x: Tensor, style: Tensor) -> Tensor:
        """Each token's prosodic features, (batch, n, 512), from ALBERT's."""
        for lstm, norm in zip(self.lstms, self.norms, strict=True):
            x = norm(lstm(beside(x, style)), style)
        return x

    def lasting(self, phrasing: Tensor, style: Tensor) -> Tensor:
        """The chance that each token lasts 1, 2, ... 50 content frames or more. Their sum is its duration."""
        return self.duration_output(self.duration_lstm(beside(phrasing, style)).float()).sigmoid()

    def course(self, phrasing_frames: Tensor, style: Tensor) -> Tensor:
        """What `f0` and `energy` both read."""
        return self.contour_lstm(beside(phrasing_frames, style))

    def contours(self, phrasing_frames: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """F0 in hertz (near zero where unvoiced) and energy, two values a content frame."""
        x = self.course(phrasing_frames, style)
        return self.f0(x, style), self.energy(x, style)


def upsampling(lasting: Tensor, places: Tensor, blur: float = 0.75) -> Tensor:
    """StyleTTS2's differentiable alignment: (places, tokens), from `Planner.lasting` of one pass."""
    durations = lasting.sum(-1)
    frames = (
        (durations.cumsum(0) - durations)[:, None]
        + torch.arange(lasting.shape[1], device=places.device)
        + 0.5
    )
    weights = (lasting * (-((places[:, None, None] - frames) / blur).square() / 2).exp()).sum(-1) + 1e-9
    return weights / weights.sum(-1, keepdim=True)
