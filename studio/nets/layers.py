"""The layers that the networks share."""

import math
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.overrides import wrap_torch_function

from studio.nets.padding import blanked, mean_over_time, real_frames

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {  # by oneDNN's names
    "none": lambda x: x,
    "swish": F.silu,
    "gelu": partial(F.gelu, approximate="tanh"),
}

fused = wrap_torch_function(lambda *given: given)  # `graphs.layers` has a rule of its own for these


class Dense(nn.Module):
    """A linear map of `span` neighbouring frames: a linear layer, or a plain convolution in time."""

    def __init__(
        self, inputs: int, outputs: int, span: int = 1, bias: bool = True, then: str = "none"
    ) -> None:
        """`then` is one of ACTIVATIONS, which a packed layer applies in the same step."""
        super().__init__()
        self.span, self.then = span, then
        bound = 1 / math.sqrt(span * inputs)
        self.weight = nn.Parameter(torch.empty(outputs, span * inputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None

    @fused
    def forward(self, x: Tensor) -> Tensor:
        return ACTIVATIONS[self.then](F.linear(windows(x, self.span), self.weight, self.bias))


class Halving(Dense):
    """With no padding, and only every second window."""

    @fused
    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x.unfold(1, self.span, 2).transpose(2, 3).flatten(2), self.weight, self.bias)


def windows(x: Tensor, span: int) -> Tensor:
    """Each frame side by side with its neighbours."""
    if span == 1:
        return x
    padded = F.pad(blanked(x), (0, 0, span // 2, span // 2))
    return padded.unfold(1, span, 1).transpose(2, 3).flatten(2)


class Conv(nn.Conv1d):
    """A strided, dilated or grouped convolution, run as a channels-last image so that nothing is copied."""

    @fused
    def forward(self, x: Tensor) -> Tensor:
        image = blanked(x).to(self.weight.dtype).contiguous().transpose(1, 2).unsqueeze(2)
        padding = (0, int(self.padding[0]))
        stride, dilation = (1, self.stride[0]), (1, self.dilation[0])
        y = F.conv2d(image, self.weight.unsqueeze(2), self.bias, stride, padding, dilation, self.groups)
        return y.squeeze(2).transpose(1, 2)


class UpConv(nn.ConvTranspose1d):
    def forward(self, x: Tensor, output_size: list[int] | None = None) -> Tensor:
        return super().forward(x.to(self.weight.dtype).transpose(1, 2)).transpose(1, 2).contiguous()


class Doubling(nn.ConvTranspose1d):
    """A transposed convolution of each channel alone, written out: oneDNN's is slow for this shape."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels, 3, 2, 1, output_padding=1, groups=channels)

    def forward(self, x: Tensor, output_size: list[int] | None = None) -> Tensor:
        before, centre, after = self.weight.squeeze(1).T.contiguous()
        between = torch.addcmul(x * after, F.pad(blanked(x)[:, 1:], (0, 0, 0, 1)), before)
        return regrouped(torch.cat([x * centre, between], dim=-1), self.out_channels) + self.bias  # type: ignore[operator]


class Recurrent(nn.LSTM):
    """The backbone's one kind of LSTM: both directions, 512 channels out."""

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, 256, batch_first=True, bidirectional=True)

    @fused
    def forward(self, x: Tensor) -> Tensor:  # type: ignore[override]
        x, real = x.to(next(self.parameters()).dtype), real_frames(x)
        if real is None:
            return super().forward(x)[0]
        steps = pack_padded_sequence(x, real.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(super().forward(steps)[0], batch_first=True)[0]


@fused
def regrouped(x: Tensor, channels: int) -> Tensor:
    """The same numbers in frames of another size, and so at another rate."""
    return x.reshape(len(x), -1, channels)


@fused
def places(x: Tensor) -> Tensor:
    return torch.arange(x.shape[1], device=x.device)


@fused
def beside(x: Tensor, other: Tensor) -> Tensor:
    """Each frame with the other's channels, from the same frame or from its only one."""
    return torch.cat([x.float(), other.expand(-1, x.shape[1], -1)], dim=-1)


@fused
def spread(x: Tensor, length: int) -> Tensor:
    """Repeat frames so that they cover `length`. A single frame is left to broadcast."""
    if x.shape[1] in (1, length):
        return x
    return x[:, torch.arange(length, device=x.device) * x.shape[1] // length]


@fused
def attend(query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None = None) -> Tensor:
    """Multi-head attention. The mask (batch, 1 or heads, 1 or queries, keys) is boolean, or is added."""
    if (real := real_frames(key)) is not None:
        real = real[:, None, None]
        mask = real if mask is None else mask.where(real, False if mask.dtype == torch.bool else -math.inf)
    query, key, value = (x.unflatten(2, (heads, -1)).transpose(1, 2) for x in (query, key, value))
    return F.scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)


class AdaptiveNorm(nn.Module):
    """Normalise, then scale and shift by a style of shape (batch, 1 or frames, size).

    With `over_time` it is instance norm, whose statistics span the whole pass, padding and all.
    """

    def __init__(self, channels: int, style_size: int = 128, over_time: bool = False) -> None:
        super().__init__()
        self.over_time = over_time
        self.fc = Dense(style_size, 2 * channels)

    @fused
    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        scale, shift = spread(self.fc(style), x.shape[1]).to(x.dtype).chunk(2, dim=-1)
        if not self.over_time:
            return torch.addcmul(shift, F.layer_norm(x, x.shape[-1:]), 1 + scale)
        # Not `batch_norm`, whose sums, and so the take, would change with the number of threads.
        centred = x - mean_over_time(x)
        gain = (mean_over_time(centred.square()) + 1e-5).rsqrt() * (1 + scale)
        return torch.addcmul(shift.float(), centred, gain).to(x.dtype)


class StyledBlock(nn.Module):
    """StyleTTS2's residual block, which may double the frame rate."""

    def __init__(self, inputs: int, outputs: int, upsample: bool = False) -> None:
        super().__init__()
        self.norm1 = AdaptiveNorm(inputs, over_time=True)
        self.norm2 = AdaptiveNorm(outputs, over_time=True)
        self.conv1 = Dense(inputs, outputs, 3)
        self.conv2 = Dense(outputs, outputs, 3)
        self.conv1x1 = Dense(inputs, outputs, bias=False) if inputs != outputs else nn.Identity()
        self.pool = Doubling(inputs) if upsample else None

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        y = F.leaky_relu(self.norm1(x, style), 0.2)
        if self.pool:
            y = self.pool(y)
        y = self.conv2(F.leaky_relu(self.norm2(self.conv1(y), style), 0.2))
        around = spread(self.conv1x1(x), y.size(1)) if self.pool else self.conv1x1(x)
        return (y + around.to(y.dtype)) * math.sqrt(0.5)


class ConvNeXtBlock(nn.Module):
    """Mix in time, normalise (under a style if it has one), then mix the channels."""

    def __init__(self, channels: int, kernel: int, style_size: int | None = None) -> None:
        super().__init__()
        self.mix = Conv(channels, channels, kernel, padding=kernel // 2, groups=channels)
        self.norm = AdaptiveNorm(channels, style_size) if style_size else None
        self.expand = Dense(channels, 3 * channels, then="swish")
        self.contract = Dense(3 * channels, channels)

    def forward(self, x: Tensor, style: Tensor | None = None) -> Tensor:
        y = self.mix(x)
        y = self.norm(y, style) if self.norm else F.layer_norm(y, (self.mix.out_channels,))
        return x + self.contract(self.expand(y))
