"""The dev speakers: what is cloned from each, and what the clone is compared with."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import studio
from bench.judges import speaker_embedding
from models.corpus import recording, table
from studio.grid import SAMPLE_RATE

CORPORA = {"librispeech": "LibriSpeech", "vctk": "VCTK (accented)"}


@dataclass(frozen=True, eq=False)
class Speaker:
    name: str
    corpus: str
    sex: str
    clips: list[np.ndarray]
    texts: list[str]

    def reference(self, seconds: float = 10) -> np.ndarray:
        """Never from the last clip, which is kept to compare with."""
        return np.concatenate(self.clips[:-1])[: int(seconds * SAMPLE_RATE)]

    def others(self, seconds: float = 10) -> list[int]:
        """The clips that such a reference does not touch."""
        starts = np.cumsum([0, *map(len, self.clips[:-1])])
        return np.flatnonzero(starts >= len(self.reference(seconds))).tolist()


@cache
def dev_speakers(data: Path) -> list[Speaker]:
    rows = [
        row
        for row in table(data / "speech" / "manifest.tsv")
        if row["split"] == "dev" and row["corpus"] in CORPORA
    ]
    groups = (
        [row for row in rows if row["speaker"] == name] for name in sorted({row["speaker"] for row in rows})
    )
    return [
        Speaker(
            own[0]["speaker"],
            CORPORA[own[0]["corpus"]],
            own[0]["sex"],
            [recording(data / "speech" / row["path"]) for row in own],
            [row["text"] for row in own],
        )
        for own in groups
    ]


@cache
def embeddings(speaker: Speaker) -> np.ndarray:
    return np.array([speaker_embedding(clip, SAMPLE_RATE) for clip in speaker.clips])


def likeness(embedding: np.ndarray, speaker: Speaker, seconds: float = 10) -> tuple[float, float]:
    """SECS to the speaker's other recordings: to their mean embedding, and the mean of that to each."""
    others = embeddings(speaker)[speaker.others(seconds)]
    centre = others.mean(axis=0)
    return float(embedding @ centre / np.linalg.norm(centre)), float(embedding @ centre)


@cache
def cloned(speaker: Speaker, seconds: float = 10, fit: bool = True) -> studio.Voice:
    return studio.clone((speaker.reference(seconds), SAMPLE_RATE), speaker.name, fit=fit)
