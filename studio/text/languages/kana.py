"""Katakana pronunciations as the symbols that the backbone learned Japanese with."""

import re

from studio.text.languages.locale import table

ROWS = {
    "": "アイウエオ",
    "k": "カキクケコ",
    "ɡ": "ガギグゲゴ",
    "s": "サシスセソ",
    "ʣ": "ザジズゼゾ",
    "t": "タチツテト",
    "d": "ダヂヅデド",
    "n": "ナニヌネノ",
    "h": "ハヒフヘホ",
    "b": "バビブベボ",
    "p": "パピプペポ",
    "m": "マミムメモ",
    "ɾ": "ラリルレロ",
}
SMALL_VOWELS = dict(zip("ァィゥェォ", "aiɯeo", strict=True))
SMALL_GLIDES = {"ャ": "a", "ュ": "ɨ", "ョ": "o", "ェ": "e"}
IRREGULAR = table(
    "キ:kʲi ギ:ɡʲi シ:ɕi ジ:ʥi チ:ʨi ヂ:ʥi ニ:ɲi ヒ:çi ビ:bʲi ピ:pʲi ミ:mʲi リ:ɾʲi "
    "ス:sɨ ズ:zɨ ツ:ʦɨ ヅ:zɨ フ:ɸɯ "
    "ヤ:ja ユ:jɯ ヨ:jo ャ:ja ュ:jɯ ョ:jo ワ:βa ヮ:βa ヰ:i ヱ:e ヲ:o ヴ:vɯ ヵ:ka ヶ:ke ン:ɴ ッ:ʔ ー:ː"
)
MORAS = (
    {kana: onset + vowel for onset, row in ROWS.items() for kana, vowel in zip(row, "aiɯeo", strict=True)}
    | SMALL_VOWELS
    | IRREGULAR
)
GLIDING_ONSETS = {"イ": "j", "ウ": "β", "ク": "kᵝ", "グ": "ɡᵝ"}
NASAL_BEFORE = {"m": "mpb", "ŋ": "kɡ", "ɲ": "ɲʨʥ", "n": "ntdɾz"}
NASALS = {sound: nasal for nasal, sounds in NASAL_BEFORE.items() for sound in sounds}
MORA = re.compile(f"([{''.join(sorted(set(MORAS) - set('ンッー')))}])([ァィゥェォャュョ]?)|[ンッー]")


def symbols(katakana: str) -> str:
    sounds = MORA.sub(
        lambda mora: _blend(mora[1], mora[2]) if mora[2] else MORAS[mora[0]], _only_kana(katakana)
    )
    return re.sub("ɴ(?=(.))", lambda nasal: NASALS.get(nasal[1], "ɴ"), sounds)


def _only_kana(text: str) -> str:
    return "".join(letter for letter in text if letter in MORAS)


def _blend(kana: str, small: str) -> str:
    """A kana with a small one after it, as in キャ, ファ and ティ."""
    onset, vowel = MORAS[kana][:-1], MORAS[kana][-1]
    if SMALL_VOWELS.get(small) == vowel:
        return MORAS[kana] + "ː"
    onset = GLIDING_ONSETS.get(kana, onset)
    if not onset:
        return MORAS[kana] + MORAS[small]
    if small in "ャュョィ" and onset[-1] not in "ʲɕʥʨɲçjβᵝ":
        onset += "ʲ"
    return onset + (SMALL_GLIDES | SMALL_VOWELS)[small]
