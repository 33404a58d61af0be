"""Train the emotion encoder: python -m models.emotion.train DATA

Every clip is told as a change from its own speaker's neutral clips, so that neither the speaker nor their
microphone is learned. First the change is fitted to what the style encoders hear, which is cheap. Then it is
learned by rebuilding the clips through the frozen planner, trunk and head, and by ear on other text.
"""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from models.clips import padded
from models.corpus import Row
from models.emotion.other_text import OtherText
from models.feeding import Batch
from models.listened import delivered
from models.shards import Clip
from models.training import Losses, arguments, fit, save_weights
from studio.cloner.distance import difference, distance, halved, open_engine, rendered_bands
from studio.cloner.voices import style_encoders
from studio.device import autocast, best_device
from studio.emotion import MOODS
from studio.envelope import SPEECH_BANDS
from studio.grid import HABITS, PACE, PITCH, PROSODY, RANGE, STYLE_SIZE, TIMBRE
from studio.loading import shared_engine
from studio.nets.emotion import Emotions
from studio.nets.reference import VOICE_SHARES, described, total
from studio.pitch import voiced
from studio.plan import spoken_tokens

LANGUAGES = {"en": 1.0, "de": 1.5, "bn": 0.2}  # the odds of their clips: the Bengali is phone audio
BATCH = 24
PRIORS = (1e-3, 1.5e-2)  # on timbre and prosody


