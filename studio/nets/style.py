"""StyleTTS2's acoustic and prosodic style encoders."""

import torch
from torch import Tensor, nn

from studio.grid import STYLE_SIZE
from studio.nets.reference import ReferenceEncoder
from studio.text.script import MAX_SYMBOLS

HALF = STYLE_SIZE // 2


class StyleEncoders(nn.Module):
    """They give a code in which usual voices are about standard normal. `offset` makes a style of it."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer(
            "rows", torch.zeros(MAX_SYMBOLS, STYLE_SIZE)
        )  # the mean voice, by length of line
        self.register_buffer("axes", torch.zeros(STYLE_SIZE, STYLE_SIZE))
        self.acoustic, self.prosodic = ReferenceEncoder(HALF), ReferenceEncoder(HALF, width=96)

    def forward(self, frames: Tensor, real: Tensor | None = None) -> Tensor:
        return torch.cat([self.acoustic(frames, real), self.prosodic(frames, real)], dim=-1)

    def offset(self, code: Tensor) -> Tensor:
        return code @ self.get_buffer("axes")

    def style(self, code: Tensor, symbols: int = 60) -> Tensor:
        """(batch, 1, STYLE_SIZE) for a line of this length."""
        return (self.get_buffer("rows")[min(symbols, MAX_SYMBOLS) - 1] + self.offset(code))[:, None]
