"""Pinyin syllables as the symbols that the backbone learned Mandarin with."""

from functools import cache

from pypinyin.contrib.tone_convert import to_finals, to_initials

from studio.text.languages.locale import table

# Spellings that are not listed are their own symbols. A dot stands where the tone arrow goes.
INITIALS = table("b:p p:pʰ d:t t:tʰ g:k k:kʰ h:x j:ʨ q:ʨʰ x:ɕ zh:ꭧ ch:ꭧʰ sh:ʂ r:ɻ z:ʦ c:ʦʰ")
FINALS = table(
    "a:a. ai:ai. an:a.n ang:a.ŋ ao:au. e:ɤ. ei:ei. en:ə.n eng:ə.ŋ er:ɚ. ê:ɛ. o:wo. ong:ʊ.ŋ ou:ou. "
    "i:i. ia:ja. ian:jɛ.n iang:ja.ŋ iao:jau. ie:je. in:i.n ing:i.ŋ iong:jʊ.ŋ iou:jou. "
    "u:u. ua:wa. uai:wai. uan:wa.n uang:wa.ŋ uei:wei. uen:wə.n ueng:wə.ŋ uo:wo. "
    "v:y. van:ɥɛ.n ve:ɥe. vn:y.n"
)
INTERJECTIONS = table("o:ɔ. yo:jɔ. m:m. n:ə.n ng:ə.ŋ hm:hm. hng:hŋ.")
SIBILANTS = {"z", "c", "s", "zh", "ch", "sh", "r"}
TONES = {"1": "→", "2": "↗", "3": "↓", "4": "↘", "5": ""}


@cache
def symbols(syllable: str) -> str:
    """The symbols of one syllable that ends in its tone number, such as "zhong1"."""
    letters, tone = syllable[:-1], TONES[syllable[-1]]
    if letters in INTERJECTIONS:
        return INTERJECTIONS[letters].replace(".", tone)
    initial, final = to_initials(letters), to_finals(letters)
    rhyme = "ɨ." if final == "i" and initial in SIBILANTS else FINALS[final]
    return INITIALS.get(initial, initial) + rhyme.replace(".", tone)
