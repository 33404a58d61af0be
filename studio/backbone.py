"""Kokoro, frozen: phonemes to a plan, and a plan to trunk features or to its own generator's audio."""

import json
from functools import cached_property

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from studio import hub
from studio.bundled import weights_of
from studio.device import Net, fastest_dtype, freeze, hollow
from studio.graphs.running import compiled
from studio.grid import PROSODY, TIMBRE
from studio.nets.bottleneck import narrow
from studio.nets.generator import Generator
from studio.nets.planner import Planner
from studio.nets.trunk import Trunk
from studio.plan import EDGE, Plan, durations_of

# The layers that hold nearly all of the work. The rest take raw F0 or spectra, which bytes would spoil.
INTEGERS = (
    r"query_key|attention_output|albert_output|expand|contract|upsample|lstm|convs|\.fc"
    r"|encode\.conv2|(decode|blocks)\.\d\.conv[12](\.|$)"
)


def _unmapped(net: Net) -> Net:
    """Or the whole file that its weights came from would stay in memory."""
    for weight in net.parameters():
        weight.data = weight.data.clone()
    return net


class Backbone:
    def __init__(self, device: torch.device, exact: bool = False, differentiable: bool = False) -> None:
        """`exact` keeps every layer whole and every sum in float32."""
        self.device, self.dtype = device, torch.float32 if exact else fastest_dtype(device)
        self.exact, self.differentiable = exact, differentiable
        with safe_open(hub.backbone_weights(), "pt") as file:
            self.ids: dict[str, int] = json.loads(file.metadata()["symbols"])
        planner = self._load(Planner, "planner.")
        self.planner = self.ready(planner, "text", "content", "phrase", "lasting", "contours")
        self.trunk = self.ready(self._load(Trunk, "trunk.", narrowed=not exact))

    @cached_property
    def whole_trunk(self) -> Trunk:
        """For the generator: the bottlenecks keep only what the head reads."""
        return self.trunk if self.exact else self.ready(self._load(Trunk, "trunk."))

    @cached_property
    def generator(self) -> Generator:
        net = freeze(self._load(Generator, "generator."), self.device, self.dtype, not self.differentiable)
        return _unmapped(net.reduce_precision(self.dtype))

    def ready(self, net: Net, *methods: str) -> Net:
        """For these methods, or by default to be called."""
        if self.device.type != "cpu" or self.differentiable:
            return _unmapped(freeze(net, self.device, self.dtype, packed=False))
        return compiled(net, *methods) if self.exact else compiled(net, *methods, together=INTEGERS)

    def _load(self, kind: type[Net], prefix: str, narrowed: bool = False) -> Net:
        net = hollow(kind)
        with safe_open(hub.backbone_weights(), "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            net.load_state_dict(
                {name.removeprefix(prefix): file.get_tensor(name) for name in names}, assign=True
            )
        if narrowed:
            narrow(net, load_file(weights_of("bottlenecks")), prefix)
        return net

    def tensor(self, array: np.ndarray) -> Tensor:
        """A batch of one, on the backbone's device."""
        return torch.as_tensor(array, dtype=torch.float32, device=self.device).unsqueeze(0)

    def _tokens(self, symbols: str) -> Tensor:
        return torch.tensor([[self.ids[symbol] for symbol in symbols]], device=self.device)

    @torch.no_grad()
    def text(self, symbols: str) -> Tensor:
        """ALBERT's view of each token, (1, tokens, 512), which no style changes."""
        return self.planner.text(self._tokens(symbols))

    @torch.inference_mode()
    def content(self, symbols: str) -> np.ndarray:
        return self.planner.content(self._tokens(symbols))[0].cpu().numpy()

    @torch.inference_mode()
    def plan(
        self,
        phonemes: str,
        style: np.ndarray,
        speed: np.ndarray | float = 1.0,
        rates: np.ndarray | float = 1.0,
        text: Tensor | None = None,
    ) -> Plan:
        """Style, speed and rates are one value, or one for each token: see `durations_of`."""
        symbols = EDGE + phonemes + EDGE
        style = np.atleast_2d(style)
        prosody = self.tensor(style[:, PROSODY])
        phrasing = self.planner.phrase(self.text(symbols) if text is None else text, prosody)
        natural = self.planner.lasting(phrasing, prosody)[0].sum(-1).cpu().numpy()
        durations = durations_of(symbols, natural, speed, rates)
        token_at = np.repeat(np.arange(len(symbols)), durations)
        style = style[token_at] if len(style) > 1 else style
        curves = self.planner.contours(phrasing[:, token_at], self.tensor(style[:, PROSODY]))
        f0, energy = (curve[0].cpu().numpy() for curve in curves)
        return Plan(symbols, durations, self.content(symbols)[token_at], f0, energy, style)

    @torch.inference_mode()
    def features(self, plan: Plan, whole: bool = False) -> Tensor:
        inputs = (plan.content, plan.f0, plan.energy, plan.style[:, TIMBRE])
        return (self.whole_trunk if whole else self.trunk)(*map(self.tensor, inputs))

    @torch.inference_mode()
    def generate(self, plan: Plan, features: Tensor) -> np.ndarray:
        audio = self.generator(features, self.tensor(plan.f0), self.tensor(plan.style[:, TIMBRE]))
        return audio[0].cpu().numpy()
