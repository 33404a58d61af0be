"""The one training loop: timed, resumable, on any device."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from safetensors.torch import save_file
from torch import Tensor, nn

from studio.files import replacing
from studio.nets.layers import Dense

Losses = dict[str, Tensor]
REPORT_EVERY = 30  # seconds
WARM_UP = 40  # steps


def arguments(description: str | None, minutes: float, shards: int = 81) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder with voices/, text/, speech/, emotion/ and singing/")
    parser.add_argument("--minutes", type=float, default=minutes, help="training time, clips aside")
    parser.add_argument("--shards", type=int, default=shards, help="of audio that the backbone makes for it")
    parser.add_argument("--work", type=Path, default=Path("work"), help="for clips and checkpoints")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def _optimisers(nets: nn.ModuleList, rates: np.ndarray) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, and AdamW for the rest."""
    matrices = {layer.weight for layer in nets.modules() if isinstance(layer, Dense)}
    peaks = {
        weight: float(rate) for net, rate in zip(nets, rates, strict=True) for weight in net.parameters()
    }

    def groups(of_matrices: bool) -> list[dict[str, Any]]:
        weights = (weight for weight in peaks if (weight in matrices) == of_matrices)
        return [{"params": list(own), "peak": peak} for peak, own in groupby(weights, peaks.get)]

    return [
        torch.optim.Muon(groups(True), weight_decay=0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(groups(False), betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]


def fit(
    nets: list[nn.Module], losses: Callable[[], Losses], minutes: float, rate: ArrayLike, checkpoint: Path
) -> None:
    """Minimise the losses' sum. The rate, or each network's, falls to zero over the last 60% of the time."""
    net = nn.ModuleList(nets)
    optimisers = _optimisers(net, np.broadcast_to(rate, len(nets)))
    parts: list[nn.Module | torch.optim.Optimizer] = [net, *optimisers]
    spent, steps = 0.0, 0
    if checkpoint.exists():
        spent, steps, *states = torch.load(checkpoint, "cpu", weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    began, reported = time.monotonic() - spent, spent
    history: dict[str, list[float]] = defaultdict(list)
    while spent < 60 * minutes:
        steps += 1
        current = losses()
        torch.stack(list(current.values())).sum().backward()
        for child in net.children():
            nn.utils.clip_grad_norm_(child.parameters(), 1.0, error_if_nonfinite=True)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(steps / WARM_UP, 1, (1 - spent / 60 / minutes) / 0.6)
            optimiser.step()
            optimiser.zero_grad()
        for name, value in current.items():
            history[name].append(value.item())
        spent = time.monotonic() - began
        if spent > min(reported + REPORT_EVERY, 60 * minutes):
            means = "  ".join(f"{name} {np.mean(values):.4f}" for name, values in history.items())
            print(f"{spent / 60:5.1f} min  step {steps}  {means}", flush=True)
            history.clear()
            reported = spent
            with replacing(checkpoint) as partial:
                torch.save([spent, steps, *(part.state_dict() for part in parts)], partial)


def save_weights(net: nn.Module, path: Path) -> None:
    with replacing(path) as partial:
        save_file(
            {name: weight.half().cpu().contiguous() for name, weight in net.state_dict().items()}, partial
        )
