"""The languages that espeak-ng pronounces, a phrase at a time for the sake of liaison and stress."""

import re
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import accumulate, pairwise

from studio.text.espeak import ipa
from studio.text.languages.pieces import Piece, by_phrase
from studio.text.script import PUNCTUATION, SYMBOLS, Token

VOICES = {"pt": "pt-br"}
TIED = {
    "a^ɪ": "I",
    "a^ʊ": "W",
    "e^ɪ": "A",
    "o^ʊ": "O",
    "ə^ʊ": "Q",
    "ɔ^ɪ": "Y",
    "d^z": "ʣ",
    "d^ʒ": "ʤ",
    "s^s": "S",
    "t^s": "ʦ",
    "t^ʃ": "ʧ",
}
GERMAN = {"ɔ^ø": "Y", "ʏ": "y"}
# espeak-ng misreads the start of a number word deep in a compound: the v of "zweitausendvier".
GERMAN_NUMBER_JOINT = re.compile(
    "(?:(?<=hundert)|(?<=tausend))(?=ein|zw|dr|vier|fünf|sech|sieb|acht|neun|zehn|elf|erst)|(?<=und)(?=vierzig)"
)
UNKNOWN = re.compile(f"[^{SYMBOLS}]|[{PUNCTUATION}]")


def read(run: str, pieces: list[Piece], code: str) -> list[Token]:
    return by_phrase(run, pieces, partial(_sounds, code=code))


def _symbols(text: str, code: str) -> str:
    text = text.replace(". ", " ")  # with a last dot, spelled letters swallow a one-letter word after them
    if code == "de":
        text = GERMAN_NUMBER_JOINT.sub("-", text)
    sounds = ipa(text, VOICES.get(code, code), tie="^")
    for old, new in (TIED | GERMAN if code == "de" else TIED).items():
        sounds = sounds.replace(old, new)
    return UNKNOWN.sub("", sounds)


_alone = lru_cache(maxsize=4096)(_symbols)


def _sounds(words: list[str], code: str) -> list[str]:
    together = _symbols(" ".join(words), code)
    if len(together.split()) == len(words):
        return together.split()
    return _cut_like(together, [_alone(word, code) for word in words])


def _cut_like(together: str, apart: list[str]) -> list[str]:
    """Cut a phrase where its words end when said alone: espeak-ng joins some words and splits others."""
    model = " ".join(apart)
    places = [len(together)] * (len(model) + 2)
    for _, start, end, other_start, other_end in SequenceMatcher(None, model, together, False).get_opcodes():
        places[start:end] = [min(other_start + step, other_end) for step in range(end - start)]
    cuts = [0, *(places[gap - 1] for gap in accumulate(len(word) + 1 for word in apart))]
    return [
        together[start:end].strip() or word for (start, end), word in zip(pairwise(cuts), apart, strict=True)
    ]
