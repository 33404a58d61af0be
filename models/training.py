"""The one training loop: timed, resumable, on any device."""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from models.feeding import Batch, Replay
from models.muon import Muon
from studio.files import replacing
from studio.nets.layers import Dense

Losses = dict[str, Tensor]
REPORT_EVERY = 30  # seconds
WARM_UP = 40  # steps
STAIRS = 20  # by which the rate falls in a replayed step, which has to be recorded again for each


def arguments(description: str | None, minutes: float, shards: int = 81) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="folder with voices/, text/, speech/, emotion/ and singing/")
    parser.add_argument("--minutes", type=float, default=minutes, help="training time, clips aside")
    parser.add_argument("--shards", type=int, default=shards, help="of audio that the backbone makes for it")
    parser.add_argument("--work", type=Path, default=Path("work"), help="for clips and checkpoints")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def _optimisers(net: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, and AdamW for the rest."""
    matrices = dict.fromkeys(layer.weight for layer in net.modules() if isinstance(layer, Dense))
    rest = [weight for weight in net.parameters() if weight not in matrices]
    return [
        Muon(list(matrices)),
        torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0, fused=True, capturable=rest[0].is_cuda),
    ]


def fit(
    nets: list[nn.Module],
    losses: Callable[..., Losses],
    minutes: float,
    rate: float,
    checkpoint: Path,
    batches: Iterator[Batch] | None = None,
) -> None:
    """Minimise the losses' sum. The rate falls to zero over the last 60% of the time.

    If there are `batches`, all of one shape, `losses` gets each in turn, and a GPU replays the step.
    """
    net = nn.ModuleList(nets)
    optimisers = _optimisers(net)
    parts: list[nn.Module | torch.optim.Optimizer] = [net, *optimisers]
    spent, steps = 0.0, 0
    if checkpoint.exists():
        spent, steps, *states = torch.load(checkpoint, "cpu", weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    def step(share: float, *batch: Batch) -> Losses:
        current = losses(*batch)
        torch.stack(list(current.values())).sum().backward()
        for child in net.children():
            nn.utils.clip_grad_norm_(child.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = share * rate
            optimiser.step()
            optimiser.zero_grad()
        return {name: value.detach() for name, value in current.items()}

    replays: dict[int, Replay] = {}
    replays_after = steps + WARM_UP if next(net.parameters()).is_cuda else math.inf
    began, reported = time.monotonic() - spent, spent
    history: list[Losses] = []
    while spent < 60 * minutes:
        steps += 1
        share = min(steps / WARM_UP, 1, (1 - spent / 60 / minutes) / 0.6)
        batch = [next(batches)] if batches else []
        if batch and steps > replays_after:
            if (stair := math.ceil(share * STAIRS)) not in replays:
                replays.clear()
                replays[stair] = Replay(partial(step, (stair - 0.5) / STAIRS), *batch)
            history.append(replays[stair](*batch))
        else:
            history.append(step(share, *batch))
        spent = time.monotonic() - began
        if spent > min(reported + REPORT_EVERY, 60 * minutes):
            print(f"{spent / 60:5.1f} min  step {steps}  {_means(history)}", flush=True)
            history.clear()
            reported = spent
            if not all(weight.isfinite().all() for weight in net.parameters()):
                raise FloatingPointError(f"Training has diverged. {checkpoint} is from before that.")
            with replacing(checkpoint) as draft:
                torch.save([spent, steps, *(part.state_dict() for part in parts)], draft)


def _means(history: list[Losses]) -> str:
    names = dict.fromkeys(name for losses in history for name in losses)
    values = (torch.stack([losses[name] for losses in history if name in losses]) for name in names)
    return "  ".join(f"{name} {own.float().mean():.4f}" for name, own in zip(names, values, strict=True))


def save_weights(net: nn.Module, path: Path) -> None:
    with replacing(path) as draft:
        save_file(
            {name: weight.half().cpu().contiguous() for name, weight in net.state_dict().items()}, draft
        )
