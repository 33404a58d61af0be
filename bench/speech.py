"""The fast engine beside Kokoro's own planner and generator, and beside Piper."""

from collections.abc import Iterator, Sequence

import numpy as np
import soxr

import studio
from bench import peers
from bench.common import Figure, lines, remembered
from bench.judges import distill_mos, p808_mos, speaker_embedding, word_errors
from studio.grid import SAMPLE_RATE

VOICES = [
    "wren",
    "willow",
    "silas",
    "imogen",
    "willow:1+haruka:1",  # breathy and high
    "tamsin:2+juniper:1+willow:1",
    "boone:1+rupert:1",
    "jasper:2+gareth:1+mateo:1",
]


def _scores(clips: Sequence[np.ndarray]) -> list[list[float]]:
    return [[distill_mos(clip, SAMPLE_RATE), p808_mos(clip, SAMPLE_RATE)] for clip in clips]


def judged(clips: list[np.ndarray]) -> list[float]:
    """DistillMOS, DNSMOS P.808 and WER for the sentences of en.txt."""
    return [*np.mean(remembered("mos", clips, _scores), axis=0), word_errors(lines("en"), clips)]


def spoken(voice: str, engine: str) -> list[np.ndarray]:
    return [studio.say(text, voice, "en", engine=engine).audio for text in lines("en")]


def run() -> Iterator[Figure]:
    piper = judged([soxr.resample(*said, SAMPLE_RATE) for said in map(peers.piper(), lines("en"))])
    scores, likenesses = [], []
    for voice in VOICES:
        fast, full = spoken(voice, "fast"), spoken(voice, "full")
        likeness = [
            speaker_embedding(ours, SAMPLE_RATE) @ speaker_embedding(theirs, SAMPLE_RATE)
            for ours, theirs in zip(fast, full, strict=True)
        ]
        scores.append((judged(fast), judged(full)))
        likenesses.append(np.mean(likeness))
    measures = ("DistillMOS", ".2f", min), ("DNSMOS P.808", ".2f", min), ("WER", ".1%", max)
    for (name, form, worst), engines, peer in zip(measures, np.transpose(scores), piper, strict=True):
        ours, theirs = (f"{voices.mean():{form}} ({worst(voices):{form}})" for voices in engines)
        yield Figure(f"{name}: mean of 8 voices (worst)", ours, f"Full engine {theirs}; Piper {peer:{form}}")
    yield Figure(
        "SECS to the full engine: mean (worst)", f"{np.mean(likenesses):.3f} ({min(likenesses):.3f})"
    )
