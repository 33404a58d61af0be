"""Mandarin words and their readings."""

import rjieba
from pypinyin import Style, lazy_pinyin

from studio.text.languages import pinyin
from studio.text.languages.pieces import Piece
from studio.text.script import Token


def read(run: str, pieces: list[Piece]) -> list[Token]:
    tokens = []
    for piece in pieces:
        if piece.spoken != run[piece.start : piece.end]:
            tokens.append(Token(*piece, _symbols(piece.spoken)))
            continue
        for word, start, end in rjieba.tokenize(piece.spoken):
            tokens.append(Token(piece.start + start, piece.start + end, word, _symbols(word)))
    return tokens


def _symbols(word: str) -> str:
    syllables = lazy_pinyin(word, Style.TONE3, errors="ignore", neutral_tone_with_five=True)
    return "".join(map(pinyin.symbols, syllables))
