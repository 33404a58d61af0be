"""A recording to one vector: the shape shared by the style, speaker and emotion encoders."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.envelope import BANDS, SPEECH_BANDS
from studio.nets.layers import Dense
from studio.nets.transformer import TransformerBlock

DESCRIBED = SPEECH_BANDS + SPEECH_BANDS // 4 + 2
VOICE_SHARES = slice(SPEECH_BANDS, DESCRIBED - 2)


def total(bands: Tensor) -> Tensor:
    """The log spectrum of pulses and noise together, under 7 kHz."""
    harmonic, noise = (half[..., :SPEECH_BANDS] for half in bands.float().split(BANDS, dim=-1))
    return torch.logaddexp(2 * harmonic, 2 * noise) / 2


def described(bands: Tensor, f0: Tensor) -> Tensor:
    """(..., frames, 192) and F0 at 80 frames a second, to (..., frames / 2, DESCRIBED)."""
    whole = total(bands)
    voice = (bands[..., :SPEECH_BANDS] - whole).exp().unflatten(-1, (-1, 4)).mean(-1)
    pitch = 3 * (f0 / 160).log()[..., None] * voice[..., 1:4].mean(-1, keepdim=True)
    level = whole.logsumexp(-1, keepdim=True).clamp(min=-3) / 2
    frames = torch.cat([(whole.clamp(min=-7) + 4) / 2, 2 * voice - 1, pitch, level], dim=-1)
    return frames.unflatten(-2, (-1, 2)).mean(-2)


class ReferenceEncoder(nn.Module):
    """Spectral layers, gated convolutions, attention, and a mean over time."""

    def __init__(self, outputs: int, inputs: int = DESCRIBED, width: int = 128) -> None:
        super().__init__()
        self.spectral = nn.Sequential(Dense(inputs, width), nn.SiLU(), Dense(width, width))
        self.temporal = nn.ModuleList(Dense(width, 2 * width, 3) for _ in range(2))
        self.attention = TransformerBlock(width, 2)
        self.output = nn.Linear(width, outputs)

    def forward(self, frames: Tensor, real: Tensor | None = None) -> Tensor:
        """`real` (batch, frames) is false at padding."""
        x = self.spectral(frames)
        for conv in self.temporal:
            x = x + F.glu(conv(x))
        x = F.layer_norm(self.attention(x, real=real).float(), x.shape[-1:])
        weights = torch.ones_like(x[..., :1]) if real is None else real[..., None].float()
        return self.output((x * weights).sum(1) / weights.sum(1)).float()
