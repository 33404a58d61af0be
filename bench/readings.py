"""Style diffusion: how much readings vary from seed to seed, at what cost, and whether they suit the text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import studio
from bench.common import Figure, lines
from bench.judges import distill_mos, praat_pitch, speaker_embedding
from models.corpus import table as rows_of
from models.diffusion.train import HELD_OUT_TEXTS
from studio.grid import SAMPLE_RATE

VOICES, SEEDS = ("wren", "silas", "imogen"), 20
MOODS, EACH = ("happy", "sad", "angry"), 50


def _delivery(take: studio.Take) -> list[float]:
    """Nothing that tells the words: pitch, its spread, pace, and the share of treble."""
    pitch, power = praat_pitch(take.audio, SAMPLE_RATE, 600)[1], np.abs(np.fft.rfft(take.audio)) ** 2
    treble = np.log(power[len(power) // 12 : len(power) // 3].sum() / power.sum())
    return [np.nanmedian(pitch), np.nanstd(pitch), np.log(take.duration), treble]


def _varied(voice: str, text: str) -> np.ndarray:
    """Coefficients of variation of duration and F0, DistillMOS, that of the fixed style, and SECS to it."""
    fixed, *clips = (studio.say(text, voice, seed=seed).audio for seed in range(SEEDS + 1))
    lengths = [len(clip) for clip in clips]
    f0 = [np.nanmean(2 ** (praat_pitch(clip, SAMPLE_RATE, 600)[1] / 12)) for clip in clips]
    alike = [speaker_embedding(clip, SAMPLE_RATE) for clip in clips] @ speaker_embedding(fixed, SAMPLE_RATE)
    plain, *scores = (distill_mos(clip, SAMPLE_RATE) for clip in (fixed, *clips))
    spreads = [np.std(values) / np.mean(values) for values in (lengths, f0)]
    return np.array([*spreads, np.mean(scores), plain, alike.mean()])


def run(data: Path) -> Iterator[Figure]:
    long = (line for line in lines("en") if len(line.split()) > 9)
    varied = np.array(list(map(_varied, VOICES, long)))
    mean, least = varied.mean(axis=0), varied.min(axis=0)
    yield Figure(
        "Variation of duration, of F0: mean of 3 voices (least)",
        f"{mean[0]:.3f} ({least[0]:.3f}), {mean[1]:.3f} ({least[1]:.3f})",
    )
    yield Figure(
        "DistillMOS, SECS to the fixed style: mean (worst)",
        f"{mean[2]:.2f} ({least[2]:.2f}), {mean[4]:.3f} ({least[4]:.3f})",
        f"Fixed style {mean[3]:.2f} ({least[3]:.2f})",
    )

    unseen = [
        one for one in rows_of(data / "text" / "emotion.tsv")[:HELD_OUT_TEXTS] if 20 < len(one["text"]) < 110
    ]
    texts = [one for mood in MOODS for one in [one for one in unseen if one["label"] == mood][:EACH]]
    fixed, drawn = (
        np.array(
            [_delivery(studio.say(one["text"], "wren", seed=seeded * (1 + n))) for n, one in enumerate(texts)]
        )
        for seeded in (0, 1)
    )
    pace = np.log(
        [
            sum(len(word.phonemes) for part in studio.phonemes(one["text"]) for word in part.words)
            for one in texts
        ]
    )
    judge, labels = make_pipeline(StandardScaler(), LogisticRegression()), [one["label"] for one in texts]
    ours, plain = (
        cross_val_score(judge, np.column_stack([one, pace]), labels).mean() for one in (drawn, fixed)
    )
    yield Figure(
        f"Mood of {len(texts)} comments, told from the delivery", f"{ours:.0%}", f"Fixed style {plain:.0%}"
    )
