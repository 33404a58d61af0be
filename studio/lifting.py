"""A floor under the pitch that an emotion adds, which is measured in each voice.

Most of the learned lift goes through the prosodic style, and a high voice hardly answers to it.
"""

from contextvars import Context

import numpy as np
import torch

from studio.emoting import representatives
from studio.emotion import MOODS
from studio.loading import shared_engine
from studio.pitch import voiced
from studio.plan import EDGE
from studio.ranges import PROBES, pitch_range
from studio.voice import Voice

LEAST = {"happy": 3.5, "angry": 3.0}  # semitones: under half of what actors add, or the voice would be lost

_wanting: dict[int, np.ndarray] = {}  # by a voice's identity, so that no voice is kept alive


def lifts(voice: Voice, embeddings: np.ndarray) -> np.ndarray:
    """The log of a factor on F0 for each embedding. It is linear in them, as the learned change is."""
    if voice.identity not in _wanting:
        _wanting[voice.identity] = Context().run(_measured, voice)  # apart from any batch: see `lockstep`
    return np.einsum("te,e->t", embeddings, _wanting[voice.identity])


@torch.no_grad()
def _measured(voice: Voice) -> np.ndarray:
    engine, moods = shared_engine(), np.stack([representatives()[0][mood] for mood in MOODS])
    changes = engine.emotions.manner(engine.tensor(moods))[0].cpu().numpy()
    text = engine.text(EDGE + PROBES[1] + EDGE)

    def pitch(mood: str) -> float:
        f0 = engine.plan_for(voice, PROBES[1], change=changes[MOODS.index(mood)], text=text).f0
        return np.log(pitch_range(f0[voiced(f0)])[0])

    plain = pitch("neutral")
    short = {mood: max(np.log(2) * least / 12 - pitch(mood) + plain, 0) for mood, least in LEAST.items()}
    return np.linalg.lstsq(moods, np.array([short.get(mood, 0) for mood in MOODS]))[0]
