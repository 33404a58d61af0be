"""Korean sounds as backbone symbols. The backbone never heard Korean, so it borrows from its other languages."""

import re

from studio.text.languages.hangul import ONSETS, VOWELS, Syllable, pronounce
from studio.text.languages.pieces import Piece, phrases, share_out, spoken_words
from studio.text.script import Token

ONSET = dict(zip(ONSETS, "k,k,n,t,t,ɾ,m,p,p,s,s,,ʨ,ʨ,ʨʰ,kʰ,tʰ,pʰ,h".split(","), strict=True))
VOICED = {"ㄱ": "ɡ", "ㄷ": "d", "ㅂ": "b", "ㅈ": "ʥ"}
VOWEL = dict(zip(VOWELS, "a e ja je ʌ e jʌ je o wa we we jo u wʌ we wi ju ɯ ɯi i".split(), strict=True))
CODA = {"": "", "ㄱ": "k", "ㄴ": "n", "ㄷ": "t", "ㄹ": "l", "ㅁ": "m", "ㅂ": "p", "ㅇ": "ŋ"}


def read(run: str, pieces: list[Piece]) -> list[Token]:
    tokens = []
    for phrase in phrases(run, pieces):
        words = [re.sub("[^가-힣]", "", word) or "음" for word in spoken_words(phrase)]
        tokens += share_out(phrase, map(_symbols, pronounce(words)))
    return tokens


def _symbols(word: list[Syllable]) -> str:
    sounds = ""
    for syllable in word:
        onset = VOICED.get(syllable.onset, ONSET[syllable.onset]) if sounds else ONSET[syllable.onset]
        sounds += onset + VOWEL[syllable.vowel] + CODA[syllable.coda]
    return re.sub("s(?=[ij])", "ɕ", sounds).replace("lɾ", "ll")
