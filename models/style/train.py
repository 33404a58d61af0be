"""Train the style encoders: python -m models.style.train DATA

Both learn the known styles of the engine's own speech. The acoustic one also learns from real speakers,
by how well the frozen trunk and head rebuild their recordings in the style that it gives.
"""

import numpy as np
import torch
import torch.nn.functional as F
from scipy.linalg import block_diag

from models.clips import cropped, padded
from models.corpus import synthetic
from models.listened import description, listened, speaker_odds
from models.teacher import Styles
from models.training import Losses, arguments, fit, save_weights
from studio.cloner.distance import difference, distance, rendered
from studio.device import autocast, best_device
from studio.grid import PROSODY, TIMBRE
from studio.nets.style import StyleEncoders

REAL, MADE = 4, 12  # crops in a batch
HEARD, REBUILT = 160, 88  # content frames that the encoders hear, and that are rendered
BEYOND = {"timbre": 0.08, "prosody": 0.01}  # how far usual voices may lie outside the packs' span
PRIOR = 2.5e-4


def _space(packs: np.ndarray) -> dict[str, torch.Tensor]:
    def axes(half: slice, beyond: float) -> np.ndarray:
        variances, directions = np.linalg.eigh(np.cov(packs[:, 60, half].T))
        return (directions * np.sqrt(variances.clip(0) + beyond**2)).T

    both = block_diag(axes(TIMBRE, BEYOND["timbre"]), axes(PROSODY, BEYOND["prosody"]))
    return {"rows": torch.from_numpy(packs.mean(0)), "axes": torch.from_numpy(both)}


def main() -> None:
    options = arguments(__doc__, minutes=9, shards=14).parse_args()
    torch.manual_seed(options.seed)
    device, random = best_device(), np.random.default_rng(options.seed)
    net, space = StyleEncoders().to(device), _space(Styles(options.data / "voices").packs)
    net.load_state_dict(space, strict=False)
    made = [
        {
            "described": description(clip),
            "offset": (clip["style"] - space["rows"][len(clip["tokens"]) - 3].numpy())[None],
        }
        for clip in synthetic(options.data, options.work, options.shards)
    ]
    pairs = (pair for name in ("speech", "emotion") for pair in listened(options.data, options.work, name))
    rows, real = zip(*(pair for pair in pairs if pair[0]["split"] == "train"), strict=True)
    odds = speaker_odds(list(rows))

    def step() -> Losses:
        known = padded(
            [cropped(made[i], "described", HEARD, random) for i in random.integers(len(made), size=MADE)],
            device,
        )
        heard = [cropped(real[i], "content", HEARD, random) for i in random.choice(len(real), REAL, p=odds)]
        batch = padded([cropped(clip, "content", REBUILT, random) for clip in heard], device)
        with autocast(device):
            code = net(torch.cat([known["described"], padded(heard, device)["described"]]))
        rebuilt = rendered(batch, net.style(code[MADE:])[..., TIMBRE])
        return {
            "known": 10 * F.mse_loss(net.offset(code[:MADE]), known["offset"][:, 0]),
            "rebuilt": distance(*difference(rebuilt, batch)),
            "prior": PRIOR * code[MADE:].square().sum(1).mean(),
        }

    fit([net], step, options.minutes, 1.5e-3, options.work / "style.pt")
    save_weights(net, options.work / "style.safetensors")


if __name__ == "__main__":
    main()
