"""Plans to audio, by the fast path or by Kokoro's generator."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from studio.backbone import Backbone, trained
from studio.crew import at_once
from studio.device import freeze
from studio.envelope import Envelope
from studio.errors import InputError
from studio.grid import (
    CONTENT_RATE,
    ENVELOPE_HOP,
    ENVELOPE_RATE,
    PACE,
    PITCH,
    PITCH_RATE,
    RANGE,
    STYLE_SIZE,
    TIMBRE,
)
from studio.loading import Lazy
from studio.nets.director import Director
from studio.nets.emotion import Emotions, evened
from studio.nets.filtering import filtered, sources
from studio.nets.head import Head
from studio.nets.layers import spread
from studio.nets.prompter import Prompter
from studio.nets.synthesiser import Synthesiser
from studio.pitch import turns_of, unbroken, voiced
from studio.plan import Plan
from studio.prompting import corrected
from studio.settings import NEEDS_ENVELOPE, SLOWEST
from studio.voice import Voice

ALL = slice(None)


def _part(x: Tensor, kept: slice, frames: int) -> Tensor:
    """Of a batch with any whole number of steps a frame. A single step stands for all, and is left."""
    return x if kept == ALL or x.shape[1] == 1 else x.unflatten(1, (frames, -1))[:, kept].flatten(1, 2)


def _middles(tune: np.ndarray, shares: np.ndarray) -> np.ndarray:
    own = (np.quantile(tune, 0.5, weights=share + 1e-9, method="inverted_cdf") for share in shares.T)
    return np.einsum("tf,f->t", shares, np.fromiter(own, np.float32))


class Engine(Backbone):
    """It keeps no state between calls, so any number of threads may share it."""

    @Lazy
    def head(self) -> Head:
        return self.ready(trained(Head(), "head"))

    @Lazy
    def prompter(self) -> Prompter:
        return freeze(trained(Prompter(), "prompter"), self.device, self.dtype)

    @Lazy
    def emotions(self) -> Emotions:
        return freeze(trained(Emotions(), "emotion"), self.device, torch.float32)

    @Lazy
    def director(self) -> Director:
        return freeze(trained(Director(), "director"), self.device, torch.float32, packed=False)

    @Lazy
    def synthesiser(self) -> Synthesiser:
        return self.ready(trained(Synthesiser(), "synthesiser"))

    def plan_for(
        self,
        voice: Voice,
        phonemes: str,
        speed: float = 1.0,
        rates: np.ndarray | float = 1.0,
        change: np.ndarray | float = 0.0,
        text: Tensor | None = None,
        shares: np.ndarray | None = None,
    ) -> Plan:
        """As `plan`, with the voice's habits and prompts. `change` moves its manner, or each token's.

        With each token's `shares` of several emotions, each one's range is widened about its own middle.
        """
        manner = np.atleast_2d(voice.manner(len(phonemes)) + change).astype(np.float32)
        speeds = np.maximum(speed * np.exp(manner[:, PACE]), SLOWEST)
        plan = self.plan(phonemes, manner[:, :STYLE_SIZE], speeds, rates, text)
        wider, higher = (
            np.broadcast_to(values, len(plan.symbols)).repeat(2 * plan.durations).astype(np.float32)
            for values in (np.expm1(manner[:, RANGE]), manner[:, PITCH])
        )
        tune = unbroken(plan.f0)[::2]
        middle = (
            np.median(tune) if shares is None else _middles(tune, shares.repeat(2 * plan.durations, axis=0))
        )
        f0 = plan.f0 * (tune / middle).clip(0.5, 2) ** wider * np.exp(higher)
        return replace(plan, f0=f0, prompts=voice.prompts)

    def bands(
        self, features: Tensor, timbre: Tensor, planned_f0: Tensor, f0: Tensor, kept: slice = ALL
    ) -> tuple[Tensor, Tensor]:
        """The head, on a batch of the trunk's features, or on the `kept` content frames of them."""
        average, frames = features.float().mean(dim=1, keepdim=True), features.shape[1] // 2
        features, timbre, planned_f0, f0 = (
            _part(x, kept, frames) for x in (features, timbre, planned_f0, f0)
        )
        return self.head(features, average, spread(timbre, features.shape[1]), planned_f0, f0)

    @torch.inference_mode()
    def envelope(
        self,
        plan: Plan,
        steps: int = 1,
        maps: list[np.ndarray] | None = None,
        kept: slice = ALL,
        whole: bool = False,
    ) -> tuple[Envelope, np.ndarray]:
        """The plan's Envelope, and its unbroken F0. For `steps` and `maps`, see `corrected`.

        The `whole` trunk is for jobs in which it is a small part of the work.
        """
        timbre, planned_f0, f0 = map(self.tensor, (plan.style[:, TIMBRE], plan.f0, unbroken(plan.f0)))
        bands, f0 = self.bands(self.features(plan, whole), timbre, planned_f0, f0, kept)
        made = corrected(self.prompter, bands, plan.prompts, steps, maps) if plan.prompts else bands
        if plan.feeling is None:
            return Envelope.from_bands(made[0].cpu().numpy()), f0[0].cpu().numpy()
        feeling = spread(_part(self.tensor(plan.feeling), kept, len(plan.content)), bands.shape[1])
        made = made + self.emotions.quality(bands, feeling[..., :-1])
        made = evened(made, feeling[..., :-1]) if feeling.shape[1] > 1 else made
        envelope = Envelope.from_bands(made[0].cpu().numpy())
        return envelope.whispered(feeling[0, :, -1:].cpu().numpy()), f0[0].cpu().numpy()

    @torch.inference_mode()
    def synthesise(self, envelope: Envelope, f0: np.ndarray, seed: int = 0, turn: float = 0) -> np.ndarray:
        """`turn` is how far through a pitch period it starts."""
        excitation = self.tensor(sources(turn + turns_of(f0), np.random.default_rng(seed)))
        log_gains, phase = self.synthesiser(self.tensor(envelope.bands), self.tensor(f0))
        return filtered(excitation, log_gains, phase, at_once)[0].cpu().numpy()

    def render(self, plan: Plan, engine: str = "fast", seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Audio, and its F0 at each Envelope frame, zero where there is no voice."""
        if engine == "full":
            if plan.feeling is not None:
                raise InputError(NEEDS_ENVELOPE)
            f0 = np.repeat(plan.f0 * voiced(plan.f0), ENVELOPE_RATE // PITCH_RATE)
            return self.generate(plan, self.features(plan, whole=True)), f0
        kept = plan.sounding
        envelope, f0 = self.envelope(plan, kept=kept)
        silence = np.array([kept.start, len(plan.content) - kept.stop]) * ENVELOPE_RATE // CONTENT_RATE
        audio = self.synthesise(envelope, f0, seed)
        return np.pad(audio, silence * ENVELOPE_HOP), np.pad(f0 * envelope.voiced, silence)
