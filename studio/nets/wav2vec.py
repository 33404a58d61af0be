"""wav2vec2 up to its middle layers, where it tells sounds apart and has not yet turned them into letters."""

import re
from functools import reduce

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.nets.layers import Conv, Dense, Halving, attend

RATE, HOP, REACH = 16_000, 320, 400  # samples a second, between frames, and under one frame
WIDTH, HEADS = 768, 12
KEPT = range(4, 9)  # the layers whose outputs are averaged
SPANS = (3, 3, 3, 3, 2, 2)  # of the convolutions after the first
RUN = 25  # frames convolved at once, which stay in the processor's cache

_PUBLISHED = {  # our names for weights, as patterns, and theirs in the published file
    r"first\.": "feature_extractor.conv_layers.0.conv.",
    r"first_norm\.": "feature_extractor.conv_layers.0.layer_norm.",
    r"convs\.(\d)\.": r"feature_extractor.conv_layers.\1.conv.",
    r"input_norm\.": "feature_projection.layer_norm.",
    r"input\.": "feature_projection.projection.",
    r"positions\.": "encoder.pos_conv_embed.conv.",
    r"norm\.": "encoder.layer_norm.",
    r"layers\.(\d)\.(\w+_proj)\.": r"encoder.layers.\1.attention.\2.",
    r"layers\.(\d)\.(\w+_dense)\.": r"encoder.layers.\1.feed_forward.\2.",
    r"layers\.": "encoder.layers.",
}


def published_name(name: str) -> str:
    name = re.sub(r"^(front|encoder)\.", "", name)
    pattern = next(pattern for pattern in _PUBLISHED if re.match(pattern, name))
    return "wav2vec2." + re.sub(f"^{pattern}", _PUBLISHED[pattern], name)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj, self.out_proj = (Dense(WIDTH, WIDTH) for _ in range(4))
        self.intermediate_dense, self.output_dense = Dense(WIDTH, 4 * WIDTH), Dense(4 * WIDTH, WIDTH)
        self.layer_norm, self.final_layer_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        x = self.layer_norm(x + self.out_proj(attend(self.q_proj(x), self.k_proj(x), self.v_proj(x), HEADS)))
        return self.final_layer_norm(x + self.output_dense(F.gelu(self.intermediate_dense(x))))


class Front(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.ModuleDict(
            {str(number): Halving(512, 512, span, bias=False) for number, span in enumerate(SPANS, 1)}
        )

    def forward(self, windows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        x = F.gelu(windows @ weight + bias)
        for conv in self.convs.values():
            x = F.gelu(conv(x))
        return x


class Encoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.input_norm, self.input = nn.LayerNorm(512), Dense(512, WIDTH)
        self.positions, self.norm = Conv(WIDTH, WIDTH, 128, padding=64, groups=16), nn.LayerNorm(WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(max(KEPT)))

    def forward(self, x: Tensor) -> Tensor:
        x = self.input(self.input_norm(x.float())).float()
        x, kept = self.norm(x + F.gelu(self.positions(x)[:, :-1])), []
        for number, layer in enumerate(self.layers, 1):
            x = layer(x)
            kept += [x] * (number in KEPT)
        return reduce(torch.add, kept) / len(KEPT)


class Wav2Vec(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.first_norm = nn.Linear(10, 512, bias=False), nn.LayerNorm(512)
        self.front, self.encoder = Front(), Encoder()

    def forward(self, audio: Tensor) -> Tensor:
        """(samples,) at 16 kHz to (samples // HOP, WIDTH)."""
        audio = F.pad(F.layer_norm(audio, audio.shape), ((REACH - HOP) // 2,) * 2)
        with torch.autocast(audio.device.type, enabled=False):
            first = self._first(audio.unfold(0, 10, 5))
        step = RUN * HOP if audio.is_cpu else len(audio)
        starts = range(0, len(audio) - REACH + 1, step)
        runs = (audio[None, start : start + step - HOP + REACH].unfold(1, 10, 5) for start in starts)
        return self.encoder(torch.cat([self.front(run, *first) for run in runs], dim=1))[0]

    def _first(self, windows: Tensor) -> tuple[Tensor, Tensor]:
        """The first convolution's weight and bias, with its instance norm folded in."""
        weight, norm, centred = self.first.weight, self.first_norm, windows - windows.mean(0)
        variance = (weight @ (centred.T @ centred) * weight).sum(1) / len(windows)  # `cov` would stall a GPU
        weight = weight * (norm.weight * (variance + norm.eps).rsqrt())[:, None]
        return weight.T, norm.bias - weight @ windows.mean(0)
