"""Kokoro, frozen: phonemes to a plan, and a plan to trunk features or to its own generator's audio."""

import json
from functools import partial
from typing import Literal

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor

from studio import hub
from studio.bundled import weights_of
from studio.crew import at_once
from studio.device import Net, autocast_dtype, fastest_dtype, freeze, hollow, standing_in
from studio.graphs.running import compiled
from studio.grid import PROSODY, TIMBRE
from studio.loading import Lazy
from studio.lockstep import Batched
from studio.nets.bottleneck import narrow
from studio.nets.generator import Generator
from studio.nets.planner import Planner
from studio.nets.skimmer import Skimmer
from studio.nets.trunk import Trunk
from studio.plan import EDGE, Plan, durations_of

Way = Literal["graphs", "batches", "gradients"]  # for a processor, for a GPU, and for fitting

# The layers that hold nearly all of the work. The rest take raw F0 or spectra, which bytes would spoil.
INTEGERS = (
    r"query_key|attention_output|albert_output|project|expand|contract|upsample|lstm|convs"
    r"|\.fc|encode\.conv2|(decode|blocks)\.\d\.conv[12](\.|$)"
)


def trained(net: Net, model: str) -> Net:
    net.load_state_dict(load_file(weights_of(model)))
    return net


def _unmapped(net: Net) -> Net:
    """Or the whole file that its weights came from would stay in memory."""
    for weight in net.parameters():
        if weight.is_cpu:
            weight.data = weight.data.clone()
    return net


class Backbone:
    def __init__(self, device: torch.device, exact: bool = False, way: Way | None = None) -> None:
        """`exact` keeps every layer whole and every sum in float32."""
        self.device, self.dtype = device, torch.float32 if exact else fastest_dtype(device)
        self.exact, self.way = exact, way or ("graphs" if device.type == "cpu" else "batches")
        with safe_open(hub.backbone_weights(), "pt") as file:
            self.ids: dict[str, int] = json.loads(file.metadata()["symbols"])
        planner = self._load(Planner, "planner.")
        self.planner = self.ready(planner, "content", "phrase", "lasting", "course", "f0", "energy")

    @Lazy
    def skimmer(self) -> Skimmer:
        return self.ready(trained(Skimmer(), "skimmer"))

    @Lazy
    def albert(self) -> Planner:
        return self.ready(self._load(Planner, "planner."), "text")

    @Lazy
    def trunk(self) -> Trunk:
        return self.ready(self._load(Trunk, "trunk.", narrowed=not self.exact))

    @Lazy
    def whole_trunk(self) -> Trunk:
        """Without the bottlenecks, which keep only most of what the head reads."""
        return self.trunk if self.exact else self.ready(self._load(Trunk, "trunk."))

    @Lazy
    def generator(self) -> Generator:
        net = freeze(self._load(Generator, "generator."), self.device, self.dtype)
        return _unmapped(net.reduce_precision(self.dtype))

    def ready(self, net: Net, *methods: str) -> Net:
        """For these methods, or by default to be called."""
        methods = methods or ("forward",)
        if self.way == "graphs":
            return compiled(net, *methods) if self.exact else compiled(net, *methods, together=INTEGERS)
        if self.way == "gradients":
            return _unmapped(freeze(net, self.device, self.dtype, packed=False))
        is_whole = self.exact or isinstance(net, Planner | Skimmer)  # whose rounding would move whole frames
        dtype = torch.float32 if is_whole else autocast_dtype(self.device)
        net = _unmapped(freeze(net, self.device, dtype, packed=False))
        return standing_in(net, methods, partial(Batched, dtype=dtype))

    def _load(self, kind: type[Net], prefix: str, narrowed: bool = False) -> Net:
        net = hollow(kind)
        with safe_open(hub.backbone_weights(), "pt") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            net.load_state_dict(
                {name.removeprefix(prefix): file.get_tensor(name) for name in names}, assign=True
            )
        if narrowed:
            with torch.autocast("cpu", enabled=False):  # which the first caller may have on
                narrow(net, load_file(weights_of("bottlenecks")), prefix)
        return net

    def tensor(self, array: np.ndarray) -> Tensor:
        """A batch of one, on the backbone's device."""
        return torch.as_tensor(array, dtype=torch.float32, device=self.device).unsqueeze(0)

    def tokens(self, symbols: str) -> Tensor:
        return torch.tensor([[self.ids[symbol] for symbol in symbols]], device=self.device)

    @torch.no_grad()
    def text(self, symbols: str, whole: bool = False) -> Tensor:
        """ALBERT's view of each token, (1, tokens, 512), which no style changes.

        Unless it is to be `whole`, the skimmer gives it.
        """
        return (self.albert.text if whole or self.exact else self.skimmer)(self.tokens(symbols))

    @torch.inference_mode()
    def content(self, symbols: str) -> np.ndarray:
        return self.planner.content(self.tokens(symbols))[0].cpu().numpy()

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
        phrase = partial(self.planner.phrase, self.text(symbols) if text is None else text, prosody)
        phrasing, content = at_once(phrase, partial(self.content, symbols))
        natural = self.planner.lasting(phrasing, prosody)[0].sum(-1).cpu().numpy()
        durations = durations_of(symbols, natural, speed, rates)
        token_at = np.repeat(np.arange(len(symbols)), durations)
        style = style[token_at] if len(style) > 1 else style
        prosody = self.tensor(style[:, PROSODY])
        course = self.planner.course(phrasing[:, token_at], prosody)
        curves = at_once(*(partial(net, course, prosody) for net in (self.planner.f0, self.planner.energy)))
        f0, energy = (curve[0].cpu().numpy() for curve in curves)
        return Plan(symbols, durations, content[token_at], f0, energy, style)

    @torch.inference_mode()
    def features(self, plan: Plan, whole: bool = False) -> Tensor:
        inputs = (plan.content, plan.f0, plan.energy, plan.style[:, TIMBRE])
        return (self.whole_trunk if whole else self.trunk)(*map(self.tensor, inputs))

    @torch.inference_mode()
    def generate(self, plan: Plan, features: Tensor) -> np.ndarray:
        audio = self.generator(features.float(), self.tensor(plan.f0), self.tensor(plan.style[:, TIMBRE]))
        return audio[0].cpu().numpy()
