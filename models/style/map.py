"""Lay out the Voices tab's map, by t-SNE of real style vectors: python -m models.style.map DATA"""

import numpy as np
from safetensors.numpy import save_file
from sklearn.manifold import TSNE

from models.listened import delivered
from models.training import arguments
from studio.bundled import ASSETS
from studio.emotion import MOODS

SPEAKERS, EACH = 24, 4  # and clips of each in each mood


def main() -> None:
    options = arguments(__doc__, minutes=0).parse_args()
    pairs = [pair for pair in delivered(options.data, options.work, "emotion") if pair[0]["split"] == "train"]
    names = np.random.default_rng(options.seed).permutation(sorted({row["speaker"] for row, _ in pairs}))
    points = [
        (speaker, mood, clip["manner"][0])
        for speaker, name in enumerate(names[:SPEAKERS])
        for mood, emotion in enumerate(MOODS)
        for clip in [clip for row, clip in pairs if (row["speaker"], row["emotion"]) == (name, emotion)][
            :EACH
        ]
    ]
    speakers, moods, manners = map(np.array, zip(*points, strict=True))
    places = TSNE(perplexity=15, random_state=options.seed).fit_transform(manners)
    arrays = {
        "manners": manners.astype(np.float16),
        "places": places,
        "speakers": speakers,
        "emotions": moods,
    }
    save_file(arrays, ASSETS / "maps" / "styles.safetensors", {"emotions": " ".join(MOODS)})


if __name__ == "__main__":
    main()
