"""A line with its feelings and rates, and its plan."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np
import torch
from torch import Tensor

from studio.emoting import prompt
from studio.emotion import Feeling
from studio.grid import PITCH
from studio.lifting import lifts
from studio.loading import shared_engine
from studio.plan import EDGE, Plan
from studio.voice import Voice


@dataclass(frozen=True)
class Directed:
    """One pass, as it was asked for. Arrays have a value for each token, the two edges included."""

    voice: Voice
    phonemes: str
    feelings: tuple[Feeling, ...]  # each of them once
    labels: np.ndarray = field(default_factory=lambda: np.zeros(1, int))  # the token's, among those
    speed: float = 1.0
    rates: np.ndarray | float = 1.0
    change: np.ndarray | float = 0.0  # to the voice's manner
    read: Tensor | None = None  # `text`, where it is already known

    @property
    def text(self) -> Tensor:
        """Not a `cached_property`, whose one lock in Python 3.11 would make all lines wait for each other."""
        if self.read is None:
            object.__setattr__(self, "read", shared_engine().text(EDGE + self.phonemes + EDGE))
        return cast(Tensor, self.read)

    @cached_property
    def prompts(self) -> np.ndarray:
        return np.stack([prompt(feeling) for feeling in self.feelings])

    @property
    def asked(self) -> np.ndarray:
        """(tokens, feelings) the labels as shares."""
        return np.eye(len(self.feelings), dtype=np.float32)[self.labels]

    def felt(self, shares: np.ndarray) -> np.ndarray:
        return np.einsum("tf,fe->te", shares, self.prompts)

    @torch.no_grad()
    def changes(self, felt: np.ndarray) -> np.ndarray:
        """Of the voice's manner."""
        engine = shared_engine()
        changes = engine.emotions.manner(engine.tensor(felt[:, :-1]))[0].cpu().numpy()
        changes[:, PITCH] += lifts(self.voice, felt[:, :-1])
        return self.change + changes

    def manners(self, felt: np.ndarray) -> np.ndarray:
        return (self.voice.manner(len(self.phonemes)) + self.changes(felt)).astype(np.float32)

    def plan(self, shares: np.ndarray | None = None) -> Plan:
        """With each token's share of each feeling, or one row of shares for all. By default, the first."""
        felt = self.prompts[:1] if shares is None else self.felt(shares)
        change = self.changes(felt) if felt.any() else self.change
        plan = shared_engine().plan_for(
            self.voice,
            self.phonemes,
            self.speed,
            self.rates,
            change,
            self.text,
            shares if len(felt) > 1 else None,
        )
        if not felt.any():
            return plan
        return replace(plan, feeling=felt.repeat(plan.durations, axis=0) if len(felt) > 1 else felt)
