"""Kokoro's own iSTFTNet generator: the full engine, and the teacher of the fast one."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.grid import PITCH_HOP, SAMPLE_RATE
from studio.nets.layers import AdaptiveNorm, Conv, UpConv

FFT_SIZE, HOP = 20, 5
KERNELS = (3, 7, 11)
OVERTONES = 9


def snake(x: Tensor, alpha: Tensor) -> Tensor:
    alpha = alpha.to(x.dtype)
    wave = torch.sin(alpha * x)
    return torch.addcmul(x, wave, wave * alpha.reciprocal())


class SnakeBlock(nn.Module):
    def __init__(self, channels: int, kernel: int) -> None:
        super().__init__()
        self.convs1 = nn.ModuleList(
            Conv(channels, channels, kernel, dilation=step, padding=step * (kernel // 2))
            for step in (1, 3, 5)
        )
        self.convs2 = nn.ModuleList(Conv(channels, channels, kernel, padding=kernel // 2) for _ in range(3))
        self.adain1 = nn.ModuleList(AdaptiveNorm(channels, over_time=True) for _ in range(3))
        self.adain2 = nn.ModuleList(AdaptiveNorm(channels, over_time=True) for _ in range(3))
        self.alpha1 = nn.ParameterList(torch.ones(channels) for _ in range(3))
        self.alpha2 = nn.ParameterList(torch.ones(channels) for _ in range(3))

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        for i in range(3):
            y = self.convs1[i](snake(self.adain1[i](x, style), self.alpha1[i]))
            x = x + self.convs2[i](snake(self.adain2[i](y, style), self.alpha2[i]))
        return x


class Generator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mix = nn.Linear(OVERTONES, 1)
        self.noise_convs = nn.ModuleList([Conv(22, 256, 12, stride=6, padding=3), Conv(22, 128, 1)])
        self.noise_res = nn.ModuleList([SnakeBlock(256, 7), SnakeBlock(128, 11)])
        self.ups = nn.ModuleList([UpConv(512, 256, 20, 10, 5), UpConv(256, 128, 12, 6, 3)])
        self.resblocks = nn.ModuleList(SnakeBlock(size, kernel) for size in (256, 128) for kernel in KERNELS)
        self.conv_post = Conv(128, 22, 7, padding=3)

    def reduce_precision(self, dtype: torch.dtype) -> "Generator":
        """Only inside the residual branches: rounding anywhere else is heard as a whistle."""
        for block in self.modules():
            if isinstance(block, SnakeBlock):
                block.convs1.to(dtype)
                block.convs2.to(dtype)
        return self

    def source(self, f0: Tensor) -> Tensor:
        """F0 (1, t) to a wave of its first overtones, (1, 300t)."""
        steps = f0.unsqueeze(1) * torch.arange(1, OVERTONES + 1, device=f0.device).unsqueeze(1) / SAMPLE_RATE
        turns = F.interpolate((steps % 1).cumsum(-1) * PITCH_HOP, scale_factor=PITCH_HOP, mode="linear")
        voiced = (f0 > 10).repeat_interleave(PITCH_HOP, dim=-1).unsqueeze(1)
        sines = 0.1 * torch.sin(2 * torch.pi * (turns % 1)) * voiced
        return self.mix(sines.transpose(1, 2)).tanh().squeeze(-1)

    def forward(self, x: Tensor, f0: Tensor, style: Tensor) -> Tensor:
        """Trunk features (1, t, 512) and F0 (1, t) to audio (1, 300t)."""
        window = torch.hann_window(FFT_SIZE, device=x.device)
        spectrum = torch.stft(self.source(f0), FFT_SIZE, HOP, window=window, return_complex=True).mT
        source = torch.cat([spectrum.abs(), spectrum.angle()], dim=-1)
        for stage in range(2):
            x = self.ups[stage](F.leaky_relu(x, 0.1))
            if stage == 1:
                x = torch.cat([x[:, 1:2], x], dim=1)
            x = x + self.noise_res[stage](self.noise_convs[stage](source), style)
            first, second, third = self.resblocks[3 * stage : 3 * stage + 3]
            x = (first(x, style) + second(x, style) + third(x, style)) / 3
        magnitude, phase = self.conv_post(F.leaky_relu(x)).float().mT.chunk(2, dim=1)
        return torch.istft(torch.polar(magnitude.exp(), phase.sin()), FFT_SIZE, HOP, window=window)
