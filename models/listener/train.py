"""Train the listener: python -m models.listener.train DATA

It starts on the engine's own speech, whose plans are known. Then it places the text of real recordings on
their sound, and learns from those too, three times over.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

from models.clips import Clip, cropped, padded
from models.corpus import recorded, synthetic
from models.listener.transcripts import transcripts
from models.training import Losses, arguments, fit, save_weights
from studio.device import autocast, best_device
from studio.listening import plan_of
from studio.loading import shared_engine
from studio.nets.listener import Listener, cues
from studio.nets.planner import SYMBOLS
from studio.pitch import unbroken

STAGES = (0.1, 0.2, 0.3, 0.4)  # shares of the time
BATCH, CROP = 32, 96  # crops, and content frames in each
KEPT = 0.88  # of the real clips: the rest fit their text least
ODDS = {"speechocean762": 0.5}  # against other corpora


def _example(clip: Clip, tokens: np.ndarray, token_at: np.ndarray, content: np.ndarray) -> Clip:
    example = {
        "features": clip["features"],
        "cues": cues(torch.from_numpy(clip["bands"]), torch.from_numpy(clip["f0"])).numpy(),
        "classes": tokens[token_at],
        "boundaries": (np.diff(token_at, prepend=-1) > 0).astype(np.float32),
        "content": content.astype(np.float16),
        "curves": np.zeros((len(clip["f0"]), 3), np.float32),  # voicing, energy, and whether they are known
    }
    if "energy" in clip:
        voicing = (clip["planned_f0"] / unbroken(clip["planned_f0"])[::2]).clip(0, 1)
        example["curves"] = np.column_stack([voicing, clip["energy"], np.ones_like(voicing)])
    return example


def _aligned(net: Listener, real: list[tuple[Clip, str, float]]) -> list[tuple[Clip, float]]:
    found, ids = [], shared_engine().ids
    for clip, phonemes, odds in real:
        if len(phonemes) < min(0.8 * len(clip["f0"]) / 2, 480):
            plan, free = plan_of(clip, phonemes, net), plan_of(clip, None, net)
            token_at = np.repeat(np.arange(len(plan.symbols)), plan.durations)
            example = _example(
                clip, np.array([ids[symbol] for symbol in plan.symbols]), token_at, plan.content
            )
            found.append((np.square(plan.content - free.content).mean(), example, odds))
    return [entry[1:] for entry in sorted(found, key=lambda entry: entry[0])[: int(KEPT * len(found))]]


def _disturbed(features: torch.Tensor, scale: torch.Tensor) -> torch.Tensor:
    """Towards another crop's speaker, over a faint echo of its sounds, with noise and gaps."""
    mean, shape = features.mean(1, keepdim=True), (len(features), 1, 1)
    moved = (mean.roll(1, 0) - mean) * torch.rand(shape, device=mean.device)
    echo = (features - mean).roll(2, 0) * 0.4 * torch.rand(shape, device=mean.device)
    noise = torch.randn_like(features[0]) * 0.8 * torch.rand(shape, device=mean.device) / scale
    gaps = F.max_pool1d(torch.rand_like(features[..., 0]), 3, 1, 1)[..., None] > 0.98
    return torch.where(gaps, mean, features + moved + echo + noise)


def losses(net: Listener, batch: dict[str, torch.Tensor]) -> Losses:
    with autocast(batch["cues"].device):
        heard = net(_disturbed(batch["features"], net.get_buffer("scale")), batch["cues"])
    voicing, energy, known = batch["curves"].unbind(-1)
    return {
        "content": 8 * F.mse_loss(heard.content, batch["content"]),
        "classes": 0.5 * F.cross_entropy(heard.classes.flatten(0, 1), batch["classes"].flatten()),
        "boundaries": 0.5 * F.binary_cross_entropy_with_logits(heard.boundaries, batch["boundaries"]),
        "voicing": F.binary_cross_entropy_with_logits(heard.voicing, voicing, known),
        "energy": 0.3 * (known * F.smooth_l1_loss(heard.energy, energy, reduction="none")).mean(),
    }


def _step(net: Listener, clips: Sequence[Clip], odds: np.ndarray, random: np.random.Generator) -> Losses:
    crops = [
        cropped(clips[index], "classes", CROP, random, 4)
        for index in random.choice(len(clips), BATCH, p=odds)
    ]
    return losses(net, padded(crops, net.input.weight.device))


def _transcribed(data: Path, work: Path) -> list[tuple[Clip, str, float]]:
    pairs = recorded(data, work, "speech")
    texts = transcripts(data / "speech", [row for row, _ in pairs], work)
    usable = ((row, clip) for row, clip in pairs if row["split"] == "train" and texts[row["path"]])
    return [(clip, texts[row["path"]], ODDS.get(row["corpus"], 1)) for row, clip in usable]


def main() -> None:
    options = arguments(__doc__, minutes=24, shards=14).parse_args()
    torch.manual_seed(options.seed)
    device, random = best_device(), np.random.default_rng(options.seed)
    made = [
        _example(clip, clip["tokens"], clip["token_at"], clip["content"][clip["token_at"]])
        for clip in synthetic(options.data, options.work, options.shards)
    ]
    net = Listener().to(device)
    features = torch.from_numpy(np.concatenate([clip["features"] for clip in made[::10]])).float()
    counts = np.bincount(np.concatenate([clip["classes"] for clip in made]), minlength=SYMBOLS) + 20
    statistics = {
        "mean": features.mean(0),
        "scale": 1 / features.std(0),
        "rarity": torch.tensor(-np.log(counts / counts.sum())),
    }
    net.load_state_dict(statistics, strict=False)

    for stage, share in enumerate(STAGES):
        real = _aligned(net.eval(), _transcribed(options.data, options.work)) if stage else []
        clips, weights = zip(*[(clip, 1.0) for clip in made], *real, strict=True)
        odds = np.array(weights) * [len(clip["classes"]) for clip in clips]

        step = partial(_step, net, clips, odds / odds.sum(), random)
        fit([net.train()], step, share * options.minutes, 2e-3, options.work / f"listener-{stage}.pt")
    save_weights(net, options.work / "listener.safetensors")


if __name__ == "__main__":
    main()
