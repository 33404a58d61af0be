"""The emotion judge: logistic regression on Whisper's pooled encoder features, fitted to real actors."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bench.common import SCORES
from bench.judges import whisper_features
from models.corpus import Row, emotion_rows, recording
from studio.audio.activity import trimmed
from studio.grid import SAMPLE_RATE

EACH = {"cremad": 3, "emodb": 8, "banglaser": 2}  # training clips from each speaker in each emotion


def real_rows(data: Path, split: str) -> list[Row]:
    """Those that listeners agreed on most."""
    kept, taken = [], Counter[tuple[str, str]]()
    for row in sorted(emotion_rows(data), key=lambda row: (-float(row["agreement"]), row["path"][::-1])):
        taken[key := (row["speaker"], row["emotion"])] += 1
        if row["split"] == split and taken[key] <= EACH[row["corpus"]] * (1 if split == "train" else 2):
            kept.append(row)
    return kept


def real_features(data: Path, split: str) -> tuple[np.ndarray, list[str]]:
    rows, path = real_rows(data, split), SCORES / f"emotion-{split}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        clips = (trimmed(recording(data / "emotion" / row["path"])) for row in rows)
        np.save(path, [whisper_features(clip, SAMPLE_RATE) for clip in clips])
    return np.load(path), [row["emotion"] for row in rows]


@cache
def emotion_judge(data: Path) -> Any:
    regression = LogisticRegression(C=0.01, class_weight="balanced", max_iter=500)
    return make_pipeline(StandardScaler(), regression).fit(*real_features(data, "train"))
