"""Train WeSCon's student on its teacher's lines: python -m models.director.train DATA"""

from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from models.clips import padded
from models.director.lessons import SHARD_LINES, lessons
from models.feeding import Batch
from models.listened import delivered
from models.shards import sharded
from models.training import Losses, arguments, fit, save_weights
from studio.device import best_device
from studio.nets.director import Director

BATCH, HELD_OUT = 16, 100  # lines
BLUR = 0.15  # on the speaker's manner, or the student would know each line by it


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum()


def _missed(batch: Batch, offsets: Tensor) -> Losses:
    """How far the corrected draft is from the teacher's plan."""
    ours, theirs, kept = batch["drafted"][..., :3] + offsets, batch["taught"], batch["kept"]
    frames, wanted = ours[..., 0].exp() * kept, theirs[..., 0].exp() * kept
    lengths = [(one[..., None] * batch["asked"]).sum(1) + 1e-3 for one in (frames, wanted)]
    sung = wanted * theirs[..., 3] * batch["drafted"][..., 3]
    return {
        "tokens": _mean((frames - wanted).square() / wanted.clamp(min=1), kept),
        "length": _mean((lengths[0] / lengths[1]).log().abs(), lengths[1]),
        "semitones": _mean((ours - theirs[..., :3])[..., 1].abs(), sung) * 12 / np.log(2),
        "energy": _mean((ours - theirs[..., :3])[..., 2].abs(), wanted),
    }


def losses(net: Director, batch: Batch) -> Losses:
    real = batch["draft"][..., 0]
    shares = net.aligner(batch["asked"], batch["draft"][..., -1])
    manners = batch["manners"]
    blurred = manners + BLUR * torch.randn_like(manners[:, :1]) * manners.any(-1, keepdim=True)
    missed = _missed(batch, net(batch | {"manners": blurred}, batch["shares"])[0])
    labels = F.kl_div((shares + 1e-6).log(), batch["shares"], reduction="none").sum(-1)
    return missed | {"length": 8 * missed["length"], "aligner": 10 * _mean(labels, real)}


def main() -> None:
    parser = arguments(__doc__, minutes=2, shards=40)
    parser.add_argument("--no-bias", action="store_true", help="the paper's ablation")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    device, random = best_device(), np.random.default_rng(options.seed)
    readers = delivered(options.data, options.work, "speech")
    manners = [clip["manner"][0] for row, clip in readers if row["split"] == "train"]
    clips = sharded(options.work, "lessons", partial(lessons, options.data, manners), range(options.shards))
    expressive = np.concatenate([clip["kept"] for clip in clips]).mean()
    print(f"{len(clips)} of {options.shards * SHARD_LINES} lines kept, and {expressive:.0%} of their tokens")
    held_out = padded(clips[:HELD_OUT], device)
    by_length = sorted(clips[HELD_OUT:], key=lambda clip: len(clip["kept"]))
    net, name = Director(not options.no_bias).to(device), "director" + "-no-bias" * options.no_bias

    def step() -> Losses:
        near = random.integers(len(by_length)) + random.integers(-4 * BATCH, 4 * BATCH, BATCH)
        return losses(
            net, padded([by_length[at] for at in np.abs(near).clip(max=len(by_length) - 1)], device)
        )

    fit([net], step, options.minutes, 3e-3, options.work / f"{name}.pt")
    save_weights(net, options.work / f"{name}.safetensors")
    with torch.no_grad():
        offsets = net(held_out, held_out["shares"])[0]
    for label, own in {"draft": 0 * offsets, "student": offsets}.items():
        print(label, *(f"{key} {value:.3f}" for key, value in _missed(held_out, own).items()))


if __name__ == "__main__":
    main()
