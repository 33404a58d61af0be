"""An Envelope brought nearer to a cloned speaker: a smooth, bounded change, led by their prompt."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from studio.envelope import BANDS, SPEECH_BANDS
from studio.grid import CONTENT_RATE, ENVELOPE_RATE
from studio.nets.flow import integrate
from studio.nets.lookup import RIPPLES, cosines, traits
from studio.nets.prompter import SEEN, Primed, Prompter, parted
from studio.nets.reference import total
from studio.voice import Prompt, Prompts

STRIDE = ENVELOPE_RATE // CONTENT_RATE
LARGEST_CHANGE = 3.0  # nats
SHARPNESS = 1.03  # of the result's contrast between sounds, over the engine's own
TEMPERATURE = 0.3  # of its noise

_primed: WeakKeyDictionary[Prompt, Primed] = WeakKeyDictionary()


def _loudness(made: Tensor) -> Tensor:
    return (2 * made.logsumexp(-1, keepdim=True) + 1.6).sigmoid() + 1e-4


def _without_shrinking(made: Tensor, refinement: Tensor) -> Tensor:
    """Less its linear dependence on the engine's own frames, by which the decoder hedges against them."""
    given = (F.pad(traits(made, SEEN), (1, 0), value=1.0) * _loudness(made))[0]
    ridge = given.T @ given + 5 * torch.eye(SEEN + 1, device=made.device)
    return refinement - given @ torch.linalg.solve(ridge, given.T @ refinement[0])


def _unblurred(made: Tensor, ripples: Tensor) -> Tensor:
    """A likeliest change flattens the formants and sounds muffled, so each ripple gets its variance back."""
    loud, before = _loudness(made), made.clamp(min=-9) @ cosines(RIPPLES, made).T
    moving = [x - (x * loud).sum(1, keepdim=True) / loud.sum() for x in (before, before + ripples)]
    ours, theirs = ((x.square() * loud).sum(1, keepdim=True).sqrt() + 1e-3 for x in moving)
    gain = F.pad((SHARPNESS * ours / theirs)[..., 1:].clamp(0.8, 2) - 1, (1, 0))
    return ripples + gain * moving[1] * loud


def _change(net: Prompter, made: Tensor, prompt: Prompt, steps: int, maps: list[Tensor] | None) -> Tensor:
    if prompt not in _primed:
        _primed[prompt] = net.prime(
            *parted(torch.tensor(prompt.frames[None], dtype=made.dtype, device=made.device))
        )
    guess = _primed[prompt].lookup.changes(made)
    if not steps:
        return _unblurred(made, guess)
    noise = made.new_tensor(np.random.default_rng(0).normal(0, TEMPERATURE * (steps > 1), guess.shape))
    missed = integrate(partial(net.velocity, _primed[prompt], made, guess, maps=maps), noise, steps)
    return _unblurred(made, guess + _without_shrinking(made, missed) * net.get_buffer("units"))


def corrected(
    net: Prompter, bands: Tensor, prompts: Prompts, steps: int, maps: list[np.ndarray] | None
) -> Tensor:
    """With no `steps` it is the lookup alone. Its attention on the first prompt is added to `maps`."""
    made, seen = total(bands).unflatten(1, (-1, STRIDE)).mean(2), None if maps is None else list[Tensor]()
    ripples = made.new_zeros(RIPPLES)
    for index, (prompt, share) in enumerate(prompts):
        ripples = ripples + share * _change(net, made, prompt, steps, None if index else seen)
    if maps is not None and seen:
        maps.append(torch.cat(seen[-len(net.blocks) :]).mean((0, 1)).cpu().numpy())
    change = LARGEST_CHANGE * (ripples @ cosines(RIPPLES, made) / LARGEST_CHANGE).tanh()
    treble = change[..., -4:].mean(-1, keepdim=True).clamp(max=0.5).expand(-1, -1, BANDS - SPEECH_BANDS)
    change = F.interpolate(torch.cat([change, treble], dim=-1).mT, scale_factor=STRIDE, mode="linear")
    change = F.avg_pool1d(change, STRIDE + 1, 1, STRIDE // 2, count_include_pad=False).mT
    return bands + change.repeat(1, 1, 2)
