"""Plans to audio, by the fast path or by Kokoro's generator."""

from functools import cached_property

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from studio.backbone import Backbone
from studio.bundled import weights_of
from studio.device import Net, freeze
from studio.envelope import Envelope
from studio.grid import ENVELOPE_RATE, PITCH_RATE, TIMBRE
from studio.nets.head import Head
from studio.nets.layers import spread
from studio.nets.synthesiser import Synthesiser, sources
from studio.pitch import turns_of, unbroken, voiced
from studio.plan import Plan


def trained(net: Net, model: str) -> Net:
    net.load_state_dict(load_file(weights_of(model)))
    return net


class Engine(Backbone):
    """It keeps no state between calls, so any number of threads may share it."""

    @cached_property
    def head(self) -> Head:
        return freeze(trained(Head(), "head"), self.device, self.dtype, packed=self.packed)

    @cached_property
    def synthesiser(self) -> Synthesiser:
        return freeze(trained(Synthesiser(), "synthesiser"), self.device, self.dtype)

    def bands(
        self, features: Tensor, timbre: Tensor, planned_f0: Tensor, f0: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The head, on a batch of the trunk's features."""
        average = features.float().mean(dim=1, keepdim=True)
        return self.head(features, average, spread(timbre, features.shape[1]), planned_f0, f0)

    @torch.inference_mode()
    def envelope(self, plan: Plan) -> tuple[Envelope, np.ndarray]:
        """The plan's Envelope, and the unbroken F0 that goes with it."""
        others = map(self.tensor, (plan.style[:, TIMBRE], plan.f0, unbroken(plan.f0)))
        bands, f0 = self.bands(self.features(plan), *others)
        return Envelope.from_bands(bands[0].cpu().numpy()), f0[0].cpu().numpy()

    @torch.inference_mode()
    def synthesise(self, envelope: Envelope, f0: np.ndarray, seed: int = 0) -> np.ndarray:
        excitation = sources(turns_of(f0), np.random.default_rng(seed))
        return self.synthesiser(*map(self.tensor, (envelope.bands, f0, excitation)))[0].cpu().numpy()

    def render(self, plan: Plan, engine: str = "fast", seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Audio, and its F0 at each Envelope frame, zero where there is no voice."""
        if engine == "full":
            f0 = np.repeat(plan.f0 * voiced(plan.f0), ENVELOPE_RATE // PITCH_RATE)
            return self.generate(plan, self.features(plan)), f0
        envelope, f0 = self.envelope(plan)
        return self.synthesise(envelope, f0, seed), f0 * envelope.voiced
