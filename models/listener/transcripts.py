"""Phonemes for the real recordings. Where a corpus gives no text, wav2vec2's own reading stands in."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr
import torch

from models.corpus import Row, recording, speech_rows
from models.teacher import phonemes_of
from studio import hub
from studio.device import fastest_dtype
from studio.grid import SAMPLE_RATE

SPELLED = ("an4",)  # letters, which the reader would take for words


@cache
def _recogniser() -> tuple[Any, Any]:
    from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

    name, revision = hub.WAV2VEC
    model = Wav2Vec2ForCTC.from_pretrained(name, revision=revision, dtype=fastest_dtype(torch.device("cpu")))
    return Wav2Vec2Processor.from_pretrained(name, revision=revision), model.eval()


@torch.inference_mode()
def recognised(sound: np.ndarray) -> str:
    processor, model = _recogniser()
    audio = processor(soxr.resample(sound, SAMPLE_RATE, 16_000), sampling_rate=16_000, return_tensors="pt")
    return processor.batch_decode(model(audio.input_values.to(model.dtype)).logits.argmax(-1))[0]


def _phonemes(folder: Path, row: Row) -> str:
    text = row["text"] or (recognised(recording(folder / row["path"])) if row["language"] == "en" else "")
    if row["corpus"] in SPELLED or not text:
        return ""
    phonemes = phonemes_of(text.capitalize() if text.isupper() else text, row["language"])
    return phonemes if phonemes[-1:] in ".?!" else phonemes + "."


def transcripts(data: Path, work: Path) -> dict[str, str]:
    """By path, and empty where there is none."""
    path = work / "phonemes-speech.json"
    if not path.exists():
        path.write_text(
            json.dumps({row["path"]: _phonemes(data / "speech", row) for row in speech_rows(data)})
        )
    return json.loads(path.read_text())


def spoken(data: Path, work: Path) -> list[str]:
    """The recordings to learn from."""
    texts = transcripts(data, work)
    return [row["path"] for row in speech_rows(data) if row["split"] == "train" and texts[row["path"]]]
