"""An emotion as the page sets it, and as it shows it: markup, and a place on the maps of embeddings."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import gradio as gr
import numpy as np
from safetensors.numpy import load_file

from studio.bundled import ASSETS
from studio.emotion import EMOTIONS, MOODS, STRONGEST, Feeling, feeling_of
from studio.ui import atlas
from studio.ui.widgets import Values

MAPS = ASSETS / "maps" / "emotions.safetensors"
KINDS = ("with", "without")  # the speaker, language and residual tokens


class EmotionPicker:
    """`controls` holds the two by their names in a project."""

    def __init__(self) -> None:
        with gr.Row(elem_classes="line"):
            names = [(name.title(), name) for name in EMOTIONS]
            self.name = gr.Dropdown(names, value="neutral", label="Emotion", filterable=False)
            self.strength = gr.Slider(0, STRONGEST, 1, step=0.05, label="Strength")
        self.controls = {"emotion": self.name, "emotion_strength": self.strength}

    def chosen(self, values: Values) -> dict[str, float]:
        """As a mapping, since the API would take a string for a path."""
        return {values[self.name] or "neutral": values[self.strength]}


def within_limit(strengths: Mapping[str, float]) -> tuple[Feeling, str]:
    """In hundredths, and scaled down if they add up to too much, with a sentence that says so."""
    total = round(sum(strength for name, strength in strengths.items() if name != "whisper"), 6)
    scale = STRONGEST / max(total, STRONGEST)
    scaled = {
        name: math.floor(100 * strength * (1 if name == "whisper" else scale) + 1e-6) / 100
        for name, strength in strengths.items()
    }
    note = (
        f"The strengths add up to {total:g}, so they are scaled down to {STRONGEST:g}, the most there can be."
    )
    return feeling_of(scaled), note if scale < 1 else ""


def markup(feeling: Feeling) -> str:
    parts = (name if strength == 1 else f"{name}:{strength:g}" for name, strength in feeling)
    return f"[{'+'.join(parts) or 'neutral'}]"


@cache
def _maps() -> dict[str, np.ndarray]:
    stored = load_file(MAPS)
    return stored | {kind: atlas.spread(stored[f"places.{kind}"]) for kind in KINDS}


def layout() -> dict[str, Any]:
    places = {kind: _maps()[kind].round(4).tolist() for kind in KINDS}
    return {"places": places, "emotions": [MOODS[index] for index in _maps()["emotions"]]}


def places(embedding: np.ndarray) -> dict[str, list[float]]:
    """By the same nearest clips in both maps."""
    return {kind: atlas.among(_maps()["embeddings"], _maps()[kind], embedding) for kind in KINDS}
