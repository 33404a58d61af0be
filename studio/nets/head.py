"""The head: the trunk's features to an Envelope, in place of Kokoro's generator."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.envelope import BANDS
from studio.nets.layers import ConvNeXtBlock, Dense, beside, regrouped, spread

WIDE, NARROW, CONDITION = 320, 256, 64


class Head(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.condition = nn.Sequential(nn.Linear(128 + 512, 192), nn.SiLU(), nn.Linear(192, CONDITION))
        self.input = Dense(512 + 3, WIDE)
        self.slow = nn.ModuleList(ConvNeXtBlock(WIDE, 5, CONDITION) for _ in range(4))
        self.upsample = Dense(WIDE, 2 * NARROW)
        self.fast = nn.ModuleList(ConvNeXtBlock(NARROW, 7, CONDITION) for _ in range(3))
        self.output = nn.Linear(NARROW, 2 * BANDS + 1)
        self.colour = nn.Linear(CONDITION, 2 * BANDS)
        nn.init.zeros_(self.output.weight)

    def forward(
        self, features: Tensor, average: Tensor, timbre: Tensor, planned_f0: Tensor, f0: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The Envelope's bands (batch, 2t, 192), and F0 (batch, 2t) as the generator would bend it.

        features    (batch, t, 512) from the trunk
        average     (batch, 1, 512) their mean over the whole pass, which the generator's norms see too
        timbre      (batch, 1 or t, 128)
        planned_f0  (batch, t) as in the plan
        f0          (batch, 2t) the same with its gaps bridged
        """
        condition = self.condition(beside(5 * timbre, average))
        coarse = f0[:, ::2]
        pitch = torch.stack(
            [3 * (coarse / 160).log(), planned_f0 / coarse, (planned_f0 > 10).float()], dim=-1
        )
        x = self.input(torch.cat([F.leaky_relu(features, 0.1) / 1.5, pitch.to(features.dtype)], dim=-1))
        for block in self.slow:
            x = block(x, condition)
        x = regrouped(self.upsample(F.layer_norm(x, (WIDE,))), NARROW)
        for block in self.fast:
            x = block(x, condition)
        with torch.autocast(x.device.type, enabled=False):
            y = self.output(x.float())
            bands = y[..., :-1] + spread(self.colour(condition.float()), y.size(1)) - 6
        return bands, f0 * (0.05 * y[..., -1]).exp()
