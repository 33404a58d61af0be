"""A voice, its file, and blends of voices."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from studio.errors import InputError
from studio.files import StrPath, extension, reading, replacing
from studio.grid import STYLE_SIZE
from studio.text.script import LANGUAGES, MAX_SYMBOLS

FORMAT, VERSION = "melisma-voice", 1
SUFFIXES = (".safetensors", ".bin")
SHAPE = (MAX_SYMBOLS, STYLE_SIZE)
LARGEST_VALUE = 10  # Kokoro's packs stay under 2
PACK_LANGUAGES = {  # by the first letter of a Kokoro pack's name
    "a": "en-us",
    "b": "en-gb",
    "e": "es",
    "f": "fr",
    "h": "hi",
    "i": "it",
    "j": "ja",
    "p": "pt",
    "z": "zh",
}


@dataclass(frozen=True, eq=False)
class Voice:
    name: str
    styles: np.ndarray = field(repr=False)  # (510, 256): row n - 1 serves a pass of n symbols
    language: str = "en-us"  # how it reads Latin letters unless told otherwise
    description: str = ""

    def __post_init__(self) -> None:
        if self.styles.shape != SHAPE or not (np.abs(self.styles) < LARGEST_VALUE).all():
            raise InputError(f"The voice '{self.name}' is damaged: its styles are not those of a voice.")
        if self.language not in LANGUAGES:
            raise InputError(f"The voice '{self.name}' has the unknown language '{self.language}'.")

    def style(self, symbols: int) -> np.ndarray:
        return self.styles[np.clip(symbols, 1, MAX_SYMBOLS) - 1].astype(np.float32)

    def save(self, path: StrPath) -> None:
        extension(path, SUFFIXES[:1], "a voice file")
        about = {"name": self.name, "language": self.language, "description": self.description}
        data = save(
            {"styles": np.ascontiguousarray(self.styles)},
            {"format": FORMAT, "version": str(VERSION), **about},
        )
        with replacing(path) as draft:
            draft.write_bytes(data)

    @classmethod
    def load(cls, path: StrPath) -> "Voice":
        """A saved voice, or a Kokoro pack."""
        is_pack = extension(path, SUFFIXES, "a voice file") == ".bin"
        with reading(path) as file:
            source = Path(file.name)
            return _pack(source, file.read(4 * SHAPE[0] * SHAPE[1] + 1)) if is_pack else _saved(source)


def _pack(path: Path, data: bytes) -> Voice:
    if len(data) != 4 * SHAPE[0] * SHAPE[1]:
        raise InputError(f"'{path}' is not a Kokoro voice pack, which holds 510 rows of 256 floats.")
    named_like_kokoro = path.stem[1:3] in ("f_", "m_")
    language = PACK_LANGUAGES.get(path.stem[0] if named_like_kokoro else "", "en-us")
    return Voice(path.stem, np.frombuffer(data, "<f4").reshape(SHAPE), language, "Kokoro pack")


def _saved(path: Path) -> Voice:
    try:
        with safe_open(path, "numpy") as file:
            about = file.metadata() or {}
            if about["format"] == FORMAT and int(about["version"]) > VERSION:
                raise InputError(f"'{path}' was saved by a later Melisma: upgrade to open it.")
            return Voice(about["name"], file.get_tensor("styles"), about["language"], about["description"])
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise InputError(f"'{path}' is not a Melisma voice file, or is damaged.") from error


def blend(parts: Sequence[tuple[Voice, float]]) -> Voice:
    """The weighted mean of voices. It takes the language of the heaviest."""
    weights = np.array([weight for _, weight in parts], np.float32)
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.sum() > 0):
        raise InputError("A blend needs weights of zero or more, and at least one above zero.")
    styles = np.average([voice.styles for voice, _ in parts], axis=0, weights=weights / weights.sum())
    name = "+".join(f"{voice.name}:{weight:g}" for voice, weight in parts)
    return Voice(name, styles, parts[int(weights.argmax())][0].language, "Blend")
