"""Distil Kokoro's generator into the head: python -m models.head.train DATA

First the head learns the Envelope and F0 that analysis finds in the teacher's audio, which is cheap. Then
it learns by ear against its critics, through the synthesiser, which is tuned along with it and kept true to
real recordings.
"""

from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from models.clips import Crops, sound_clips, teacher_clips
from models.critic import multi_period, multi_resolution, speech_model
from models.feeding import Batch, drawn
from models.losses import Spectra, spectral_distance
from models.shards import Clip
from models.training import Losses, arguments, fit, save_weights
from studio.backbone import trained
from studio.device import autocast, best_device
from studio.envelope import BANDS
from studio.nets.filtering import filtered
from studio.nets.head import Head
from studio.nets.synthesiser import Synthesiser

MARGIN = 2  # Envelope frames at each end of a crop that lack their context
LOW = 30  # the bands under 1.5 kHz
IMITATION_BATCH, TEACHER_BATCH, SOUND_BATCH = 32, 12, 4
ANCHOR = 0.3  # its weight beside the spectral distance
RATE, WARM_RATE = 1.2e-3, 5e-4
CRITICS = {  # each one's weight, and the crops that it gets of a batch
    "resolutions": (multi_resolution, 0.6, slice(0, None, 2)),
    "periods": (multi_period, 0.3, slice(1, None, 2)),
    "speech-model": (speech_model, 0.2, slice(2, None, 8)),
}


def predict(head: Head, batch: Batch) -> tuple[Tensor, Tensor]:
    with autocast(batch["features"].device):
        return head(*(batch[name] for name in ("features", "average", "timbre", "planned_f0", "bridged_f0")))


def _audible(bands: Tensor) -> tuple[Tensor, Tensor]:
    """Each band's pulses and noise together, and how far that is above silence."""
    total = (2 * bands.unflatten(-1, (2, BANDS))).logsumexp(-2) / 2
    return total, ((total + 11) / 6).clamp(0.05, 1.5)


def audibility(bands: Tensor) -> Tensor:
    """Low in silence, and for pulses that noise covers."""
    (harmonic, noise), (total, audible) = bands.split(BANDS, dim=-1), _audible(bands)
    shares = [0.3 + (harmonic - total).exp(), 0.5 + 0.5 * (noise - total).exp()]
    return torch.cat([audible * share for share in shares], dim=-1)


def likeness(bands: Tensor, f0: Tensor, batch: Batch, weight: float = 1.0) -> Losses:
    """Distance from the analysis, where it can be heard."""
    (harmonic, noise), audible = batch["bands"].split(BANDS, dim=-1), _audible(batch["bands"])[1]
    misses = audibility(batch["bands"]) * F.smooth_l1_loss(bands, batch["bands"], reduction="none", beta=0.3)

    voice = (harmonic[..., :LOW].logsumexp(-1) - noise[..., :LOW].logsumexp(-1)).sigmoid()
    detuning = (f0 / batch["f0"]).log()
    wrong = detuning.abs() + 2 * detuning.diff(append=detuning[:, -1:]).abs()
    wrong = wrong * voice * audible[..., :LOW].mean(-1)
    return {"bands": weight * misses[:, MARGIN:-MARGIN].mean(), "f0": 5 * wrong[:, MARGIN:-MARGIN].mean()}


def main() -> None:
    parser = arguments(__doc__, minutes=65)
    parser.add_argument("--imitation", type=float, default=11, help="minutes of the first stage")
    parser.add_argument("--warm", action="store_true", help="go on by ear from the shipped weights")
    parser.add_argument("--critics", nargs="+", choices=CRITICS, default=["resolutions"])
    parser.add_argument("--size", type=int, default=1, help="multiplies the batch and the critics' width")
    options = parser.parse_args()
    if not (options.warm or (options.work / "synthesiser.safetensors").exists()):
        parser.error("run models.synthesiser.train first, or pass --warm")
    torch.manual_seed(options.seed)
    device, clips = best_device(), teacher_clips(options.data, options.work, options.shards)
    teacher, sounds = Crops(clips), Crops(sound_clips(options.data, options.work, clips))
    head, synthesiser, spectra = Head().to(device), Synthesiser().to(device), Spectra().to(device)
    critics = {name: CRITICS[name][0](options.size).to(device) for name in options.critics}

    def imitation(batch: Batch) -> Losses:
        return likeness(*predict(head, batch), batch)

    def draw(random: np.random.Generator) -> Clip:
        """The teacher's crops, and analysed ones after them in the arrays that both have."""
        taught = teacher.draw(options.size * TEACHER_BATCH, random)
        analysed = sounds.draw(options.size * SOUND_BATCH, random)
        return taught | {name: np.concatenate([taught[name], analysed[name]]) for name in analysed}

    def by_ear(batch: Batch) -> Losses:
        taught = {name: x[: len(batch["features"])] for name, x in batch.items()}
        bands, f0 = predict(head, taught)
        with autocast(device):
            filters = synthesiser(torch.cat([bands, batch["bands"][len(bands) :]]), batch["f0"])
        made, real = filtered(batch["sources"], *filters), batch["audio"]
        losses = likeness(bands, f0, taught, ANCHOR) | {
            "spectra": spectral_distance(spectra(made), spectra(real))
        }
        for name, critic in critics.items():
            _, weight, crops = CRITICS[name]
            losses[name], fooling = critic(made[crops], real[crops])
            losses[f"fooling-{name}"] = weight * fooling
        return losses

    if options.warm:
        trained(head, "head")
        trained(synthesiser, "synthesiser")
    else:
        synthesiser.load_state_dict(load_file(options.work / "synthesiser.safetensors"))
        batches = drawn(partial(teacher.draw, IMITATION_BATCH, with_sources=False), device, options.seed)
        fit([head], imitation, options.imitation, 2e-3, options.work / "imitation.pt", batches)
    nets, rate = [head, synthesiser, *critics.values()], WARM_RATE if options.warm else RATE
    fit(nets, by_ear, options.minutes, rate, options.work / "by-ear.pt", drawn(draw, device, options.seed))
    save_weights(head, options.work / "trained-head.safetensors")
    save_weights(synthesiser, options.work / "trained-synthesiser.safetensors")


if __name__ == "__main__":
    main()
