"""VoicePrompter's speaker encoder and flow decoder, which refine the lookup's change to the Envelope."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from studio.envelope import SPEECH_BANDS
from studio.nets.layers import Dense, attend
from studio.nets.lookup import RIPPLES, Lookup, cosines, nearness, traits
from studio.nets.reference import ReferenceEncoder
from studio.nets.transformer import TransformerBlock, attention_weights, sinusoids

WIDTH, HEADS, STYLE, BLOCKS = 160, 4, 64, 3
SEEN = 24  # traits of the engine's frame.
SHARPNESS = (0.0, 2.0, 4.0, 8.0)  # how strongly each head starts out drawn to like frames


class Primed(NamedTuple):
    """All that the decoder needs of a prompt. It is worked out once for a voice."""

    lookup: Lookup
    speaker: Tensor  # (batch, 1, STYLE)
    memories: list[tuple[Tensor, ...]]  # each block's keys and values


class Prompter(nn.Module):
    """Frames run at 40 a second. A prompt's are the engine's spectra, their changes, and weights."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("units", 3 / (1 + torch.arange(RIPPLES) / 3).sqrt())  # of each ripple
        self.speaker = ReferenceEncoder(STYLE, SEEN + RIPPLES + 1, 96)
        self.time = nn.Linear(16, STYLE)
        self.prompt_input = Dense(SEEN + 2 * RIPPLES + 1, WIDTH, 3)
        self.input = Dense(SEEN + 2 * RIPPLES, WIDTH, 5)
        self.stack = [TransformerBlock(WIDTH, HEADS, STYLE, 3) for _ in range(BLOCKS)]
        self.blocks = nn.ModuleList(self.stack)
        self.output = nn.Linear(WIDTH, RIPPLES)
        nn.init.zeros_(self.output.weight)

    def prime(self, made: Tensor, changes: Tensor, weights: Tensor) -> Primed:
        """The prompt attends only to itself, at time 1."""
        with torch.autocast(made.device.type, enabled=False):
            changes = changes @ cosines(RIPPLES, made).T
            lookup = Lookup.of(made, changes, weights)
            seen, units = self._seen(made), self.get_buffer("units")
            missed = (changes - lookup.changes(made)) / units * weights
        frames = torch.cat([seen, changes / units * weights, weights], dim=-1)
        speaker = self.speaker(frames)[:, None]
        x, memories = self.prompt_input(torch.cat([frames, missed], dim=-1)), []
        for block in self.stack:
            memories.append(block.parts(x, speaker)[1:])
            if len(memories) < BLOCKS:
                x = block(x, speaker, second=self._time(torch.ones_like(speaker[..., :1])))
        return Primed(lookup, speaker, memories)

    def velocity(
        self,
        primed: Primed,
        made: Tensor,
        guess: Tensor,
        point: Tensor,
        times: Tensor,
        maps: list[Tensor] | None = None,
    ) -> Tensor:
        """Of what the lookup's `guess` misses, in `units`. Each block's attention is added to `maps`."""
        with torch.autocast(made.device.type, enabled=False):
            given = torch.cat([self._seen(made), guess / self.get_buffer("units"), point * times], dim=-1)
            near = nearness(traits(made), primed.lookup.known)[:, None]
            bias = near * near.new_tensor(SHARPNESS)[:, None, None]
        x, time = self.input(given), self._time(times)
        for block, (keys, values) in zip(self.stack, primed.memories, strict=True):
            query, key, value = block.parts(x, primed.speaker)
            keys, values = torch.cat([key[:, :1], keys], dim=1), torch.cat([value[:, :1] * 0, values], dim=1)
            if maps is not None:
                maps.append(attention_weights(query, keys[:, 1:], HEADS, bias))
            attended = attend(query, keys, values, HEADS, F.pad(bias, (1, 0)).to(query.dtype))
            x = block.finish(x, attended + value, primed.speaker, time)
        straight = (2 * times - 1) / (times.square() + (1 - times).square())  # exact if nothing were known
        return self.output(F.layer_norm(x.float(), (WIDTH,))).float() + straight * point

    def _time(self, times: Tensor) -> Tensor:
        return self.time(sinusoids(times, 16, 40))

    def _seen(self, made: Tensor) -> Tensor:
        seen = traits(made, SEEN)
        return torch.cat([seen[..., :1] / 2, seen[..., 1:] / self.get_buffer("units")[1:SEEN]], dim=-1)


def parted(frames: Tensor) -> tuple[Tensor, ...]:
    """A prompt's stored frames as `prime` takes them."""
    return frames.split([SPEECH_BANDS, SPEECH_BANDS, 1], dim=-1)
