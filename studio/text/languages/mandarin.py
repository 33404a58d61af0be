"""Mandarin words and their readings: characters with several readings, and the tones that change."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

import rjieba
from pypinyin import Style, lazy_pinyin

from studio.text.languages import pinyin
from studio.text.languages.espoken import borrowed
from studio.text.languages.pieces import Piece, by_segment
from studio.text.script import Token

NUMERALS = "零〇幺一二三四五六七八九十"
KEEPS_FIRST_TONE = re.compile(
    f"(?<=[{NUMERALS}第初周期拜点])一(?![百千万亿])|一(?=[{NUMERALS}]|[月号號楼]|年级|点[{NUMERALS}]+(?![{NUMERALS}]*分))"
    "|(?<=月)一(?=日)|(?<=分之)一"
)


def read(run: str, pieces: list[Piece]) -> list[Token]:
    return by_segment(run, pieces, _words)


def _words(text: str) -> Iterator[Token]:
    words = rjieba.cut(text)
    spans = list(pairwise(accumulate(map(len, words), initial=0)))
    syllables = [syllable for word in words for syllable in _dictionary_reading(word)]
    _change_yi_and_bu(text, spans, syllables)
    for word, (start, end) in zip(words, spans, strict=True):
        sounds = "".join(pinyin.symbols(syllable) for syllable in syllables[start:end] if syllable)
        yield Token(start, end, word, sounds or borrowed(word))


@lru_cache(maxsize=8192)
def _dictionary_reading(word: str) -> list[str]:
    """A syllable for each character, empty where it has none."""
    plain = "".join(unicodedata.normalize("NFKC", character)[0] for character in word)
    syllables = lazy_pinyin(
        plain, Style.TONE3, errors=lambda rest: [""] * len(rest), neutral_tone_with_five=True
    )
    return [syllable if len(syllable) > 1 else "" for syllable in syllables]


def _change_yi_and_bu(text: str, spans: list[tuple[int, int]], syllables: list[str]) -> None:
    word_ends = {end - 1 for start, end in spans if end - start > 1}
    for match in re.finditer("[一不]", text):
        index = match.start()
        following = "".join(syllables[index + 1 : index + 2])[-1:]
        if (
            index
            and following
            and text[index - 1] == text[index + 1]
            and text[index - 1] not in NUMERALS + "点步个天"
        ):
            tone = "5"  # 看一看, 好不好
        elif match[0] == "不":
            tone = "5" if syllables[index] == "bu5" else "2" if following == "4" else "4"
        elif not following or index in word_ends or KEEPS_FIRST_TONE.match(text, index):
            tone = "1"
        else:
            tone = "2" if following in "45" else "4"
        syllables[index] = syllables[index][:-1] + tone
