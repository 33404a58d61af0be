"""How a text is to be spoken, checked once where it enters."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from studio.audio.loudness import preset
from studio.errors import InputError
from studio.voice import Voice

ENGINES = ("fast", "full")
SLOWEST, FASTEST = 0.5, 2.0
WIDEST_SHIFT = 12  # semitones


@dataclass(frozen=True)
class Settings:
    voice: Voice
    language: str | None = None
    seed: int = 0
    engine: str = "fast"
    speed: float = 1.0
    pitch: float = 0.0  # semitones
    loudness: str = "standard"
    pronunciations: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise InputError(f"The engine must be 'fast' or 'full', not {self.engine!r}.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The seed must be a whole number from 0 up, not {self.seed!r}.")
        check_range("speed", self.speed, SLOWEST, FASTEST)
        check_range("pitch, in semitones,", self.pitch, -WIDEST_SHIFT, WIDEST_SHIFT)
        preset(self.loudness)


def check_range(name: str, value: object, lowest: float, highest: float) -> None:
    if not isinstance(value, Real) or not lowest <= float(value) <= highest:
        raise InputError(f"The {name} must be a number from {lowest:g} to {highest:g}, not {value!r}.")
