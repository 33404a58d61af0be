"""The paper's ablation on dev speakers, and the Emotion tab's maps: python -m models.emotion.map DATA

First train the other model, with `python -m models.emotion.train DATA --emotion-tokens-only --minutes 0`.
"""

import numpy as np
import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import TSNE
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from models.emotion.train import references
from models.listened import delivered
from models.training import arguments
from studio.bundled import ASSETS, weights_of
from studio.emotion import MOODS
from studio.nets.emotion import Emotions

LABELS = ("emotion", "speaker", "language")


@torch.no_grad()
def main() -> None:
    options = arguments(__doc__, minutes=0).parse_args()
    rows, clips = zip(
        *(pair for pair in delivered(options.data, options.work, "emotion") if pair[0]["split"] == "dev"),
        strict=True,
    )
    arrays = {"emotions": np.array([MOODS.index(row["emotion"]) for row in rows])}
    first_stage = torch.load(options.work / "emotion-first.pt", "cpu", weights_only=True)[2]
    models = {
        "without": load_file(options.work / "emotion-plain.safetensors"),
        "with, as long trained": {name.removeprefix("0."): weight for name, weight in first_stage.items()},
        "with": load_file(weights_of("emotion")),
    }
    print(f"{len(rows)} clips. Read by a linear probe:", *LABELS)
    for name, weights in models.items():
        net = Emotions()
        net.load_state_dict(weights)
        heard = references(net, list(clips))
        embeddings = net.embed(heard, net.mood(heard).argmax(1))[0].numpy()
        probe, folds = (
            make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
            StratifiedKFold(shuffle=True, random_state=0),
        )
        print(
            name,
            *(
                f"{cross_val_score(probe, embeddings, [row[label] for row in rows], cv=folds).mean():.0%}"
                for label in LABELS
            ),
        )
        if "," not in name:
            arrays[f"places.{name}"] = TSNE(random_state=options.seed).fit_transform(embeddings)
    arrays["embeddings"] = embeddings - net.embed(net.get_buffer("typical")[:1], torch.tensor([0]))[0].numpy()
    save_file(arrays, ASSETS / "maps" / "emotions.safetensors", {"emotions": " ".join(MOODS)})


if __name__ == "__main__":
    main()
