"""Style diffusion at work: a new reading of a line, or a new voice."""

import numpy as np
import torch
from torch import Tensor

from studio.backbone import trained
from studio.device import freeze
from studio.emotion import MOODS
from studio.graphs.running import compiled
from studio.grid import MANNER_SIZE, TIMBRE
from studio.loading import once, shared_engine
from studio.nets.diffusion import AXES, SIGMA_DATA, StyleDiffusion, sampled
from studio.voice import Voice

STEPS = 4
GUIDANCE = 2.0  # times the effect of the text's mood, like the paper's embedding scale
STEADY = 0.5  # the share of a reading's randomness that a whole text has in common


@once
def _net() -> StyleDiffusion:
    net = freeze(trained(StyleDiffusion(), "diffusion"), shared_engine().device, torch.float32, packed=False)
    if shared_engine().way == "graphs":
        net.attended = compiled(net, "attended").attended  # type: ignore[method-assign]
    return net


@torch.inference_mode()
def _sample(text: Tensor, speaker: np.ndarray | None, noises: np.ndarray) -> np.ndarray:
    net, tensor, kind = _net(), shared_engine().tensor, int(speaker is not None)
    words, mood = net.read(text, torch.ones_like(text[..., 0], dtype=torch.bool))
    given = tensor(np.zeros(MANNER_SIZE + 1) if speaker is None else np.append(speaker, 1))
    moods = torch.cat([torch.eye(len(MOODS), device=mood.device)[:1], mood.softmax(-1)])

    def guided(point: Tensor, sigma: Tensor) -> Tensor:
        neutral, felt = net.denoised(point, sigma, words, None, moods, given).split(1)
        return neutral + GUIDANCE * (felt - neutral)

    point = sampled(guided, tensor(noises).transpose(0, 1)).clamp(-3 * SIGMA_DATA, 3 * SIGMA_DATA)
    return (net.get_buffer("centres")[kind] + point @ net.get_buffer("axes")[kind])[0].cpu().numpy()


def reading(
    text: Tensor, voice: Voice, seed: int, random: np.random.Generator, timbre: float, prosody: float
) -> np.ndarray:
    """A change to the voice's manner that suits this text. The last two scale its halves."""
    shared, own = (source.normal(size=(STEPS, AXES)) for source in (np.random.default_rng(seed), random))
    change = _sample(text, voice.manner(60), STEADY**0.5 * shared + (1 - STEADY) ** 0.5 * own)
    return change * np.where(np.arange(MANNER_SIZE) < TIMBRE.stop, timbre, prosody)


def new_manner(text: Tensor, seed: int) -> np.ndarray:
    """A new speaker's, for a line of middling length."""
    return _sample(text, None, np.random.default_rng(seed).normal(size=(STEPS, AXES)))
