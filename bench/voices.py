"""How good each built-in English voice is, and how far it is from its nearest neighbour."""

import numpy as np

import studio
from bench.common import lines, row, table
from bench.judges import distill_mos, speaker_embedding


def run() -> None:
    names = [name for name in studio.voices() if studio.find_voice(name).language.startswith("en")]
    takes = [studio.say(" ".join(lines("en")[:3]), name) for name in names]
    embeddings = np.stack([speaker_embedding(take.audio, take.sample_rate) for take in takes])
    likeness = embeddings @ embeddings.T - np.eye(len(names))
    table("Voice", "Median F0", "Words a minute", "DistillMOS", "Nearest voice", "SECS to it")
    for name, take, others in zip(names, takes, likeness, strict=True):
        pace, mos = 60 * len(take.words) / take.duration, distill_mos(take.audio, take.sample_rate)
        f0 = np.median(take.f0[take.f0 > 0])
        row(name, f"{f0:.0f} Hz", f"{pace:.0f}", f"{mos:.2f}", names[others.argmax()], f"{others.max():.2f}")
