"""StyleTTS2's multi-resolution discriminator, cut down to what a CPU can train."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from models.losses import RESOLUTIONS
from studio.nets.layers import Dense

WIDTH = 32


class Patches(Dense):
    """A square convolution that keeps its weight as a matrix, which is what Muon trains."""

    def __init__(self, inputs: int, outputs: int, side: int, stride: tuple[int, int]) -> None:
        super().__init__(side * side * inputs, outputs)
        self.weight.data *= 2
        self.side, self.stride = side, stride

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.unflatten(1, (self.side, self.side, -1)).permute(0, 3, 1, 2)
        return F.leaky_relu(F.conv2d(x, kernel, self.bias, self.stride, self.side // 2), 0.2)


class Eye(nn.Module):
    """Scores each patch of one log spectrogram: 1 for the teacher's, 0 for ours."""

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
        return 0.5 + self.score(self.convs(image).permute(0, 2, 3, 1)).float()


class Critic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.eyes = nn.ModuleList(Eye() for _ in RESOLUTIONS)

    def forward(self, heard: list[Tensor], wanted: list[Tensor]) -> tuple[Tensor, Tensor]:
        """The critic's own least-squares loss, and that of the model it judges.

        One pass serves both: the critic's gradients are left on its weights here, and the second loss
        reaches only `heard`.
        """
        seen = [spectra.detach().requires_grad_() for spectra in heard]
        ours = [eye(spectra) for eye, spectra in zip(self.eyes, seen, strict=True)]
        real = [eye(spectra) for eye, spectra in zip(self.eyes, wanted, strict=True)]
        fooling = _distance(ours, 1)
        slopes = torch.autograd.grad(fooling, seen, retain_graph=True)
        own = _distance(ours, 0) + _distance(real, 1)
        own.backward(inputs=list(self.parameters()))
        along = sum(
            ((spectra - spectra.detach()) * slope).sum() for spectra, slope in zip(heard, slopes, strict=True)
        )
        return own.detach(), fooling.detach() + along


def _distance(scores: list[Tensor], target: float) -> Tensor:
    return torch.stack([(score - target).square().mean() for score in scores]).mean()
