"""The synthesiser's small network, which reads nothing but the Envelope and F0.

It adds what an Envelope leaves open: the phase of a pulse, and how the noise is shared between an even hiss
and a puff at each pulse. `filtering` makes the sound.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.envelope import BANDS, band_centres, interpolation
from studio.nets.filtering import NOISES
from studio.nets.layers import ConvNeXtBlock, Dense, regrouped

BROAD_BANDS = 24
WIDTH = 192


def _peaks(x: Tensor) -> Tensor:
    """How far each value stands above its two neighbours along the middle axis."""
    padded = torch.cat([x[:, :1], x, x[:, -1:]], dim=1)
    return 2 * x - padded[:, 2:] - padded[:, :-2]


class Synthesiser(nn.Module):
    to_bands: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.input = Dense(2 * BANDS + 2, WIDTH, 3)
        self.blocks = nn.Sequential(*(ConvNeXtBlock(WIDTH, 7) for _ in range(4)))
        self.output = Dense(WIDTH, 2 * BANDS + (NOISES + 1) * BROAD_BANDS)
        nn.init.zeros_(self.output.weight)
        self.sharpen = nn.Parameter(torch.zeros(2, 2 * BANDS))
        to_bands = interpolation(band_centres(BROAD_BANDS), band_centres())
        self.register_buffer("to_bands", torch.from_numpy(to_bands), persistent=False)

    def forward(self, bands: Tensor, f0: Tensor) -> tuple[Tensor, Tensor]:
        """The sources' log gains side by side, and each band's phase beyond the vocal tract's own."""
        level = bands.logsumexp(-1, keepdim=True)
        seen = torch.cat([(bands - level + 7) / 2, level / 3, 2 * (f0.unsqueeze(-1) / 160).log()], dim=-1)
        changes = self.output(F.layer_norm(self.blocks(self.input(seen)), (WIDTH,))).float()
        with torch.autocast(bands.device.type, enabled=False):
            across = _peaks(regrouped(bands, BANDS).permute(0, 2, 1)).permute(0, 2, 1)
            detail = self.sharpen[0] * _peaks(bands) + self.sharpen[1] * regrouped(across, 2 * BANDS)
            harmonic, noise = (bands + changes[..., : 2 * BANDS] + detail).chunk(2, dim=-1)
            phase, *shares = (
                part @ self.to_bands for part in changes[..., 2 * BANDS :].chunk(1 + NOISES, -1)
            )
        return torch.cat([harmonic, *(noise + share - 0.5 for share in shares)], dim=-1), phase
