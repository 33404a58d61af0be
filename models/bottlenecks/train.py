"""Find the part of each trunk layer's input that can be heard: python -m models.bottlenecks.train DATA

There is no descent. The spread of each input, and how much the result hangs on each direction of it, are
measured on random lines. The best bottleneck of any rank then follows from one eigendecomposition.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from models.head.train import audibility
from models.teacher import ENGLISH, FOREIGN, Styles, built_in, phonemes_from
from models.training import arguments
from studio.cloner.distance import planned, rendered_bands
from studio.cloner.voices import style_encoders
from studio.emoting import embedding
from studio.emotion import MOODS, feeling_of
from studio.engine import Engine
from studio.files import replacing
from studio.grid import CONTENT_RATE, STYLE_SIZE, TIMBRE
from studio.inflecting import inflected
from studio.loading import shared_engine
from studio.nets.layers import Dense
from studio.pitch import unbroken, voiced
from studio.plan import Plan

RANKS = {"conv1x1": 64, "encode": 128, "decode.0": 128, "": 256}  # by the first that is in a layer's name
LEVEL, DAMPING = 0.3, 0.02  # the share of a line's mean that counts, since norms remove most of it


class Moments:
    """Sums of outer products of one layer's inputs, and of the gradients there."""

    def __init__(self, layer: Dense) -> None:
        size = layer.weight.shape[1] // layer.span
        self.spread, self.bearing = torch.zeros(2, size, size, device=layer.weight.device)
        layer.register_forward_pre_hook(self._see)

    def _see(self, _: nn.Module, given: tuple[Tensor]) -> Tensor:
        x = given[0].clone().requires_grad_()  # a copy, or a neighbour's gradients would be counted too
        rows = x[0].detach().float()
        rows = rows - (1 - LEVEL**0.5) * rows.mean(0)
        self.spread.addmm_(rows.T, rows)
        x.register_hook(self._feel)
        return x

    def _feel(self, slopes: Tensor) -> None:
        rows = slopes[0].float()
        self.bearing.addmm_(rows.T, rows)

    def bottleneck(self, rank: int) -> Tensor:
        """Its ways down and up: (2, rank, inputs)."""
        bearing = self.bearing.double().cpu()
        root = torch.linalg.cholesky(bearing + DAMPING * bearing.diag().mean() * torch.eye(len(bearing)))
        axes = torch.linalg.eigh(root.T @ self.spread.double().cpu() @ root).eigenvectors[:, -rank:]
        axes = axes @ torch.linalg.qr(torch.randn(rank, rank).double()).Q  # mixed, since bytes have one scale
        down, up = (root @ axes).T, torch.linalg.solve_triangular(root.T, axes, upper=True).T
        scale = (up.norm() / down.norm()).sqrt()
        return torch.stack([down * scale, up / scale]).half()


@torch.no_grad()
def plans(data: Path, random: np.random.Generator) -> Iterator[Plan]:
    """In built-in voices, Kokoro's and those that clones may have; plain, emotional, or on one note."""
    engine, styles = shared_engine(), Styles(data / "voices")
    lines = {path.stem: path.read_text("utf-8").splitlines() for path in data.glob("text/??.txt")}
    while True:
        language = str(random.choice(FOREIGN if random.random() < 0.3 else ENGLISH))
        count = len(phonemes := phonemes_from(random, lines[language[:2]], language))
        cloned = style_encoders().style(engine.tensor(random.normal(size=STYLE_SIZE)), count).cpu().numpy()
        kinds = [built_in(random).style(count), styles.draw(random, count), cloned]
        felt = embedding(feeling_of({random.choice(MOODS): random.uniform(0.5, 1.5) * random.integers(2)}))
        change = engine.emotions.manner(engine.tensor(felt[None]))[0, 0, :STYLE_SIZE].cpu().numpy()
        style = kinds[random.choice(3, p=[0.4, 0.25, 0.35])].flatten() + change
        rate, pitch = random.normal(0, [0.25, 4]) * (random.random(2) < 0.4)
        plan = inflected(engine.plan(phonemes, style, np.exp(rate)), pitch)
        level = (voiced(plan.f0) * np.median(unbroken(plan.f0))).astype(np.float32)
        yield replace(plan, f0=level) if random.random() < 0.1 else plan


def probe(engine: Engine, plan: Plan) -> None:
    """Send noise back from the Envelope, scaled by how well each band is heard."""
    batch = {name: engine.tensor(array) for name, array in planned(plan).items()}
    bands = rendered_bands(batch, engine.tensor(plan.style[:, TIMBRE]), engine)
    bands.backward(audibility(bands.detach()).sqrt() * torch.randn_like(bands))


def main() -> None:
    options = arguments(__doc__, minutes=5).parse_args()
    torch.manual_seed(options.seed)
    engine = Engine(shared_engine().device, exact=True, way="gradients")
    layers = engine.trunk.named_modules(prefix="trunk")
    moments = {name: Moments(layer) for name, layer in layers if ".conv" in name}
    until, seconds = time.monotonic() + 60 * options.minutes, 0.0
    for plan in plans(options.data, np.random.default_rng(options.seed)):
        probe(engine, plan)
        seconds += len(plan.content) / CONTENT_RATE
        if time.monotonic() > until:
            break
    print(f"Measured on {seconds / 60:.0f} minutes of speech")
    options.work.mkdir(parents=True, exist_ok=True)
    ranks = {name: next(rank for part, rank in RANKS.items() if part in name) for name in moments}
    with replacing(options.work / "bottlenecks.safetensors") as partial:
        save_file({name: own.bottleneck(ranks[name]) for name, own in moments.items()}, partial)


if __name__ == "__main__":
    main()
