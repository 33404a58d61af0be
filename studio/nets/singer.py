"""X-Singer, as a correction to the stretched rendition: consonant lengths, then pitch, level and colour."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.nets.layers import ConvNeXtBlock, Dense
from studio.nets.planner import SYMBOLS
from studio.nets.transformer import TransformerBlock, attention_weights, gathered, sinusoids
from studio.text.script import LANGUAGES

SINGERS = ("rules", "pjs", "nit_song070")
CURVES = 5  # pitch, level, and three cosines across the spectrum
SPECTRUM = 12  # cosines that the prior also learns to give, which makes it attend to the right sounds
NOTE_INPUTS, SYLLABLE_INPUTS, FRAME_INPUTS = 7, 3, 11
WIDTH, STYLE, PASSED = 96, 32, 24
DROPOUT = 0.15

Inputs = dict[str, Tensor]


def _at(rows: Tensor, index: Tensor) -> Tensor:
    return rows.take_along_dim(index[..., None], dim=1)


class XSinger(nn.Module):
    """`studio.singer.inputs` describes what it reads. In a batch, padded tokens are 0."""

    def __init__(self) -> None:
        super().__init__()
        self.singers = nn.Embedding(len(SINGERS), STYLE)
        self.symbols, self.languages = nn.Embedding(SYMBOLS, 48), nn.Embedding(len(LANGUAGES), 16)
        self.lyrics_input = Dense(48 + 16 + 16, WIDTH, 3)
        self.lyrics, self.mixing = TransformerBlock(WIDTH, 2), TransformerBlock(WIDTH, 2, STYLE)
        self.pooled = Dense(WIDTH, WIDTH)
        self.melody = nn.Sequential(Dense(NOTE_INPUTS, WIDTH, 3), nn.SiLU(), Dense(WIDTH, WIDTH))
        self.timing = nn.Sequential(
            Dense(WIDTH + SYLLABLE_INPUTS + STYLE, 48, 3), nn.SiLU(), nn.Linear(48, 2)
        )
        self.frame_input = Dense(FRAME_INPUTS, WIDTH)
        self.query, self.key_value = Dense(WIDTH + 16, 32), Dense(WIDTH + 16, 32 + WIDTH)
        self.prior = nn.ModuleList(ConvNeXtBlock(WIDTH, 7, STYLE) for _ in range(2))
        self.prior_output = Dense(WIDTH, CURVES + SPECTRUM + PASSED)
        self.time = nn.Linear(16, STYLE)
        self.decoder_input = Dense(2 * CURVES + PASSED + FRAME_INPUTS, WIDTH, 3)
        self.decoder = nn.ModuleList(ConvNeXtBlock(WIDTH, 15, STYLE) for _ in range(5))
        self.decoder_output = nn.Linear(WIDTH, CURVES)

    def read(self, score: Inputs) -> tuple[Tensor, Tensor]:
        """The lyrics encoder: features of each phoneme, and their means over each syllable."""
        real, singer = score["tokens"] > 0, self.singers(score["singer"])
        if self.training:  # Mix-LN: scale and shift are linear in the singer, so mixing singers mixes them
            share = torch.distributions.Beta(0.2, 0.2).sample((len(singer), 1, 1)).to(singer.device)
            singer = torch.lerp(singer[torch.randperm(len(singer))], singer, share)
        within = sinusoids((score["place"] - score["owner"])[..., None], 16, 200)
        x = torch.cat([self.symbols(score["tokens"]), self.languages(score["languages"]), within], dim=-1)
        x = self._dropped(self.lyrics_input(x * real[..., None]))
        x = self.mixing(self.lyrics(x, real=real), singer, real)
        members = F.one_hot(score["owner"], score["syllables"].shape[1]).mT * real[:, None]
        means = members / members.sum(-1, keepdim=True).clamp(min=1) @ x.float()
        return x, self._dropped(self.pooled(F.layer_norm(means, (WIDTH,))))

    def consonants(self, score: Inputs, syllables: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and deviation of the log of each syllable's consonant length over the rendition's."""
        singer = self.singers(score["singer"]).expand(-1, syllables.shape[1], -1)
        mean, spread = self.timing(torch.cat([syllables, score["syllables"], singer], -1)).float().unbind(-1)
        return mean, F.softplus(spread) + 0.1

    def align(self, score: Inputs, phonemes: Tensor, syllables: Tensor) -> tuple[Tensor, Tensor]:
        """The prior for each frame, and the mixture alignment (batch, frames, phonemes).

        A frame belongs to one note, and attends softly to the phonemes of its syllable and the two beside it.
        """
        own = score["frame_place"].long()
        x = self._dropped(_at(self.melody(score["notes"]), score["frame_note"])) + _at(syllables, own)
        x = x + self.frame_input(score["frames"])
        query = self.query(torch.cat([x, _circle(score["frame_place"])], dim=-1))
        key, value = self.key_value(torch.cat([phonemes, _circle(score["place"])], -1)).split([32, WIDTH], -1)
        near = ((own[:, :, None] - score["owner"][:, None]).abs() <= 1) & (score["tokens"] > 0)[:, None]
        weights = attention_weights(query, key, 1, near[:, None])
        x = x + self._dropped(gathered(weights, value))
        for block in self.prior:
            x = block(x, self.singers(score["singer"]))
        return self.prior_output(F.layer_norm(x, (WIDTH,))).float(), weights[:, 0]

    def velocity(self, score: Inputs, prior: Tensor, point: Tensor, times: Tensor) -> Tensor:
        style = self.singers(score["singer"]) + self.time(sinusoids(times, 16, 40))
        known = [prior[..., :CURVES], self._dropped(prior[..., -PASSED:]), score["frames"]]
        x = self.decoder_input(torch.cat([point, *known], dim=-1))
        for block in self.decoder:
            x = block(x, style)
        return self.decoder_output(x.float())

    def _dropped(self, x: Tensor) -> Tensor:
        return F.dropout(x, DROPOUT, self.training)


def _circle(places: Tensor) -> Tensor:
    """Places in syllables, such that a dot product tells how far apart two near ones are."""
    angles = places[..., None] * torch.tensor(
        [0.25, 0.25, 1 / 3, 1 / 3, 0.5, 0.5, 1, 2], device=places.device
    )
    return 3 * torch.cat([(2 * torch.pi * angles).sin(), (2 * torch.pi * angles).cos()], dim=-1)
