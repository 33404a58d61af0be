"""The assets and weights that ship with Melisma: inside the package in a wheel, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"


def weights_of(model: str) -> Path:
    return _ROOT / "models" / model / "weights.safetensors"
