"""Plans to audio, by the fast path or by Kokoro's generator."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from studio.backbone import Backbone
from studio.bundled import weights_of
from studio.device import Net, freeze
from studio.envelope import Envelope
from studio.errors import InputError
from studio.grid import ENVELOPE_RATE, PACE, PITCH, PITCH_RATE, RANGE, STYLE_SIZE, TIMBRE
from studio.nets.emotion import Emotions
from studio.nets.head import Head
from studio.nets.layers import spread
from studio.nets.prompter import Prompter
from studio.nets.synthesiser import Synthesiser, sources
from studio.pitch import turns_of, unbroken, voiced
from studio.plan import Plan
from studio.prompting import corrected
from studio.settings import NEEDS_ENVELOPE, SLOWEST
from studio.voice import Voice

SEMITONES = float(12 / np.log(2))  # in a nat


def trained(net: Net, model: str) -> Net:
    net.load_state_dict(load_file(weights_of(model)))
    return net


class Engine(Backbone):
    """It keeps no state between calls, so any number of threads may share it."""

    @cached_property
    def head(self) -> Head:
        return freeze(trained(Head(), "head"), self.device, self.dtype, packed=self.packed)

    @cached_property
    def prompter(self) -> Prompter:
        return freeze(trained(Prompter(), "prompter"), self.device, self.dtype)

    @cached_property
    def emotions(self) -> Emotions:
        return freeze(trained(Emotions(), "emotion"), self.device, torch.float32)

    @cached_property
    def synthesiser(self) -> Synthesiser:
        return freeze(trained(Synthesiser(), "synthesiser"), self.device, self.dtype, packed=self.packed)

    def plan_for(
        self,
        voice: Voice,
        phonemes: str,
        rate: np.ndarray | float = 1.0,
        pitch: np.ndarray | float = 0.0,
        change: np.ndarray | float = 0.0,
        text: Tensor | None = None,
    ) -> Plan:
        """As `plan`, with the voice's habits and prompts. `change` moves its manner, or each token's."""
        manner = np.atleast_2d(voice.manner(len(phonemes)) + change).astype(np.float32)
        rate = np.maximum(rate * np.exp(manner[:, PACE]), SLOWEST)
        plan = self.plan(phonemes, manner[:, :STYLE_SIZE], rate, text=text)
        wider, higher = (
            np.broadcast_to(values, len(plan.symbols)).repeat(2 * plan.durations).astype(np.float32)
            for values in (np.expm1(manner[:, RANGE]), manner[:, PITCH] + pitch / SEMITONES)
        )
        tune = unbroken(plan.f0)[::2]
        f0 = plan.f0 * (tune / np.median(tune)).clip(0.5, 2) ** wider * np.exp(higher)
        return replace(plan, f0=f0, prompts=voice.prompts)

    def bands(
        self, features: Tensor, timbre: Tensor, planned_f0: Tensor, f0: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The head, on a batch of the trunk's features."""
        average = features.float().mean(dim=1, keepdim=True)
        return self.head(features, average, spread(timbre, features.shape[1]), planned_f0, f0)

    @torch.inference_mode()
    def envelope(
        self, plan: Plan, steps: int = 1, maps: list[np.ndarray] | None = None
    ) -> tuple[Envelope, np.ndarray]:
        """The plan's Envelope, and the unbroken F0 that goes with it. For the other two, see `corrected`."""
        others = map(self.tensor, (plan.style[:, TIMBRE], plan.f0, unbroken(plan.f0)))
        bands, f0 = self.bands(self.features(plan), *others)
        made = corrected(self.prompter, bands, plan.prompts, steps, maps) if plan.prompts else bands
        if plan.feeling is None:
            return Envelope.from_bands(made[0].cpu().numpy()), f0[0].cpu().numpy()
        feeling = spread(self.tensor(plan.feeling), bands.shape[1])
        made = made + self.emotions.quality(bands, feeling[..., :-1])
        envelope = Envelope.from_bands(made[0].cpu().numpy())
        return envelope.whispered(feeling[0, :, -1:].cpu().numpy()), f0[0].cpu().numpy()

    @torch.inference_mode()
    def synthesise(self, envelope: Envelope, f0: np.ndarray, seed: int = 0, turn: float = 0) -> np.ndarray:
        """`turn` is how far through a pitch period it starts."""
        excitation = sources(turn + turns_of(f0), np.random.default_rng(seed))
        return self.synthesiser(*map(self.tensor, (envelope.bands, f0, excitation)))[0].cpu().numpy()

    def render(self, plan: Plan, engine: str = "fast", seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Audio, and its F0 at each Envelope frame, zero where there is no voice."""
        if engine == "full":
            if plan.feeling is not None:
                raise InputError(NEEDS_ENVELOPE)
            f0 = np.repeat(plan.f0 * voiced(plan.f0), ENVELOPE_RATE // PITCH_RATE)
            return self.generate(plan, self.features(plan)), f0
        envelope, f0 = self.envelope(plan)
        return self.synthesise(envelope, f0, seed), f0 * envelope.voiced
