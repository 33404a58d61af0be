"""Korean sounds as backbone symbols. The backbone never heard Korean, so it borrows from its other languages."""

import re
import unicodedata

from studio.text.languages.hangul import ONSETS, TENSE, VOWELS, Syllable, pronounce
from studio.text.languages.pieces import Piece, by_phrase
from studio.text.script import Token

ONSET = dict(zip(ONSETS, "k,k,n,t,t,ɾ,m,p,p,s,s,,ʨ,ʨ,ʨʰ,kʰ,tʰ,pʰ,h".split(","), strict=True))
VOICED = {"ㄱ": "ɡ", "ㄷ": "d", "ㅂ": "b", "ㅈ": "ʥ"}
VOWEL = dict(zip(VOWELS, "a e ja je ɔ e jɔ je o wa we we jo u wɔ we wi ju ɯ ɯi i".split(), strict=True))
CODA = {"": "", "ㄱ": "k", "ㄴ": "n", "ㄷ": "t", "ㄹ": "l", "ㅁ": "m", "ㅂ": "p", "ㅇ": "ŋ"}

LATIN_NAMES = "에이 비 씨 디 이 에프 지 에이치 아이 제이 케이 엘 엠 엔 오 피 큐 알 에스 티 유 브이 더블유 엑스 와이 제트"
CONSONANT_NAMES = (
    "기역 쌍기역 니은 디귿 쌍디귿 리을 미음 비읍 쌍비읍 시옷 쌍시옷 이응 지읒 쌍지읒 치읓 크 티읕 피읖 흐"
)
# Lone ㅋ and ㅎ are nearly always laughter, so they get their sound and not their name.
LETTER_NAMES = str.maketrans(
    dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ" + ONSETS, f"{LATIN_NAMES} {CONSONANT_NAMES}".split(), strict=True))
    | {vowel: str(Syllable("ㅇ", vowel, "")) for vowel in VOWELS}
)


def read(run: str, pieces: list[Piece]) -> list[Token]:
    return by_phrase(run, pieces, _sounds)


def _sounds(words: list[str]) -> list[str]:
    spelled = [re.sub("[^가-힣]", "", _in_syllables(word)) for word in words]
    sounds = map(_symbols, pronounce([word for word in spelled if word]))
    return [next(sounds) if word else "" for word in spelled]


def _in_syllables(word: str) -> str:
    return unicodedata.normalize("NFKC", word.upper().translate(LETTER_NAMES))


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
