"""A listened recording rendered again with gradients, and how far that is from the recording."""

from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from studio.device import autocast
from studio.engine import Engine
from studio.hearing import Sound
from studio.loading import once, shared_engine
from studio.nets.lookup import RIPPLES, cosines
from studio.nets.reference import total
from studio.pitch import unbroken
from studio.plan import Plan

LOUD = -0.8  # nats: the level above which a frame tells more of the voice than of the room
OWN_LEVEL = 0.8  # the share of a frame's difference in level that is put down to the listener
LOST = 5.8  # nats under the loudest band
COLOUR = 0.5  # weight of the mean difference, which may be the microphone's, against that of each frame


class Difference(NamedTuple):
    values: Tensor  # (batch, frames, SPEECH_BANDS) nats from the rendering to the recording
    weights: Tensor  # (batch, frames, 1)


@once
def open_engine() -> Engine:
    """A second copy of the backbone, which gradients can pass through."""
    return Engine(shared_engine().device, way="gradients")


def planned(plan: Plan) -> dict[str, np.ndarray]:
    """What `rendered` needs, with as many rows of each as its frame rate gives."""
    f0 = {"planned_f0": plan.f0, "bridged_f0": unbroken(plan.f0)}
    return f0 | {"content": plan.content, "energy": plan.energy}


def pieces(sound: Sound, plan: Plan) -> dict[str, np.ndarray]:
    """Also what `difference` needs."""
    heard = total(torch.from_numpy(sound["bands"])).numpy()
    room = np.quantile(heard, 0.05, axis=0, keepdims=True).astype(np.float32)
    return planned(plan) | {"heard": heard, "room": room}


def halved(frames: Tensor) -> Tensor:
    """To half the frame rate."""
    return frames.unflatten(1, (-1, 2)).mean(2)


def rendered_bands(batch: dict[str, Tensor], timbre: Tensor, engine: Engine | None = None) -> Tensor:
    engine = engine or open_engine()
    with autocast(engine.device) if engine.way == "gradients" else nullcontext():
        features = engine.trunk(batch["content"], batch["planned_f0"], batch["energy"], timbre)
        return engine.bands(features, timbre, batch["planned_f0"], batch["bridged_f0"])[0]


def rendered(batch: dict[str, Tensor], timbre: Tensor, engine: Engine | None = None) -> Tensor:
    """(batch, frames at 80 a second, SPEECH_BANDS)."""
    return halved(total(rendered_bands(batch, timbre, engine)))


def difference(made: Tensor, batch: dict[str, Tensor], own_level: float = OWN_LEVEL) -> Difference:
    """Nothing is gained by imitating the room's noise or its echoes, or the bands that a microphone lost."""
    heard = batch["heard"]
    peaks = heard.amax(1, keepdim=True)
    present = (3 * (peaks - peaks.amax(2, keepdim=True) + LOST)).sigmoid()
    values = present * (heard - torch.logaddexp(2 * made, 2 * batch["room"]) / 2)
    level = torch.minimum(heard.logsumexp(-1, keepdim=True), made.detach().logsumexp(-1, keepdim=True) + 1)
    return Difference(
        values - own_level * present * values.mean(-1, keepdim=True), (2 * (level - LOUD)).sigmoid()
    )


def prompt_frames(made: Tensor, batch: dict[str, Tensor]) -> Tensor:
    """At 40 a second: the rendering, the change that would make it the recording, and a weight."""
    return halved(torch.cat([made, *difference(made, batch, 0)], dim=-1))


def contrast_error(made: Tensor, batch: dict[str, Tensor], weights: Tensor) -> Tensor:
    """A distance by frames rewards a blurred voice. This asks that each ripple vary as the speaker's does."""
    weights, ripples = weights / weights.sum(1, keepdim=True), cosines(RIPPLES, made)[1:].T
    spreads = []
    for spectra in (torch.logaddexp(2 * made, 2 * batch["room"]) / 2, batch["heard"]):
        moving = spectra @ ripples - (spectra @ ripples * weights).sum(1, keepdim=True)
        spreads.append((moving.square() * weights).sum(1).log() / 2)
    return (spreads[0] - spreads[1]).abs().mean()


def distance(values: Tensor, weights: Tensor) -> Tensor:
    weights = weights / weights.sum(1, keepdim=True)
    mean = (values * weights).sum(1, keepdim=True)
    by_frame = (((values - mean).square() + 0.1).sqrt() * weights).sum(1).mean()
    return by_frame + COLOUR * (mean.square() + 0.02).sqrt().mean()
