"""Written words that are not said as they stand: abbreviations, initialisms and Roman numerals."""

import re
import unicodedata
from collections.abc import Iterable

from studio.text.figures import roman_value
from studio.text.languages import numerals
from studio.text.languages.locale import Locale
from studio.text.languages.quantities import around

MAX_LETTERS = 200
LETTER = r"(?:[^\W\d_²³¹¼-¾⅐-⅞]|[\u0300-\u036f\u0900-\u0963\u200c\u200d\u3099\u309a])"
_LETTERS = rf"{LETTER}(?:(?!N[Oo]\.\d){LETTER}){{0,{MAX_LETTERS - 1}}}"  # 人気No.1 is two words
WORD = rf"{_LETTERS}(?:['’]{LETTER}{{1,{MAX_LETTERS}}}){{0,3}}"
ROMAN = r"(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})"
SYLLABLES = re.compile(
    r"(?:(?:S?(?:[BCFGKPT][LR]|[DV]R|[CPST]H|CH[LMNRW]|[GKP][NF]|ZW|[^AEIOUY]))?[AEIOUY]+"
    r"(?:[LMNR]?(?:C[HK]|[^AEIOUYJQV])?[ST]{0,2}))+"
)
MAX_INITIALS = 5


def abbreviation_pattern(keys: Iterable[str]) -> str:
    """Each key has a group of its own. The dot at the very end of a run is left out: it ends the sentence."""

    def spelling(key: str) -> str:
        letters = re.escape(key.removesuffix(".")).replace(r"\.\ ", r"\.").replace(r"\.", r"\. ?")
        dot = (
            r"(?:\.(?=\W{0,4}\w)|(?=\.))"
            if key.endswith(".")
            else rf"(?:\.(?=\W{{0,4}}\w)|(?!{LETTER}|['’]))"
        )
        return f"((?i:{letters}){dot})" if key.islower() else f"({letters}{dot})"

    return "|".join(map(spelling, keys)) or "(?!)"


def roman_pattern(locale: Locale) -> str:
    return rf"(?P<numeral>{ROMAN})(?P<suffix>{locale.ordinal_suffix})?(?!\w|['’-]\w)"


def roman(match: re.Match[str], locale: Locale) -> str | None:
    before, after = around(match)
    numeral, suffix = match["numeral"], match["suffix"] or ""
    if len(numeral) == 1 and not re.search(rf"\b(?i:{locale.numbered}) $", before):
        named = numeral != "X" and re.search(r"\b[A-ZÉ][a-zà-ÿ]{2,} $", before)
        if not (
            re.match(f" (?:{locale.numbered_ahead})", after) or (named and not re.match(" ?[A-Z]", after))
        ):
            return None
    return numerals.whole(f"#{roman_value(numeral)}{suffix}", locale, before, after)


def word(match: re.Match[str], locale: Locale) -> str:
    written = unicodedata.normalize("NFC", match[0]).replace("’", "'")
    article, apostrophe, letters = written.rpartition("'")
    if letters in locale.initialisms or _is_unpronounceable(letters, around(match)):
        return article + apostrophe + ".".join(letters) + "."
    return written.lower() if letters.isupper() and len(letters) > 1 and locale.space else written


def _is_unpronounceable(letters: str, neighbours: tuple[str, str]) -> bool:
    letters = "".join(unicodedata.normalize("NFD", letter)[0] for letter in letters)
    if not re.fullmatch(rf"[A-Z]{{2,{MAX_INITIALS}}}", letters):
        return False
    shouted = "".join(neighbours).isupper()
    return not shouted and not SYLLABLES.fullmatch(letters)
