"""Mandarin words and their readings: characters with several readings, and the tones that change."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

import rjieba
from pypinyin import Style, lazy_pinyin
from pypinyin.constants import PHRASES_DICT, PINYIN_DICT, RE_HANS

from studio.text.languages import pinyin
from studio.text.languages.locale import TABLES
from studio.text.languages.pieces import Piece, by_segment
from studio.text.script import Token

Span = tuple[int, int]

READINGS = tomllib.loads((TABLES / "zh_readings.toml").read_text(encoding="utf-8"))
EVERYWHERE, UNLISTED = (
    [(re.compile(pattern), syllable) for pattern, syllable in READINGS[name].items()]
    for name in ("everywhere", "unlisted")
)
LIGHT = frozenset(READINGS["light"].split())
RHOTIC = re.compile(READINGS["rhotic"])

NUMERALS = "零〇幺一二三四五六七八九十"
KEEPS_FIRST_TONE = re.compile(
    f"(?<=[{NUMERALS}第初周期拜点])一(?![百千万亿])|(?<=第)一|(?<=月)一(?=日)|(?<=分之)一"
    f"|一(?=[{NUMERALS}月号號楼比]|年级|点[{NUMERALS}]++(?![分刻点]))"
)


def read(run: str, pieces: list[Piece]) -> list[Token]:
    return by_segment(run, pieces, _words)


def _words(text: str) -> Iterator[Token]:
    spans, readings = syllables(re.sub("(.)々", r"\1\1", text))
    for start, end in spans:
        yield Token(
            start, end, text[start:end], "".join(map(pinyin.symbols, filter(None, readings[start:end])))
        )


def syllables(text: str) -> tuple[list[Span], list[str]]:
    """The words' spans, and numbered pinyin for each character: empty where it has none."""
    words = rjieba.cut(text)
    spans = list(pairwise(accumulate(map(len, words), initial=0)))
    readings = [syllable for word in words for syllable in _dictionary_reading(word)]
    listed = [word in PHRASES_DICT for word in words for _ in word]
    for rules in (UNLISTED, EVERYWHERE):
        for pattern, syllable in rules:
            for match in pattern.finditer(text):
                if rules is EVERYWHERE or not listed[match.start()]:
                    readings[match.start()] = syllable
    _change_yi_and_bu(text, spans, readings)
    _change_third_tones(spans, readings)
    for start, end in spans:
        if text[start:end] in LIGHT:
            readings[end - 1] = readings[end - 1][:-1] + "5"
    for match in RHOTIC.finditer(text):
        readings[match.start()] = "er5"
    return spans, readings


@lru_cache(maxsize=8192)
def _dictionary_reading(word: str) -> list[str]:
    plain = "".join(unicodedata.normalize("NFKC", character)[0] for character in word)
    found = iter(lazy_pinyin(plain, Style.TONE3, errors="ignore", neutral_tone_with_five=True))
    return [
        next(found) if ord(character) in PINYIN_DICT and RE_HANS.match(character) else ""
        for character in plain
    ]


def _change_yi_and_bu(text: str, spans: list[Span], readings: list[str]) -> None:
    word_ends = {end - 1 for start, end in spans if end - start > 1}
    for match in re.finditer("[一不]", text):
        index = match.start()
        before, after = text[index - 1 : index], text[index + 1 : index + 2]
        next_tone = readings[index + 1][-1:] if after else ""
        if (
            next_tone
            and before == after
            and before not in NUMERALS
            and text[index - 2 : index - 1] != match[0]
        ):
            tone = "5"  # 看一看, 好不好
        elif match[0] == "不":
            tone = "5" if readings[index] == "bu5" else "2" if next_tone == "4" else "4"
        elif not next_tone or KEEPS_FIRST_TONE.match(text, index):
            tone = "1"
        elif index in word_ends and before not in "这那每哪同另某上下":
            tone = "1"  # 统一, 唯一
        else:
            tone = "2" if next_tone in "45" else "4"
        readings[index] = readings[index][:-1] + tone


def _change_third_tones(spans: list[Span], readings: list[str]) -> None:
    """A third tone rises before another in its word, and across words if either has one syllable."""
    inside = [index for start, end in spans for index in range(start, end - 1)]
    joints = [joint - 1 for (start, joint), (_, end) in pairwise(spans) if 1 in (joint - start, end - joint)]
    for index in inside + joints[::-1]:
        if readings[index].endswith("3") and readings[index + 1].endswith("3"):
            readings[index] = readings[index][:-1] + "2"
