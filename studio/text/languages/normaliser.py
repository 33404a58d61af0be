"""Digits to words."""

import re
from functools import cache

from unicode_rbnf import RbnfEngine

from studio.text.languages.pieces import Piece

WORD = re.compile(r"\d{1,12}|(?:[^\W\d_]|[\u0900-\u0963])+(?:['’-][^\W\d_]+)*")
engine = cache(RbnfEngine.for_language)


def normalise(run: str, code: str) -> list[Piece]:
    return [
        Piece(*word.span(), engine(code).format_number(int(word[0])).text if word[0].isdecimal() else word[0])
        for word in WORD.finditer(run)
    ]