def _unexplained(batch: Batch, bands: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """What a rendering misses of the spectrum, the weight of each frame, and of the voice's share in it."""
    values, weights = difference(halved(total(bands)), batch)
    shares = described(halved(bands), batch["planned_f0"] + 100)[..., VOICE_SHARES]
    loud = halved(weights).square()
    return values, weights, ((batch["described"][..., VOICE_SHARES] - shares) * loud).sum(1) / loud.sum(1)


@torch.no_grad()
def examples(data: Path, work: Path, split: str) -> list[tuple[Row, Clip]]:
    """Each with its speaker's neutral manner, and what that manner misses of their neutral clips."""
    said = defaultdict(list)
    for row, clip in delivered(data, work, "emotion"):
        if row["split"] == split:
            said[row["speaker"]].append((row, clip))
    found, engine = [], shared_engine()
    for number, pairs in enumerate(said.values()):
        neutral = [clip for row, clip in pairs if row["emotion"] == "neutral"]
        if len(neutral) < 3:
            continue
        own, missed = np.mean([clip["manner"] for clip in neutral], axis=0), []
        for batch in (padded([clip], engine.device) for clip in neutral[:4]):
            values, weights, shares = _unexplained(
                batch, rendered_bands(batch, engine.tensor(own[:, TIMBRE]), engine)
            )
            missed.append(torch.cat([(values * weights).sum(1) / weights.sum(1), shares], dim=1))
        shared = {"own": own, "missed": torch.stack(missed).mean(0).cpu().numpy()}
        for row, clip in pairs:
            labels = [MOODS.index(row["emotion"]), number, list(LANGUAGES).index(row["language"])]
            found.append(
                (
                    row,
                    clip
                    | shared
                    | {"labels": np.array([labels]), "real": np.ones(len(clip["described"]), bool)},
                )
            )
    return found


def _sound_error(net: Emotions, batch: Batch, manner: Tensor, embedding: Tensor) -> Tensor:
    bands = rendered_bands(batch, manner[:, None, TIMBRE])
    values, weights, shares = _unexplained(batch, bands + net.quality(bands, embedding[:, None]))
    missed = batch["missed"]
    breath = (shares - missed[:, 0, SPEECH_BANDS:])[:, :12].square().mean()
    return distance(values - missed[..., :SPEECH_BANDS], weights) + 2 * breath


def _delivery_error(clip: Clip, batch: Batch, manner: Tensor) -> Tensor:
    """Means, spreads and shapes are compared apart: a plain distance would favour a flat voice."""
    engine, prosody = open_engine(), manner[:, None, PROSODY]
    with autocast(engine.device):
        phrasing = engine.planner.phrase(batch["text"], prosody)
        durations = engine.planner.lasting(phrasing, prosody).float().sum(-1)[0]
        f0, energy = engine.planner.contours(
            phrasing.repeat_interleave(batch["durations"][0], dim=1), prosody
        )
    letters = {number: symbol for symbol, number in engine.ids.items()}
    words = torch.from_numpy(spoken_tokens("".join(letters[token] for token in clip["tokens"])))
    ours, theirs = durations[words].clamp(min=1), batch["durations"][0, words].float()
    error = 3 * ((ours.sum() + 1) / (theirs.sum() + 1)).log().sub(manner[0, PACE]).abs()
    sung = torch.from_numpy(voiced(clip["planned_f0"]) & voiced(f0[0].detach().float().cpu().numpy()))
    if sung.sum() < 20:
        return error
    tunes, stresses = (
        (f0[0, sung].float().log(), batch["planned_f0"][0, sung].log()),
        (energy[0, sung].float(), batch["energy"][0, sung]),
    )
    shapes = [
        F.smooth_l1_loss(F.layer_norm(a, a.shape), F.layer_norm(b, b.shape))
        for a, b in (tunes, stresses, (ours.log(), theirs.log()))
    ]
    height = tunes[0].mean() + manner[0, PITCH] - tunes[1].mean()
    width = (tunes[0].std() / tunes[1].std()).log() + manner[0, RANGE]
    return (
        error
        + 3 * height.abs()
        + 0.5 * width.abs()
        + 0.5 * sum(shapes)
        + 0.3 * (stresses[0].std() / stresses[1].std()).log().abs()
    )


def _disturbed(described: Tensor) -> Tensor:
    """In another colour, over a noise floor of any height."""
    spectra, rest = described.tensor_split([SPEECH_BANDS], dim=-1)
    floor = (
        torch.rand_like(spectra[:, :1, :1]) * 2 - 1.5 - torch.linspace(0, 1, SPEECH_BANDS, device=rest.device)
    )
    noisy = torch.cat([torch.logaddexp(4 * spectra, 4 * floor) / 4, rest], dim=-1)
    return noisy + 0.12 * torch.randn_like(noisy[:, :1]) + 0.1 * torch.randn_like(noisy)


def losses(net: Emotions, clips: list[Clip], extra_tokens: bool, other_text: OtherText | None) -> Losses:
    """With `other_text` it is the second stage."""
    device = net.tokens.device
    batch = padded(
        [{name: clip[name] for name in ("described", "real", "labels", "manner", "own")} for clip in clips],
        device,
    )
    mood, speaker, language = batch["labels"][:, 0].T
    with autocast(device):
        reference = net.hear(_disturbed(batch["described"]), batch["real"])
    embedding = alone = net.embed(reference, mood)[0]
    if extra_tokens:  # for half of the batch, so that the emotion tokens alone still give the right amount
        whole = net.embed(reference, mood, (speaker, language))[0]
        embedding = torch.where(torch.rand_like(alone[:, :1]) < 0.5, whole, alone)
    manner = batch["own"][:, 0] + net.manner(embedding)
    apart = (manner - batch["manner"][:, 0]).square()
    sizes = (embedding @ net.to_manner)[:, :STYLE_SIZE].square().unflatten(1, (2, -1)).sum(2)
    found = {
        "mood": 0.3 * F.cross_entropy(net.mood(reference), mood, label_smoothing=0.1),
        "manner": (0.15 if other_text else 1)
        * (apart[:, :STYLE_SIZE].sum(1) + 3 * apart[:, HABITS].sum(1)).mean(),
        "prior": (sizes @ manner.new_tensor(PRIORS)).mean(),
    }
    if other_text:
        first, felt = padded(clips[:1], device), int(torch.randint(1, len(MOODS), ()))
        found["sound"] = _sound_error(net, first, manner[:1], embedding[:1])
        found["delivery"] = 0.3 * _delivery_error(clips[0], first, manner[:1])
        found |= other_text(felt, (alone[mood == felt].mean(0) - alone[mood == 0].mean(0))[None])
    return found


@torch.no_grad()
def references(net: Emotions, clips: list[Clip]) -> Tensor:
    return torch.cat([net.hear(padded([clip], net.tokens.device)["described"]) for clip in clips])


@torch.no_grad()
def _choose_representatives(net: Emotions, pairs: list[tuple[Row, Clip]]) -> None:
    """Of the clips that most listeners heard as they were meant, the one nearest their mean."""
    for mood, name in enumerate(MOODS):
        heard = references(
            net,
            [
                clip
                for row, clip in pairs
                if row["emotion"] == name and float(row["agreement"]) >= 0.5 and row["language"] != "bn"
            ],
        )
        embeddings, _ = net.embed(heard, torch.full((len(heard),), mood, device=heard.device))
        net.get_buffer("typical")[mood] = heard[(embeddings - embeddings.mean(0)).norm(dim=1).argmin()]


def main() -> None:
    parser = arguments(__doc__, minutes=19)
    parser.add_argument("--first", type=float, default=1.3, help="minutes of the first stage")
    parser.add_argument("--emotion-tokens-only", action="store_true", help="the paper's ablation")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    device, random = best_device(), np.random.default_rng(options.seed)
    pairs, net = examples(options.data, options.work, "train"), Emotions().to(device)
    net.get_buffer("axes")[:] = torch.block_diag(
        style_encoders().get_buffer("axes"), 0.3 * torch.eye(3, device=device)
    )
    odds = np.array([float(row["agreement"]) ** 2 * LANGUAGES[row["language"]] for row, _ in pairs])
    moods = np.array([clip["labels"][0, 0] for _, clip in pairs])
    members = [np.flatnonzero(moods == mood) for mood in range(len(MOODS))]
    name = "emotion-plain" if options.emotion_tokens_only else "emotion"

    def step(other_text: OtherText | None = None) -> Losses:
        chosen = [random.choice(own, BATCH // len(MOODS), p=odds[own] / odds[own].sum()) for own in members]
        clips = [pairs[index][1] for index in random.permutation(np.concatenate(chosen))]
        return losses(net, clips, not options.emotion_tokens_only, other_text)

    fit([net], step, options.first, 3e-3, options.work / f"{name}-first.pt")
    if options.minutes:
        second = partial(step, OtherText(net, options.data, options.work, random))
        fit([net], second, options.minutes, 4e-3, options.work / f"{name}-second.pt")
    _choose_representatives(net, pairs)
    save_weights(net, options.work / f"{name}.safetensors")


if __name__ == "__main__":
    main()
