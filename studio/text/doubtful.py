"""Finds the few places in a text that may prove unreadable, to be tried before speech starts."""

from collections.abc import Iterable, Iterator
from functools import cache

import regex

from studio.text import languages
from studio.text.writing import FOREIGN_LETTER, KANA, runs

_SURE = regex.compile(r"[\P{L}\p{Lm}\p{Latin}\p{Common}가-힣ぁ-んァ-ヴअ-ह]")
_COMMON_HAN = {"zh": ("gb2312", b"\xb0\xa1", b"\xf7\xfe"), "ja": ("shift_jis", b"\x88\x9f", b"\x98\x72")}
_BREAK = r"\n *\n|[.!?。！？।][\"”」』]? *\n"
_NEXT_BREAK, _LAST_BREAK = regex.compile(_BREAK), regex.compile("(?r)" + _BREAK)


def doubtful_letters(characters: Iterable[str], han: str) -> set[str]:
    """Those with no reading by themselves. In Chinese text kana count too: they change the dictionary."""
    return {
        letter
        for letter in characters
        if (han == "zh" and KANA.match(letter)) or not (_SURE.match(letter) or _has_reading(letter, han))
    }


def is_common_han(letter: str, language: str) -> bool:
    """Whether it is in the national standard's basic set, all of which the dictionary has."""
    encoding, first, last = _COMMON_HAN[language]
    return first <= letter.encode(encoding, "ignore") <= last


@cache
def _has_reading(letter: str, han: str) -> bool:
    if FOREIGN_LETTER.match(letter):
        return False
    return is_common_han(letter, han) or bool(
        languages.reader(runs(letter, han, han, han)[0].language)(letter)
    )


def passages(text: str, letters: set[str]) -> Iterator[str]:
    """The stretches of whole lines that have any of the letters."""
    wanted = regex.compile(f"[{regex.escape(''.join(letters))}]")
    end = 0
    while found := wanted.search(text, end):
        before, after = _LAST_BREAK.search(text, end, found.start()), _NEXT_BREAK.search(text, found.end())
        start, end = before.end() if before else end, after.end() if after else len(text)
        yield text[start:end]
