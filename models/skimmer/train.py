"""Distil ALBERT into the skimmer: python -m models.skimmer.train DATA"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from models.clips import stacked
from models.feeding import drawn
from models.shards import Clip, sharded
from models.skimmer.lines import lines
from models.teacher import Styles, built_in
from models.training import Losses, arguments, fit, save_weights
from studio.backbone import Backbone, trained
from studio.device import autocast
from studio.grid import CONTENT_RATE, PROSODY
from studio.loading import shared_engine
from studio.lockstep import in_step
from studio.nets.planner import Planner
from studio.nets.skimmer import Skimmer
from studio.pitch import voiced
from studio.plan import EDGE
from studio.voice import Voice

SHARD, PROBES = 1000, 250  # lines
BATCH, LENGTHS = 2000, 3  # tokens, and how many lengths of line share them
LONG = 100  # symbols
FRAME = 1.5  # what an error of one in a duration counts for, in semitones
REST = 0.5  # the weight of what the planner does not feel, which other models read
DRIFT = 2.0  # that of an error which lasts for words, and so moves the whole melody


def _read(data: Path, number: int) -> Iterator[Clip]:
    engine = shared_engine()

    def read(phonemes: str) -> Clip:
        symbols = EDGE + phonemes + EDGE
        text = engine.text(symbols, whole=True)[0].half().cpu().numpy()
        return {"tokens": np.array([engine.ids[symbol] for symbol in symbols]), "text": text}

    each = in_step if engine.way == "batches" else map
    return each(read, sorted(islice(lines(data, np.random.default_rng([2, number])), SHARD), key=len))


def _prosody(planner: Planner, text: Tensor, style: Tensor, timed: Tensor | None = None) -> list[Tensor]:
    """Durations, F0 and energy. The curves keep to the durations that are `timed`, or else to their own."""
    phrasing = planner.phrase(text, style)
    durations = planner.lasting(phrasing, style)[0].sum(-1)
    frames = (durations if timed is None else timed).round().long().clamp(min=1)
    return [
        durations,
        *(curve[0] for curve in planner.contours(phrasing.repeat_interleave(frames, 1), style)),
    ]


def bearing(exact: Backbone, clips: list[Clip], styles: Styles, random: np.random.Generator) -> Tensor:
    """Weights for a token's error, (512, 512): by what it does to durations, pitch and energy."""
    slopes = []
    for clip in clips:
        text = exact.tensor(clip["text"]).requires_grad_()
        style = exact.tensor(styles.draw(random, text.shape[1] - 2)[None, PROSODY])
        durations, f0, energy = _prosody(exact.planner, text, style)
        results = torch.cat([FRAME * durations, 12 * f0[voiced(f0.numpy(force=True))].log2(), energy])
        (slope,) = torch.autograd.grad(results, text, torch.randn_like(results))
        slopes.append(slope[0] / slope.std())
    rows = torch.cat(slopes)
    return torch.linalg.cholesky(rows.T.cov() + REST * torch.eye(rows.shape[1], device=rows.device))


@torch.no_grad()
def departure(exact: Backbone, phonemes: str, text: Tensor, voice: Voice) -> np.ndarray:
    """From Kokoro's own plan: of the melody in semitones, and of a token's length in milliseconds."""
    style = exact.tensor(voice.style(len(phonemes))[None, PROSODY])
    wanted = _prosody(exact.planner, exact.text(EDGE + phonemes + EDGE), style)
    made = _prosody(exact.planner, text, style, wanted[0])
    (timed, tune, _), (durations, f0, _) = ([x.cpu().numpy() for x in side] for side in (wanted, made))
    both = voiced(tune) & voiced(f0)
    semitones, frames = 12 * np.log2(f0[both] / tune[both]), durations - timed
    return np.array([np.abs(semitones).mean(), 1000 * np.abs(frames).mean() / CONTENT_RATE])


def report(exact: Backbone, net: Skimmer, data: Path, random: np.random.Generator) -> None:
    """On the lines that are held out, beside ALBERT as the engine rounds it."""
    found = defaultdict(list)
    for phonemes in islice(lines(data, random, held_out=True), PROBES):
        symbols, voice = EDGE + phonemes + EDGE, built_in(random)
        texts = net(exact.tokens(symbols)), shared_engine().text(symbols, whole=True)
        found[len(phonemes) > LONG].append([departure(exact, phonemes, text, voice) for text in texts])
    for is_long, rows in sorted(found.items()):
        ours, rounded = ("{:.2f} semitones, {:.1f} ms".format(*row) for row in np.mean(rows, axis=0))
        print(f"{'Over' if is_long else 'Up to'} {LONG} symbols: {ours}. Rounded ALBERT: {rounded}")


def main() -> None:
    parser = arguments(__doc__, minutes=26, shards=36)
    parser.add_argument("--warm", action="store_true", help="go on from the shipped weights")
    parser.add_argument("--size", type=int, default=1, help="multiplies the batch")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    device, random = shared_engine().device, np.random.default_rng(options.seed)
    clips = sharded(options.work, "read", partial(_read, options.data), range(options.shards))
    exact, net = Backbone(device, exact=True, way="gradients"), Skimmer().to(device)
    weights = bearing(exact, clips[:: len(clips) // PROBES], Styles(options.data / "voices"), random)
    net.output.bias = torch.nn.Parameter(exact.tensor(clips[-1]["text"])[0].mean(0))
    if options.warm:
        trained(net, "skimmer")
    lengths = np.array([len(clip["tokens"]) for clip in clips])
    odds = np.sqrt(lengths) / np.sqrt(lengths).sum()  # or the long lines would be nearly all that it sees

    def draw(random: np.random.Generator) -> Clip:
        """Lines of one length need no padding."""
        length = random.choice(lengths, p=odds)
        alike = random.permutation(np.flatnonzero(lengths == length))
        return stacked([clips[index] for index in alike[: options.size * BATCH // LENGTHS // length]])

    batches = drawn(draw, device, options.seed)

    def losses() -> Losses:
        errors = []
        for batch in islice(batches, LENGTHS):
            with autocast(device):
                errors.append(((net(batch["tokens"]).float() - batch["text"]) @ weights).flatten(0, 1))
        error = torch.cat(errors).float()
        return {
            "tokens": error.square().mean(),
            "drift": DRIFT * F.avg_pool1d(error.T, 12, 4).square().mean(),
        }

    fit([net], losses, options.minutes, 2.5e-3, options.work / "skimmer.pt")
    save_weights(net, options.work / "skimmer.safetensors")
    report(exact, net, options.data, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
