"""Japanese words and their readings, from Open JTalk's dictionary."""

import re
from collections.abc import Iterator
from itertools import pairwise

import pyopenjtalk
from pyopenjtalk.types import SurfacePhonemeMapping as Morpheme

from studio.text.languages import kana
from studio.text.languages.pieces import Piece, by_segment
from studio.text.script import Token

# A run after an English word often opens with that word's particle, which needs a noun to be read as one.
OPENING_PARTICLE = re.compile(
    "は(?![いあぁっー]|じめ|じま|ず[かれさしす]|な[しれび]|や[いくめ]|る[かば]|たら|さみ)|へ(?![えぇーやたん])"
)
STAND_IN = "本"
BEFORE_NAN = re.compile("[でだとてのな]")  # where 何 is nan, not nani


def read(run: str, pieces: list[Piece]) -> list[Token]:
    return by_segment(run, pieces, _words)


def _words(text: str) -> Iterator[Token]:
    stand_in = STAND_IN if OPENING_PARTICLE.match(text) else ""
    text = re.sub(
        "(?<![ぁ-んァ-ヴー])[ーｰ]+", lambda marks: "、" * len(marks[0]), text
    )  # no vowel to lengthen
    # The two options would load a second dictionary and a neural model for a handful of readings.
    morphemes = pyopenjtalk.g2p_mapping(stand_in + text, use_sudachi_kanji_yomi=False, predict_nani=False)
    for morpheme, following in pairwise(morphemes):
        if morpheme["surface"] == "何" and BEFORE_NAN.match(following["surface"]):
            morpheme["pron"] = "ナン"
    for word in _group(morphemes):
        spans = [part["char_span"] for part in word if part["char_span"][1] > len(stand_in)]
        if spans:
            start, end = max(spans[0][0] - len(stand_in), 0), spans[-1][1] - len(stand_in)
            reading = "".join(part["pron"] for part in word)
            yield Token(start, end, "".join(part["surface"] for part in word), kana.symbols(reading))


def _group(morphemes: list[Morpheme]) -> list[list[Morpheme]]:
    words: list[list[Morpheme]] = []
    for morpheme in morphemes:
        if words and _continues(words[-1][-1], morpheme):
            words[-1].append(morpheme)
        else:
            words.append([morpheme])
    return words


def _continues(last: Morpheme, morpheme: Morpheme) -> bool:
    """Whether a morpheme is part of the word before it: an ending, a suffix or the rest of a number."""
    if not any(letter.isalnum() for letter in last["surface"] + last["pron"]):
        return False
    if morpheme["char_span"] == (0, 0) or morpheme["surface"][:1] in "っッーんン":
        return True
    if last["pron"].endswith("ッ") and kana.symbols(morpheme["pron"]):
        return True
    ending = morpheme["pos"] == "助動詞" or morpheme["surface"] in ("て", "で", "ば")
    return morpheme["pos_group1"] == "接尾" or (ending and last["pos"] in ("動詞", "助動詞", "形容詞"))
