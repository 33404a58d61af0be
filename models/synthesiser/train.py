"""Train the synthesiser on analysed audio: python -m models.synthesiser.train DATA"""

from functools import partial

import torch

from models.clips import Crops, sound_clips, teacher_clips
from models.feeding import Batch, drawn
from models.losses import Spectra, spectral_distance
from models.training import Losses, arguments, fit, save_weights
from studio.device import autocast, best_device
from studio.nets.filtering import filtered
from studio.nets.synthesiser import Synthesiser

BATCH = 12


def main() -> None:
    options = arguments(__doc__, minutes=2.5).parse_args()
    torch.manual_seed(options.seed)
    device = best_device()
    teacher = teacher_clips(options.data, options.work, options.shards)
    sounds = Crops(sound_clips(options.data, options.work, teacher))
    synthesiser, spectra = Synthesiser().to(device), Spectra().to(device)

    def losses(batch: Batch) -> Losses:
        with autocast(device):
            filters = synthesiser(batch["bands"], batch["f0"])
        audio = filtered(batch["sources"], *filters)
        return {"spectra": spectral_distance(spectra(audio), spectra(batch["audio"]))}

    batches = drawn(partial(sounds.draw, BATCH), device, options.seed)
    fit([synthesiser], losses, options.minutes, 2e-3, options.work / "synthesiser.pt", batches)
    save_weights(synthesiser, options.work / "synthesiser.safetensors")


if __name__ == "__main__":
    main()
