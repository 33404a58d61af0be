"""Ordinary IPA to the backbone's symbols, which have one letter for a diphthong and stress at the vowel."""

import re
import unicodedata

from studio.errors import InputError
from studio.text.script import PUNCTUATION, SYMBOLS

VOWELS = "AIOQWYaeiouyæɐɑɒɔəɚɛɜɨɪɯøœɤʊʌᵻ"

_SPOKEN = frozenset(SYMBOLS) - frozenset(PUNCTUATION)
_NEAREST = str.maketrans(
    dict(zip("g':ɫɬɭʍɦħʀɱʏʉɵɘɞɶʑʐɓɗ’ᵿ", "ɡˈːlllwhhʁmyuəəɜœʒʒbdˈʊ", strict=True))
    | {"ɝ": "ɜɹ", "˞": "ɹ", "ʳ": "ɹ", "ʷ": "w"}
    | dict.fromkeys("-‿()ˑˠˤ", "")
)
_ONE_LETTER = {"eɪ": "A", "aɪ": "I", "aʊ": "W", "ɔɪ": "Y", "oʊ": "O", "əʊ": "Q", "tʃ": "ʧ", "dʒ": "ʤ"}
_AFFRICATES = {"ts": "ʦ", "dz": "ʣ", "tɕ": "ʨ", "dʑ": "ʥ"}
_ENGLISH = {"r": "ɹ", "ɚɹ": "əɹ", "ɚ": "əɹ", "ɹɹ": "ɹ", "eə": "ɛː", "ɛə": "ɛː", "eː": "A", "e": "ɛ", "ɾ": "T"}
_AMERICAN = {"ɜːɹ": "ɜɹ", "ɜː": "ɜɹ", "ː": "", "ɒ": "ɑ", "Q": "O", "oɹ": "ɔɹ", "o": "O"}
_BRITISH = {"æ": "a", "O": "Q", "oː": "ɔː", "o": "Q"}
_EARLY_STRESS = re.compile(f"([ˈˌ])([^{VOWELS} ˈˌ]{{1,6}})(?=[{VOWELS}])")


def check_ipa(ipa: str) -> None:
    plain = _plain(ipa).replace(".", "")
    for symbol in plain:
        if symbol not in _SPOKEN:
            raise InputError(f"The symbol “{symbol}” in /{ipa[:60]}/ cannot be spoken: use IPA letters.")
    if not plain.strip(" ˈˌː\u0303"):
        raise InputError(f"There is no sound between the slashes of /{ipa[:60]}/.")


def user_symbols(ipa: str, language: str) -> str:
    """What a user wrote between slashes, in IPA or in the backbone's own symbols."""
    if language.startswith("en"):
        symbols = english_symbols(ipa, language == "en-gb")
    else:
        symbols = _replace(_plain(ipa.replace("dʑ", "ʥ")), _ONE_LETTER | _AFFRICATES)
    return _EARLY_STRESS.sub(r"\2\1", symbols)


def english_symbols(ipa: str, british: bool) -> str:
    return _replace(_plain(ipa), _ONE_LETTER | _ENGLISH | (_BRITISH if british else _AMERICAN))


def with_stress(symbols: str, mark: str) -> str:
    """Give a word at least this much stress, on its first full vowel."""
    if "ˈ" in symbols:
        return symbols
    if "ˌ" in symbols:
        return symbols.replace("ˌ", mark, 1)
    return re.sub(f"(?![əɐᵻ])(?=[{VOWELS}])", mark, symbols, count=1)


def _plain(ipa: str) -> str:
    """Without ties and the fine detail that the backbone has no symbols for."""
    parts = unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç")
    parts = re.sub("(.)\u0329", r"ᵊ\1", parts)  # a syllabic consonant
    kept = "".join(part for part in parts if part == "\u0303" or not unicodedata.combining(part))
    return " ".join(kept.translate(_NEAREST).split())


def _replace(symbols: str, pairs: dict[str, str]) -> str:
    """Syllable breaks keep a pair apart, and then go."""
    for old, new in pairs.items():
        symbols = symbols.replace(old, new)
    return symbols.replace(".", "")
