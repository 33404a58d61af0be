"""Style diffusion: how much readings vary from seed to seed, at what cost, and whether they suit the text."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import studio
from bench.common import lines, row, table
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


def run(data: Path) -> None:
    table(
        "Voice, 20 seeds",
        "CV of duration",
        "CV of mean F0",
        "DistillMOS (fixed style)",
        "SECS to the fixed style",
    )
    for voice, text in zip(VOICES, (line for line in lines("en") if len(line.split()) > 9), strict=False):
        fixed, *clips = (studio.say(text, voice, seed=seed).audio for seed in range(SEEDS + 1))
        lengths = [len(clip) for clip in clips]
        f0 = [np.nanmean(2 ** (praat_pitch(clip, SAMPLE_RATE, 600)[1] / 12)) for clip in clips]
        alike = np.mean(
            [speaker_embedding(clip, SAMPLE_RATE) for clip in clips] @ speaker_embedding(fixed, SAMPLE_RATE)
        )
        plain, *scores = (distill_mos(clip, SAMPLE_RATE) for clip in (fixed, *clips))
        mos = f"{np.mean(scores):.2f} ({plain:.2f})"
        row(
            voice,
            *(f"{np.std(values) / np.mean(values):.3f}" for values in (lengths, f0)),
            mos,
            f"{alike:.3f}",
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
    table(f"{len(texts)} unseen happy, sad and angry sentences", "Told apart by pitch, pace and brightness")
    for name, measures in (("The fixed style", fixed), ("Style diffusion", drawn)):
        judge = make_pipeline(StandardScaler(), LogisticRegression())
        right = cross_val_score(judge, np.column_stack([measures, pace]), [one["label"] for one in texts])
        row(name, f"{right.mean():.0%}")
