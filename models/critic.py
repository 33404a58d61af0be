"""StyleTTS2's three kinds of discriminator, cut down to what a CPU can train."""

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


class Patches(Dense):
    """A square convolution that keeps its weight as a matrix, which is what Muon trains."""

    def __init__(self, inputs: int, outputs: int, side: int, stride: tuple[int, int]) -> None:
        super().__init__(side * side * inputs, outputs)
        self.weight.data *= 2
        self.side, self.stride = side, stride

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.unflatten(1, (self.side, self.side, -1)).permute(0, 3, 1, 2)
        return F.leaky_relu(F.conv2d(x, kernel, self.bias, self.stride, self.side // 2), 0.2)


class SpectrumScorer(nn.Module):
    """Each patch of one log spectrogram."""

    def __init__(self) -> None:
        super().__init__()
        self.convs = nn.Sequential(
            Patches(3, WIDTH, 5, (2, 2)),
            Patches(WIDTH, WIDTH, 3, (1, 2)),
            Patches(WIDTH, 2 * WIDTH, 3, (2, 2)),
            Patches(2 * WIDTH, 2 * WIDTH, 3, (1, 1)),
        )
        self.score = nn.Linear(2 * WIDTH, 1)

    def forward(self, spectra: Tensor) -> Tensor:
        texture = spectra - F.avg_pool2d(spectra, 3, 1, 1, count_include_pad=False)
        height = torch.linspace(-1, 1, spectra.shape[-1], device=spectra.device).expand_as(spectra)
        image = torch.stack([(spectra + 5) / 3, 3 * texture, height], dim=-1).permute(0, 3, 1, 2)
        return self.score(self.convs(image).permute(0, 2, 3, 1))


class PeriodScorer(nn.Module):
    """Each stretch of a waveform, of which it reads every `period`th sample."""

    def __init__(self, period: int) -> None:
        super().__init__()
        widths = (1, WIDTH // 2, WIDTH, 2 * WIDTH, 2 * WIDTH)
        self.period, self.score = period, nn.Linear(widths[-1], 1)
        self.layers = nn.ModuleList(Dense(8 * fewer, more) for fewer, more in pairwise(widths))

    def forward(self, audio: Tensor) -> Tensor:
        x = audio.unfold(1, self.period, self.period).mT.flatten(0, 1)[..., None]
        for layer in self.layers:
            x = F.leaky_relu(2 * layer(x.unfold(1, 8, 4).flatten(2)), 0.2)
        return self.score(x)


class Critic(nn.Module):
    """Its scorers each get one view of a batch of audio, and learn to give 1 to the real and 0 to ours."""

    def __init__(self, views: Callable[[Tensor], list[Tensor]], scorers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.views, self.scorers = views, nn.ModuleList(scorers)

    def forward(self, made: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """The critic's own least-squares loss, and that of the model it judges.

        One pass serves both: the critic's gradients are left on its weights here, and the second loss
        reaches only what was `made`.
        """
        views = self.views(made)
        seen = [view.detach().requires_grad_() for view in views]
        ours, theirs = self._scores(seen), self._scores(self.views(real))
        fooling = _distance(ours, 1)
        slopes = torch.autograd.grad(fooling, seen, retain_graph=True)
        own = _distance(ours, 0) + _distance(theirs, 1)
        own.backward(inputs=list(self.parameters()))
        along = sum(((view - view.detach()) * slope).sum() for view, slope in zip(views, slopes, strict=True))
        return own.detach(), fooling.detach() + along

    def _scores(self, views: list[Tensor]) -> list[Tensor]:
        with autocast(views[0].device):
            return [0.5 + scorer(view).float() for scorer, view in zip(self.scorers, views, strict=True)]


def _distance(scores: list[Tensor], target: float) -> Tensor:
    return torch.stack([(score - target).square().mean() for score in scores]).mean()


def multi_resolution() -> Critic:
    return Critic(Spectra(), (SpectrumScorer() for _ in RESOLUTIONS))


def multi_period() -> Critic:
    def views(audio: Tensor) -> list[Tensor]:
        """Evened in spectrum and level, or it would hear only the lowest harmonics of loud vowels."""
        bright = (audio[:, 1:] - 0.9 * audio[:, :-1])[:, MARGIN:-MARGIN]
        return [(20 * bright / LEVEL).asinh() / 2] * len(PERIODS)

    return Critic(views, map(PeriodScorer, PERIODS))


def speech_model() -> Critic:
    """Frozen wav2vec2 stands in for WavLM. It hears the batch as one utterance."""
    layers = Dense(wav2vec.WIDTH, 4 * WIDTH, then="swish"), Dense(4 * WIDTH, 4 * WIDTH, 5, then="swish")
    scorer = nn.Sequential(*layers, nn.Linear(4 * WIDTH, 1))
    return Critic(lambda audio: [3 * speech_features(audio.flatten())[None]], [scorer])
