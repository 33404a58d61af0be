"""Train the listener: python -m models.listener.train DATA

It starts on the engine's own speech, whose plans are known. Then it places the text of real recordings on
their sound, and learns from those too, three times over. With --warm the shipped listener places it, once.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file

from models.clips import cropped, stacked
from models.corpus import SHARD, recorded, roughened, synthetic
from models.feeding import drawn
from models.listener.transcripts import spoken, transcripts
from models.shards import Clip, sharded
from models.training import Losses, arguments, fit, save_weights
from studio.backbone import trained
from studio.bundled import weights_of
from studio.device import autocast, best_device
from studio.listening import plan_of
from studio.loading import shared_engine
from studio.nets.listener import Listener, cues
from studio.nets.planner import SYMBOLS
from studio.pitch import unbroken

STAGES = {"first": 0.1, "second": 0.2, "third": 0.3, "fourth": 0.4}  # shares of the time
BATCH, CROP = 32, 96  # crops, and content frames in each
KEPT = 0.88  # of the real clips: the rest fit their text least
ODDS = {"speechocean762": 0.5}  # against other corpora


def _example(clip: Clip) -> Clip:
    token_at = clip["token_at"]
    example = {
        "features": clip["features"],
        "cues": cues(torch.from_numpy(clip["bands"]), torch.from_numpy(clip["f0"])).numpy(),
        "classes": clip["tokens"][token_at],
        "boundaries": (np.diff(token_at, prepend=-1) > 0).astype(np.float32),
        "content": clip["content"][token_at],
        "curves": np.zeros((len(clip["f0"]), 3), np.float32),  # voicing, energy, and whether they are known
    }
    if "energy" in clip:
        voicing = (clip["planned_f0"] / unbroken(clip["planned_f0"])[::2]).clip(0, 1)
        example["curves"] = np.column_stack([voicing, clip["energy"], np.ones_like(voicing)])
    return example


def _placed(data: Path, work: Path, weights: Path, number: int) -> Iterator[Clip]:
    """Each recording's text on its sound, and how badly that fits. Only the misfit, where it has no text."""
    net, engine = Listener().eval(), shared_engine()
    net.to(engine.device).load_state_dict(load_file(weights))
    texts = transcripts(data, work)
    for row, clip in recorded(data, work, "speech", number):
        phonemes = texts[row["path"]]
        if row["split"] != "train" or not 0 < len(phonemes) < min(0.8 * len(clip["f0"]) / 2, 480):
            yield {"misfit": np.array([np.inf])}
            continue
        plan, free = plan_of(clip, phonemes, net), plan_of(clip, None, net)
        yield {
            "misfit": np.array([np.square(plan.content - free.content).mean()]),
            "tokens": np.array([engine.ids[symbol] for symbol in plan.symbols]),
            "token_at": np.repeat(np.arange(len(plan.symbols)), plan.durations),
            "content": plan.content[np.cumsum(plan.durations) - 1].astype(np.float16),
        }


def _real(data: Path, work: Path, weights: Path, stage: str, again: int) -> list[tuple[Clip, float]]:
    """Examples that a listener with these `weights` has labelled, and their odds."""
    pairs, rough = recorded(data, work, "speech"), roughened(data, work, spoken(data, work), again)
    shards = range(-(-len(pairs) // SHARD))
    labels = sharded(work, f"placed-{stage}", partial(_placed, data, work, weights), shards)
    misfits = np.concatenate([label["misfit"] for label in labels])
    limit = np.quantile(misfits[np.isfinite(misfits)], KEPT)
    known = {
        row["path"]: (label, ODDS.get(row["corpus"], 1))
        for (row, _), label in zip(pairs, labels, strict=True)
        if label["misfit"] <= limit
    }
    clips = [(row["path"], clip) for row, clip in pairs] + rough
    return [(_example(clip | known[path][0]), known[path][1]) for path, clip in clips if path in known]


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


def _draw(clips: Sequence[Clip], odds: np.ndarray, size: int, random: np.random.Generator) -> Clip:
    chosen = random.choice(len(clips), size, p=odds)
    return stacked([cropped(clips[index], "classes", CROP, random, 4) for index in chosen])


def _untrained(made: list[Clip]) -> Listener:
    features = torch.from_numpy(np.concatenate([clip["features"] for clip in made[::10]])).float()
    counts = np.bincount(np.concatenate([clip["classes"] for clip in made]), minlength=SYMBOLS) + 20
    statistics = {
        "mean": features.mean(0),
        "scale": 1 / features.std(0),
        "rarity": torch.tensor(-np.log(counts / counts.sum())),
    }
    net = Listener()
    net.load_state_dict(statistics, strict=False)
    return net


def main() -> None:
    parser = arguments(__doc__, minutes=24, shards=14)
    parser.add_argument("--warm", action="store_true", help="go on from the shipped weights")
    parser.add_argument("--rough", type=int, default=0, help="shards of recordings heard again, degraded")
    parser.add_argument("--size", type=int, default=1, help="multiplies the batch")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    made = list(map(_example, synthetic(options.data, options.work, options.shards)))
    device, weights = best_device(), weights_of("listener") if options.warm else None
    net = (trained(Listener(), "listener") if weights else _untrained(made)).to(device)

    for stage, share in {"warm": 1.0}.items() if options.warm else STAGES.items():
        real = _real(options.data, options.work, weights, stage, options.rough) if weights else []
        clips, odds = zip(*[(clip, 1.0) for clip in made], *real, strict=True)
        frames = np.array(odds) * [len(clip["classes"]) for clip in clips]
        batches = drawn(
            partial(_draw, clips, frames / frames.sum(), options.size * BATCH), device, options.seed
        )
        checkpoint = options.work / f"listener-{stage}.pt"
        fit([net], partial(losses, net), share * options.minutes, 2e-3, checkpoint, batches)
        save_weights(net, weights := options.work / "listener.safetensors")


if __name__ == "__main__":
    main()
