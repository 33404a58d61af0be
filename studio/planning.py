"""A line planned with feeling."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from studio.emoting import by_token
from studio.emotion import Feeling
from studio.loading import shared_engine
from studio.plan import Plan
from studio.voice import Voice


@torch.no_grad()
def felt_plan(
    voice: Voice,
    phonemes: str,
    feelings: Sequence[tuple[Feeling, int]],
    rate: np.ndarray | float = 1.0,
    pitch: np.ndarray | float = 0.0,
    change: np.ndarray | float = 0.0,
    text: Tensor | None = None,
) -> Plan:
    """Each feeling comes with the number of tokens that it lasts. For the rest, see `Engine.plan_for`."""
    engine = shared_engine()
    if not any(feeling for feeling, _ in feelings):
        return engine.plan_for(voice, phonemes, rate, pitch, change, text)
    felt = by_token(*zip(*feelings, strict=True))
    change = change + engine.emotions.manner(engine.tensor(felt[:, :-1]))[0].cpu().numpy()
    plan = engine.plan_for(voice, phonemes, rate, pitch, change, text)
    return replace(plan, feeling=felt.repeat(plan.durations, axis=0) if len(felt) > 1 else felt)
