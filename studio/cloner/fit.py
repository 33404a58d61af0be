"""A style code refined by gradients through the frozen engine."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from studio.cloner.distance import contrast_error, difference, distance, open_engine, rendered
from studio.device import autocast
from studio.grid import CONTENT_RATE, PROSODY, TIMBRE
from studio.loading import shared_engine
from studio.nets.planner import upsampling
from studio.nets.style import StyleEncoders
from studio.pitch import voiced
from studio.plan import Plan, spoken_tokens

RATES = (0.12, 0.012)  # for the timbre and the prosody
PRIORS = (1.5e-4, 5e-3)  # pulls the timbre towards usual voices, and the prosody towards the first guess
CONTRAST = 0.25  # its weight beside the distance
PROSODY_EVERY = 3  # steps


class Piece(NamedTuple):
    plan: Plan
    batch: dict[str, Tensor]  # for `rendered`
    described: Tensor  # for the encoders


def _delivery_error(plan: Plan, text: Tensor, prosody: Tensor) -> Tensor:
    """In rhythm, tune and stress. Pace and pitch range are left out: a voice's habits take those."""
    engine = open_engine()
    with autocast(engine.device):
        phrasing = engine.planner.phrase(text, prosody)
        lasting = engine.planner.lasting(phrasing, prosody).float()[0]
        planned = np.cumsum([0, *lasting.sum(-1).tolist()])
        places = np.interp(np.arange(len(plan.content)) + 0.5, plan.boundaries * CONTENT_RATE, planned)
        f0, energy = engine.planner.contours(
            upsampling(lasting, engine.tensor(places)[0]) @ phrasing, prosody
        )

    def shape_error(ours: Tensor, theirs: Tensor, where: np.ndarray) -> Tensor:
        errors = (ours - theirs).flatten()[torch.from_numpy(where)]
        return F.smooth_l1_loss(errors, errors.mean().expand_as(errors), beta=0.1, reduction="sum") / max(
            len(errors), 1
        )

    sung = voiced(plan.f0) & voiced(f0[0].detach().float().cpu().numpy())
    rhythm = shape_error(
        lasting.sum(-1).log(), engine.tensor(plan.durations).log(), spoken_tokens(plan.symbols)
    )
    tune = shape_error(f0.clamp(min=30).log(), engine.tensor(plan.f0).clamp(min=30).log(), sung)
    return rhythm + 2 * tune + 0.1 * shape_error(energy, engine.tensor(plan.energy), sung)


def refined(
    encoders: StyleEncoders, guess: Tensor, pieces: Sequence[Piece], report: Callable[[float], object]
) -> Tensor:
    """More speech earns more steps, each on one piece."""
    seconds = sum(len(piece.plan.content) for piece in pieces) / CONTENT_RATE
    steps = min(round(24 + 1.2 * seconds), 64)
    timbre, prosody = (guess[:, half].clone().requires_grad_() for half in (TIMBRE, PROSODY))
    texts = [shared_engine().text(piece.plan.symbols) for piece in pieces]
    optimiser = torch.optim.Adam([{"params": half} for half in (timbre, prosody)], betas=(0.7, 0.95))
    for step, (piece, text) in zip(range(steps), cycle(zip(pieces, texts, strict=True))):
        with torch.enable_grad():
            style = encoders.style(torch.cat([timbre, prosody], dim=1), len(piece.plan.symbols))
            values, weights = difference(made := rendered(piece.batch, style[..., TIMBRE]), piece.batch)
            loss = distance(values, weights) + CONTRAST * contrast_error(made, piece.batch, weights)
            loss += (
                PRIORS[0] * timbre.square().sum() + PRIORS[1] * (prosody - guess[:, PROSODY]).square().sum()
            )
            if delivers := step // len(pieces) % PROSODY_EVERY == 0:
                loss += _delivery_error(piece.plan, text, style[..., PROSODY])
            optimiser.zero_grad()
            loss.backward(inputs=[timbre, prosody][: 1 + delivers])
        for group, rate in zip(optimiser.param_groups, RATES, strict=True):
            group["lr"] = rate * min(1, 2 * (1 - step / steps))
        optimiser.step()
        report((step + 1) / steps)
    return torch.cat([timbre, prosody], dim=1).detach()
