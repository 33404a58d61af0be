"""Korean spelling to standard pronunciation, by the sound-change rules that need no dictionary."""

from dataclasses import dataclass
from itertools import pairwise

ONSETS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
CODAS = [
    "",
    *"ㄱ ㄲ ㄱㅅ ㄴ ㄴㅈ ㄴㅎ ㄷ ㄹ ㄹㄱ ㄹㅁ ㄹㅂ ㄹㅅ ㄹㅌ ㄹㅍ ㄹㅎ ㅁ ㅂ ㅂㅅ ㅅ ㅆ ㅇ ㅈ ㅊ ㅋ ㅌ ㅍ ㅎ".split(),
]
FIRST_SYLLABLE = ord("가")

TENSE = dict(zip("ㄱㄷㅂㅅㅈ", "ㄲㄸㅃㅆㅉ", strict=True))
ASPIRATED = dict(zip("ㄱㄷㅂㅈ", "ㅋㅌㅍㅊ", strict=True))
NASAL = dict(zip("ㄱㄷㅂ", "ㅇㄴㅁ", strict=True))
UNRELEASED = {
    **dict(zip("ㄲㅋㅅㅆㅈㅊㅌㅎㅍ", "ㄱㄱㄷㄷㄷㄷㄷㄷㅂ", strict=True)),
    **{"ㄹㄱ": "ㄱ", "ㄹㅁ": "ㅁ", "ㄹㅍ": "ㅂ"},
}


@dataclass
class Syllable:
    onset: str
    vowel: str
    coda: str

    @classmethod
    def of(cls, letter: str) -> "Syllable":
        rest, coda = divmod(ord(letter) - FIRST_SYLLABLE, len(CODAS))
        onset, vowel = divmod(rest, len(VOWELS))
        return cls(ONSETS[onset], VOWELS[vowel], CODAS[coda])

    def __str__(self) -> str:
        opening = ONSETS.index(self.onset) * len(VOWELS) + VOWELS.index(self.vowel)
        return chr(FIRST_SYLLABLE + opening * len(CODAS) + CODAS.index(self.coda))


def pronounce(words: list[str]) -> list[list[Syllable]]:
    """The syllables of words in Hangul, as they sound when said in one breath."""
    phrase = [[Syllable.of(letter) for letter in word] for word in words]
    for word in phrase:
        for left, right in pairwise(word):
            _join(left, right)
        word[-1].coda = _unreleased(word[-1].coda)
    return phrase


def _unreleased(coda: str) -> str:
    return UNRELEASED.get(coda, coda[:1])


def _join(left: Syllable, right: Syllable) -> None:
    if left.coda.endswith("ㅎ"):
        left.coda = left.coda[:-1]
        right.onset = ASPIRATED.get(right.onset, right.onset)
    if right.onset == "ㅇ" and left.coda not in ("", "ㅇ"):
        left.coda, right.onset = left.coda[:-1], left.coda[-1]
    left.coda = _unreleased(left.coda)
    if right.onset == "ㅎ" and left.coda in ASPIRATED:
        left.coda, right.onset = "", ASPIRATED[left.coda]
    if {left.coda, right.onset} == {"ㄴ", "ㄹ"}:
        left.coda = right.onset = "ㄹ"
    if right.onset == "ㄹ" and left.coda not in ("", "ㄹ"):
        right.onset = "ㄴ"
    if left.coda in NASAL:
        right.onset = TENSE.get(right.onset, right.onset)
        if right.onset in "ㄴㅁ":
            left.coda = NASAL[left.coda]
