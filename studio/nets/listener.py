"""The listener: VoicePrompter's content and pitch encoders, and WeSCon's content aligner."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.envelope import BANDS, SPEECH_BANDS
from studio.nets import wav2vec
from studio.nets.layers import ConvNeXtBlock, Dense
from studio.nets.planner import SYMBOLS
from studio.nets.transformer import TransformerBlock

WIDTH, ALIGNER, PITCH = 320, 128, 64
CUES = SPEECH_BANDS // 4 + 3
DROPOUT = 0.1


class Heard(NamedTuple):
    content: Tensor  # (batch, t, 512)
    classes: Tensor  # (batch, t, SYMBOLS) logits of the token
    boundaries: Tensor  # (batch, t) logits that a token starts
    voicing: Tensor  # (batch, 2t) logits
    energy: Tensor  # (batch, 2t)


def cues(bands: Tensor, f0: Tensor) -> Tensor:
    """(frames, CUES) of one whole recording, with its speaker's mean spectrum and pitch taken out."""
    harmonic, noise = (2 * half[:, :SPEECH_BANDS] for half in bands.float().split(BANDS, dim=-1))
    coarse = torch.logaddexp(harmonic, noise).unflatten(1, (-1, 4)).logsumexp(-1) / 2
    level = coarse.logsumexp(-1, keepdim=True)
    voice = ((harmonic[:, :30].logsumexp(-1) - noise[:, :30].logsumexp(-1)) / 4).tanh()[:, None]
    loud = (2 * level + 2).sigmoid() + 1e-4
    shape = (coarse - (coarse * loud).sum(0) / loud.sum()).clamp(min=-5)
    pitch = f0.log()[:, None] - (f0.log()[:, None] * loud).sum() / loud.sum()
    return torch.cat([shape / 2, level.clamp(min=-4.5) / 2, voice, (3 * pitch).tanh()], dim=-1)


class Listener(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(wav2vec.WIDTH))
        self.register_buffer("scale", torch.ones(wav2vec.WIDTH))
        self.register_buffer("rarity", torch.zeros(SYMBOLS))  # minus the log of each token's share of frames
        self.input = Dense(wav2vec.WIDTH, WIDTH // 2 + 64)
        self.merge = Dense(2 * (WIDTH // 2 + 64 + CUES), WIDTH)
        self.blocks = nn.Sequential(*(ConvNeXtBlock(WIDTH, 7) for _ in range(5)))
        self.content = Dense(WIDTH, 512)
        self.aligner = nn.Sequential(
            Dense(WIDTH, ALIGNER), TransformerBlock(ALIGNER, 2), Dense(ALIGNER, SYMBOLS + 1, 3)
        )
        self.to_pitch, self.pitch_input = Dense(WIDTH, 2 * PITCH), Dense(CUES, PITCH, 3)
        self.pitch = nn.Sequential(ConvNeXtBlock(PITCH, 9), ConvNeXtBlock(PITCH, 9), Dense(PITCH, 2))

    def forward(self, features: Tensor, cues: Tensor) -> Heard:
        """wav2vec2's features at 50 frames a second, and cues at 80."""
        x = (features - self.get_buffer("mean")) * self.get_buffer("scale")
        x = self.input(F.dropout1d(x.mT, DROPOUT, self.training).mT)
        x = F.interpolate(x.mT, cues.shape[1], mode="linear").mT
        x = self.merge(torch.cat([x, cues.to(x.dtype)], dim=-1).unflatten(1, (-1, 2)).flatten(2))
        x = F.layer_norm(self.blocks(x), (WIDTH,))
        aligned = self.aligner(x).float()
        curves = self.pitch(self.to_pitch(x).reshape(len(x), -1, PITCH) + self.pitch_input(cues)).float()
        content = self.content(x).float() / 4
        return Heard(content, aligned[..., 1:], aligned[..., 0], curves[..., 0], 3 * curves[..., 1])
