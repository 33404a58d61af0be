"""The first part of Kokoro's decoder, which both the head and Kokoro's generator read."""

import torch
from torch import Tensor, nn

from studio.nets.layers import Conv, Dense, StyledBlock


class Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.f0 = Conv(1, 1, 3, stride=2, padding=1)
        self.energy = Conv(1, 1, 3, stride=2, padding=1)
        self.reminder = Dense(512, 64)
        self.encode = StyledBlock(514, 1024)
        self.decode = nn.ModuleList(
            [*(StyledBlock(1090, 1024) for _ in range(3)), StyledBlock(1090, 512, upsample=True)]
        )

    def forward(self, content: Tensor, f0: Tensor, energy: Tensor, style: Tensor) -> Tensor:
        """Content (1, t, 512) with F0 and energy (1, 2t) to features (1, 2t, 512)."""
        curves = torch.cat([self.f0(f0.unsqueeze(-1)), self.energy(energy.unsqueeze(-1))], dim=-1)
        x = self.encode(torch.cat([content, curves], dim=-1), style)
        reminder = torch.cat([self.reminder(content), curves.to(x.dtype)], dim=-1)
        for block in self.decode:
            x = block(torch.cat([x, reminder], dim=-1), style)
        return x
