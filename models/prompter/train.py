"""Train the speaker encoder and flow decoder: python -m models.prompter.train DATA

Each speaker's recordings are rendered twice from the listener's plans: in their own style, and, for latent
mixup, in one mixed with another speaker's. The decoder learns the change that gives the recording back.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from models.clips import padded
from models.listened import listened
from models.shards import Clip, cached
from models.training import Losses, arguments, fit, save_weights
from studio.cloner.distance import prompt_frames, rendered
from studio.cloner.voices import style_encoders
from studio.device import autocast, best_device
from studio.envelope import SPEECH_BANDS
from studio.grid import CONTENT_RATE, TIMBRE
from studio.loading import shared_engine
from studio.nets.flow import flow_error
from studio.nets.lookup import RIPPLES, cosines
from studio.nets.prompter import Prompter, parted

SECONDS = 24  # from each speaker
BATCH, WINDOW = 10, 400  # speakers, and frames of each
MASKED = ((0.7, 1.0), (0.3, 0.7))  # shares of the window: the paper's, and more like a user's prompt and line
FROM_NOISE = 0.5  # of the batch, since one step must sound good


@torch.no_grad()
def _speakers(data: Path, work: Path) -> Iterator[Clip]:
    engine, encoders, random = shared_engine(), style_encoders(), np.random.default_rng(0)
    spoken: dict[str, list[Clip]] = defaultdict(list)
    pairs = [pair for name in ("speech", "emotion") for pair in listened(data, work, name)]
    for row, clip in (pairs[index] for index in random.permutation(len(pairs))):
        said = sum(len(one["content"]) for one in spoken.get(row["speaker"], [])) / CONTENT_RATE
        if row["split"] == "train" and said < SECONDS and row.get("emotion") != "angry":
            spoken[row["speaker"]].append(clip)
    codes = [
        torch.cat([encoders(engine.tensor(one["described"])) for one in clips]).mean(0)
        for clips in spoken.values()
    ]
    for code, clips in zip(codes, spoken.values(), strict=True):
        batches = [padded([clip], engine.device) for clip in clips]
        mixed = code.lerp(codes[random.integers(len(codes))], random.uniform(0.2, 0.6))
        clearness = np.mean([np.ptp(np.percentile(clip["heard"].max(axis=1), [3, 95])) for clip in clips])
        speaker = {"clearness": np.array([clearness], np.float32)}
        for name, style in zip(("own", "mixed"), encoders.style(torch.stack([code, mixed])), strict=True):
            frames = (
                prompt_frames(rendered(batch, style[None, :, TIMBRE], engine), batch)[0] for batch in batches
            )
            speaker[name] = torch.cat(list(frames)).half().cpu().numpy()
        yield speaker


def _someone_else(made: Tensor, changes: Tensor) -> Tensor:
    """The changes to a speaker who never was: the real one, with a new tract length and colour."""
    bands = torch.arange(SPEECH_BANDS, device=made.device)
    places = (bands + torch.randn_like(made[:, :1, :1]) * 1.5 * (1 - (-bands / 30).exp())).clamp(
        0, SPEECH_BANDS - 1
    )
    warp = (1 - (places - bands[:, None]).abs()).clamp(min=0)
    colour = torch.randn_like(made[:, :1, :8]) @ cosines(9, made)[1:]
    return (made + changes) @ warp + colour - made


def _degraded(made: Tensor, changes: Tensor) -> Tensor:
    """Noise hides the changes in what is faint, and a poor line those in the treble."""
    floor, cutoff = torch.rand(2, len(made), 1, 1, device=made.device)
    kept = torch.arange(SPEECH_BANDS, device=made.device) < 50 + 200 * cutoff
    return changes * kept * (2 * (made + changes + 4.5 + 6 * floor)).sigmoid()


def losses(net: Prompter, frames: Tensor, heard: int) -> Losses:
    """The first `heard` frames are the prompt, and the rest are masked."""
    made, changes, weights = parted(frames)
    changes = _someone_else(made, changes)
    prompt = made[:, :heard], _degraded(made, changes)[:, :heard], weights[:, :heard] * (heard > 1)
    made, weights = made[:, heard:], weights[:, heard:, 0]
    with autocast(frames.device):
        primed = net.prime(*prompt)
    guess = primed.lookup.changes(made)
    missed = (changes[:, heard:] @ cosines(RIPPLES, made).T - guess) / net.get_buffer("units")
    with autocast(frames.device):
        errors = flow_error(
            partial(net.velocity, primed, made, guess), missed * weights[..., None].sqrt(), FROM_NOISE
        )
    return {"flow": errors.mean(), "lookup": F.mse_loss(missed * weights[..., None].sqrt(), 0 * missed)}


def main() -> None:
    parser = arguments(__doc__, minutes=6)
    parser.add_argument("--no-mixup", action="store_true")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    device, random = best_device(), np.random.default_rng(options.seed)
    speakers = cached(options.work / "prompts.safetensors", partial(_speakers, options.data, options.work))
    speakers = [speaker for speaker in speakers if len(speaker["own"]) >= WINDOW]
    odds = np.array([1 / (1 + np.exp(4.5 - speaker["clearness"][0])) for speaker in speakers], float)
    net, name = Prompter().to(device), "prompter-no-mixup" if options.no_mixup else "prompter"

    def step() -> Losses:
        windows = []
        for place, index in enumerate(random.choice(len(speakers), BATCH, p=odds / odds.sum())):
            frames = speakers[index]["mixed" if place % 2 and not options.no_mixup else "own"]
            windows.append(np.roll(frames, random.integers(len(frames)), axis=0)[:WINDOW])
        heard = round(WINDOW * (1 - random.uniform(*MASKED[random.integers(2)])) / 20) * 20
        return losses(net, torch.from_numpy(np.stack(windows)).to(device, torch.float32), max(heard, 1))

    fit([net], step, options.minutes, 2e-3, options.work / f"{name}.pt")
    save_weights(net, options.work / f"{name}.safetensors")


if __name__ == "__main__":
    main()
