"""Japanese words and their readings, from Open JTalk's dictionary."""

import pyopenjtalk

from studio.text.languages import kana
from studio.text.languages.pieces import Piece
from studio.text.script import Token


def read(run: str, pieces: list[Piece]) -> list[Token]:
    tokens: list[Token] = []
    for word in pyopenjtalk.g2p_mapping(run, use_sudachi_kanji_yomi=False, predict_nani=False):
        if sounds := kana.symbols(word["pron"]):
            start, end = word["char_span"]
            if tokens and (start == end or tokens[-1].phonemes.endswith("ʔ") or sounds[0] in "ʔː"):
                last = tokens.pop()
                spoken = last.spoken + word["surface"]
                tokens.append(Token(last.start, max(end, last.end), spoken, last.phonemes + sounds))
            else:
                tokens.append(Token(start, end, word["surface"], sounds))
    return tokens
