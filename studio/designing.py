"""Voices made without a recording: invented by style diffusion, or adjusted by hand."""

from dataclasses import replace
from functools import cache

import numpy as np

from studio.errors import check_range
from studio.grid import MANNER_SIZE, PACE, PITCH, RANGE, STYLE_SIZE, TIMBRE
from studio.library import BUILT_IN, VoiceLike, find_voice
from studio.loading import shared_engine
from studio.plan import EDGE
from studio.ranges import PROBES
from studio.settings import check_seed
from studio.text.reading import language_code
from studio.voice import Voice


def invent(seed: int = 0, language: str = "en-us") -> Voice:
    """A voice that nobody has, and another for each seed."""
    check_seed(seed)
    from studio.cloner.voices import style_encoders  # which import PyTorch
    from studio.sampling import new_manner

    manner = new_manner(shared_engine().text(EDGE + PROBES[0] + EDGE), seed)
    rows = style_encoders().get_buffer("rows").cpu().numpy()
    styles = (rows - rows[59] + manner[:STYLE_SIZE]).astype(np.float16)
    return Voice(f"invented {seed}", styles, language_code(language), "Invented", manner[STYLE_SIZE:])


@cache
def _deeper() -> np.ndarray:
    """Half of the way from the built-in women's timbre to the men's."""
    voices = [Voice.load(path) for path in BUILT_IN.glob("*.safetensors")]
    women, men = (
        [one.style(60) for one in voices if one.description.startswith(sex)] for sex in ("Woman", "Man")
    )
    return (np.mean(men, axis=0) - np.mean(women, axis=0))[TIMBRE] / 2


def adjusted(
    voice: VoiceLike, pitch: float = 0, liveliness: float = 1, pace: float = 1, depth: float = 0
) -> Voice:
    """Pitch is in semitones. Liveliness widens its rises and falls. Depth makes the speaker sound larger."""
    check_range("pitch, in semitones,", pitch, -12, 12)
    check_range("liveliness", liveliness, 0.25, 2)
    check_range("pace", pace, 0.5, 2)
    check_range("depth", depth, -1, 1)
    change = np.zeros(MANNER_SIZE, np.float32)
    change[TIMBRE], change[[PITCH, RANGE, PACE]] = (
        depth * _deeper(),
        np.log([2 ** (pitch / 12), liveliness, pace]),
    )
    return replace(found := find_voice(voice).moved(change), description=found.description or "Adjusted")
