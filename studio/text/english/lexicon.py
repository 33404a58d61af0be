"""English words to backbone symbols: misaki's dictionaries first, then espeak-ng."""

import json
import re
from functools import cache
from importlib import resources

from studio.text import espeak

_TIED = {
    "a^ɪ": "I",
    "a^ʊ": "W",
    "d^ʒ": "ʤ",
    "e^ɪ": "A",
    "t^ʃ": "ʧ",
    "ɔ^ɪ": "Y",
    "ə^l": "ᵊl",
    "o^ʊ": "O",
    "ə^ʊ": "Q",
    "e^ə": "ɛː",
    "ɚ": "əɹ",
    "r": "ɹ",
    "x": "k",
    "ɐ": "ə",
    "n̩": "ᵊn",
    "^": "",
}


@cache
def _entries(british: bool) -> dict:
    folder, name = resources.files("misaki") / "data", "gb" if british else "us"
    return json.loads((folder / f"{name}_silver.json").read_bytes()) | json.loads(
        (folder / f"{name}_gold.json").read_bytes()
    )


def phonemes(word: str, british: bool) -> str:
    entries = _entries(british)
    found = entries.get(word) or entries.get(word.lower()) or entries.get(word.capitalize())
    if isinstance(found, dict):
        found = found["DEFAULT"]
    if not found:
        found = espeak.ipa(word, "en" if british else "en-us", tie="^")
        for old, new in _TIED.items():
            found = found.replace(old, new)
        if not british:
            found = re.sub("ɜːɹ?", "ɜɹ", found).replace("ː", "")
    return found.replace("ɾ", "T").replace("ʔ", "t")
