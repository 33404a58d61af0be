"""Korean sounds as symbols borrowed from the backbone's other languages, since it never heard Korean."""

import re
import unicodedata

from studio.text.languages.hangul import CLUSTERS, TENSE, VOWELS, Syllable, pronounce
from studio.text.languages.locale import table
from studio.text.languages.pieces import Piece, by_phrase
from studio.text.script import Token

ONSET = table(
    "ㄱ:k ㄲ:k ㅋ:kʰ ㄷ:t ㄸ:t ㅌ:tʰ ㅂ:p ㅃ:p ㅍ:pʰ ㅈ:ʨ ㅉ:ʨ ㅊ:ʨʰ ㅅ:s ㅆ:s ㄴ:n ㄹ:ɾ ㅁ:m ㅎ:h ㅇ:"
)
VOICED = table("ㄱ:ɡ ㄷ:d ㅂ:b ㅈ:ʥ")
VOWEL = table(
    "ㅏ:a ㅐ:e ㅓ:ɔ ㅔ:e ㅗ:o ㅜ:u ㅡ:ɯ ㅣ:i ㅑ:ja ㅒ:je ㅕ:jɔ ㅖ:je ㅛ:jo ㅠ:ju "
    "ㅘ:wa ㅙ:we ㅚ:we ㅝ:wɔ ㅞ:we ㅟ:wi ㅢ:ɯi"
)
CODA = table(": ㄱ:k ㄴ:n ㄷ:t ㄹ:l ㅁ:m ㅂ:p ㅇ:ŋ")

# Lone ㅋ and ㅎ are nearly always laughter, so they get their sound and not their name.
LETTER_NAMES = str.maketrans(
    table(
        "A:에이 B:비 C:씨 D:디 E:이 F:에프 G:지 H:에이치 I:아이 J:제이 K:케이 L:엘 M:엠 N:엔 O:오 P:피 "
        "Q:큐 R:알 S:에스 T:티 U:유 V:브이 W:더블유 X:엑스 Y:와이 Z:제트 "
        "ㄱ:기역 ㄴ:니은 ㄷ:디귿 ㄹ:리을 ㅁ:미음 ㅂ:비읍 ㅅ:시옷 ㅇ:이응 ㅈ:지읒 ㅊ:치읓 ㅌ:티읕 ㅍ:피읖 "
        "ㄲ:쌍기역 ㄸ:쌍디귿 ㅃ:쌍비읍 ㅆ:쌍시옷 ㅉ:쌍지읒 ㅋ:크 ㅎ:흐"
    )
    | {vowel: str(Syllable("ㅇ", vowel, "")) for vowel in VOWELS}
)


def read(run: str, pieces: list[Piece]) -> list[Token]:
    return by_phrase(run, pieces, _sounds)


def _sounds(words: list[str]) -> list[str]:
    spelled = [re.sub("[^가-힣]", "", _in_syllables(word)) for word in words]
    sounds = map(_symbols, pronounce([word for word in spelled if word]))
    return [next(sounds) if word else "" for word in spelled]


def _in_syllables(word: str) -> str:
    return unicodedata.normalize(
        "NFKC", word.upper().translate(str.maketrans(CLUSTERS)).translate(LETTER_NAMES)
    )


def _symbols(word: list[Syllable]) -> str:
    sounds = ""
    for syllable in word:
        onset = ONSET[syllable.onset]
        if sounds and syllable.onset in VOICED:
            onset = VOICED[syllable.onset]
        elif sounds[-1:] in VOWEL.values() and syllable.onset in TENSE.values():
            onset *= 2  # a long closure is what marks a tense consonant between vowels
        sounds += onset + VOWEL[syllable.vowel] + CODA[syllable.coda]
    return re.sub("s+(?=[ij])", lambda hiss: "ɕ" * len(hiss[0]), sounds).replace("lɾ", "ll")
