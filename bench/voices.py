"""How good each built-in English voice is, and how far apart they are."""

from collections.abc import Iterator

import numpy as np

import studio
from bench.common import Figure, lines
from bench.judges import distill_mos, speaker_embedding


def run() -> Iterator[Figure]:
    names = [name for name in studio.voices() if studio.find_voice(name).language.startswith("en")]
    takes = [studio.say(" ".join(lines("en")[:3]), name) for name in names]
    embeddings = np.stack([speaker_embedding(take.audio, take.sample_rate) for take in takes])
    likeness = embeddings @ embeddings.T - np.eye(len(names))
    scores = [distill_mos(take.audio, take.sample_rate) for take in takes]
    f0 = [np.median(take.f0[take.f0 > 0]) for take in takes]
    paces = [60 * len(take.words) / take.duration for take in takes]
    nearest = " and ".join(sorted(names[index] for index in divmod(int(likeness.argmax()), len(names))))
    yield Figure(f"DistillMOS of the {len(names)} English voices", f"{min(scores):.2f} to {max(scores):.2f}")
    yield Figure(
        "Pitch; words a minute; SECS of the nearest pair",
        f"{min(f0):.0f} to {max(f0):.0f} Hz; {min(paces):.0f} to {max(paces):.0f}; "
        f"{likeness.max():.2f} ({nearest})",
    )
