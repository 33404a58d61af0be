"""StyleTTS2's three kinds of discriminator. At a size of 1 a processor can train them."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.losses import MARGIN, RESOLUTIONS, Spectra, speech_features
from studio.audio.activity import LEVEL
from studio.device import autocast
from studio.nets import wav2vec
from studio.nets.layers import Dense

WIDTH = 32
PERIODS = (2, 3, 5, 7, 11)  # samples
FINE = 768, 256  # the window and hop of a spectrogram that keeps every bin, where a buzz shows

Found = list[list[Tensor]]  # by each scorer


class Patches(Dense):
    """A square convolution that keeps its weight as a matrix, which is what Muon trains."""

    def __init__(self, inputs: int, outputs: int, side: int, stride: tuple[int, int]) -> None:
        super().__init__(side * side * inputs, outputs)
        self.weight.data *= 2
        self.side, self.stride = side, stride

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.unflatten(1, (self.side, self.side, -1)).permute(0, 3, 1, 2)
        return F.leaky_relu(F.conv2d(x, kernel, self.bias, self.stride, self.side // 2), 0.2)


class Scorer(nn.Module):
    """It gives what each of its layers finds, and last the scores."""

    def __init__(self, layers: Iterable[nn.Module], width: int) -> None:
        super().__init__()
        self.layers, self.score = nn.ModuleList(layers), nn.Linear(width, 1)


class SpectrumScorer(Scorer):
    """Each patch of one log spectrogram."""

    def __init__(self, width: int) -> None:
        layers = (
            Patches(3, width, 5, (2, 2)),
            Patches(width, width, 3, (1, 2)),
            Patches(width, 2 * width, 3, (2, 2)),
            Patches(2 * width, 2 * width, 3, (1, 1)),
        )
        super().__init__(layers, 2 * width)

    def forward(self, spectra: Tensor) -> list[Tensor]:
        texture = spectra - F.avg_pool2d(spectra, 3, 1, 1, count_include_pad=False)
        height = torch.linspace(-1, 1, spectra.shape[-1], device=spectra.device).expand_as(spectra)
        x = torch.stack([(spectra + 5) / 3, 3 * texture, height], dim=-1).permute(0, 3, 1, 2)
        return [*[x := layer(x) for layer in self.layers], self.score(x.permute(0, 2, 3, 1))]


class PeriodScorer(Scorer):
    """Each stretch of a waveform, of which it reads every `period`th sample."""

    def __init__(self, width: int, period: int) -> None:
        widths = (1, width // 2, width, 2 * width, 4 * width)
        super().__init__((Dense(8 * fewer, more) for fewer, more in pairwise(widths)), widths[-1])
        self.period = period

    def forward(self, audio: Tensor) -> list[Tensor]:
        x = audio.unfold(1, self.period, self.period).mT.flatten(0, 1)[..., None]
        found = [x := F.leaky_relu(2 * layer(x.unfold(1, 8, 4).flatten(2)), 0.2) for layer in self.layers]
        return [*found, self.score(x)]


class SpeechScorer(Scorer):
    """Each frame of wav2vec2's features, which count among what it finds."""

    def __init__(self, width: int) -> None:
        layers = Dense(wav2vec.WIDTH, width, then="swish"), Dense(width, width, 5, then="swish")
        super().__init__(layers, width)

    def forward(self, x: Tensor) -> list[Tensor]:
        return [x, *[x := layer(x) for layer in self.layers], self.score(x)]


class Critic(nn.Module):
    """Its scorers each get one view of a batch of audio, and learn to give 1 to the real and 0 to ours."""

    def __init__(self, views: Callable[[Tensor], list[Tensor]], scorers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.views, self.scorers = views, nn.ModuleList(scorers)

    def forward(self, made: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """The critic's own least-squares loss, and that of the model it judges.

        The second includes feature matching. One pass serves both: the critic's gradients are left on its
        weights here, and the second loss reaches only what was `made`.
        """
        views = self.views(made)
        seen = [view.detach().requires_grad_() for view in views]
        ours, theirs = self._found(seen), self._found(self.views(real))
        fooling = _distance(ours, 1) + _mismatch(ours, theirs)
        slopes = torch.autograd.grad(fooling, seen, retain_graph=True)
        own = _distance(ours, 0) + _distance(theirs, 1)
        own.backward(inputs=list(self.parameters()))
        along = sum(((view - view.detach()) * slope).sum() for view, slope in zip(views, slopes, strict=True))
        return own.detach(), fooling.detach() + along

    def _found(self, views: list[Tensor]) -> Found:
        with autocast(views[0].device):
            return [scorer(view) for scorer, view in zip(self.scorers, views, strict=True)]


def _distance(found: Found, target: float) -> Tensor:
    return torch.stack([(0.5 + layers[-1].float() - target).square().mean() for layers in found]).mean()


def _mismatch(ours: Found, theirs: Found) -> Tensor:
    """Of the hidden layers, each as a share of its size."""
    made, real = ([layer for layers in found for layer in layers[:-1]] for found in (ours, theirs))
    pairs = zip(made, map(Tensor.detach, real), strict=True)
    return torch.stack([(x - y).abs().mean().float() / y.abs().mean() for x, y in pairs]).mean()


def multi_resolution(size: int = 1) -> Critic:
    return Critic(Spectra(FINE), (SpectrumScorer(size * WIDTH) for _ in (*RESOLUTIONS, FINE)))


def multi_period(size: int = 1) -> Critic:
    def views(audio: Tensor) -> list[Tensor]:
        """Evened in spectrum and level, or it would hear only the lowest harmonics of loud vowels."""
        bright = (audio[:, 1:] - 0.9 * audio[:, :-1])[:, MARGIN:-MARGIN]
        return [(20 * bright / LEVEL).asinh() / 2] * len(PERIODS)

    return Critic(views, (PeriodScorer(size * WIDTH, period) for period in PERIODS))


def speech_model(size: int = 1) -> Critic:
    """Frozen wav2vec2 stands in for WavLM. It hears the batch as one utterance."""
    return Critic(
        lambda audio: [3 * speech_features(audio.flatten())[None]], [SpeechScorer(4 * size * WIDTH)]
    )
