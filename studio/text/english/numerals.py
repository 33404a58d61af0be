"""Numbers that are neither dates nor quantities: telephones, versions, ranges, ordinals and plain counts."""

import unicodedata

import regex

from studio.text.english.dates import MONTH_NAMES
from studio.text.english.grammar import (
    LABELS,
    Match,
    is_plural,
    text_after,
    text_before,
    word_after,
    word_before,
    word_set,
)
from studio.text.english.numbers import NUMBER, digits, in_pairs, number, ordinal
from studio.text.english.rules import Rules

_CODES = word_set("call dial called dialed dialled code pin zip extension ext phone tel fax isbn")
_VERSIONS = word_set("version section chapter figure fig table python ios macos android ubuntu release")
_BEFORE_YEAR = word_set("in since until by from of the year circa early late mid during ad")
_BEFORE_COUNT = word_set("have has are were than nearly almost only total equals plus minus times")
_ONE = regex.compile(r"(?<!\d)1$")
_VERSE = regex.compile(
    r"\b(?:Genesis|Exodus|Leviticus|Numbers|Deuteronomy|Joshua|Samuel|Kings|Job|Psalms?|Proverbs|Ecclesiastes"
    r"|Isaiah|Jeremiah|Ezekiel|Daniel|Matthew|Mark|Luke|John|Acts|Romans|Corinthians|Galatians|Ephesians"
    r"|Philippians|Colossians|Timothy|Hebrews|James|Peter|Revelation|Quran|Surah) \d+$"
)
_STREET = regex.compile(r"(?: \p{Lu}\w*\.?){1,3} (?:St|Street|Ave|Avenue|Rd|Road|Blvd|Lane|Drive|Dr|Way)\b")

RULES = Rules()


@RULES.add(
    r"(?:\+\d{1,3}(?:[ .-]?\(?\d{1,5}\)?){2,5}(?<=(?:\d\D{0,2}){8})"
    r"|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[ .-]\d{4}"
    r"|0\d{2,4} \d{3,4} ?\d{3,4}"
    r"|\d{3}-(?!\d\d[05]0)\d{4}|\d{3}-0\d{3}"
    r"|(?!1[89]|20)\d{4}(?: \d{4}){3}"
    r"|(?=[\d-]{9})\d++(?:-\d++){2,})(?!\d)"
)
def _telephone(match: Match, british: bool) -> str:
    groups = regex.findall(r"\d+", match[0])
    words = (
        number(group) if group == "800" else digits(group, "oh" if british else "zero") for group in groups
    )
    return "plus " * match[0].startswith("+") + ", ".join(words)


@RULES.add(r"\d++(?:\.\d++){2,}|\d++\.(?:[1-9]\d|x)\b")
def _version(match: Match, british: bool) -> str | None:
    parts = match[0].upper().split(".")
    if len(parts) == 2 and parts[1] != "X" and word_before(match).lower() not in _VERSIONS | {"v"}:
        return None
    joint = " dot " if len(parts) == 4 else " point "
    return joint.join(part if part == "X" else number(part) for part in parts)


@RULES.add(r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?i:st|nd|rd|th)(s)?\b")
def _ordinal(match: Match, british: bool) -> str:
    return ordinal(int(match[1].replace(",", "")), british) + (match[2] or "")


@RULES.add(rf"({NUMBER})[eE]([-+−]?)(\d{{1,3}})\b")
def _scientific(match: Match, british: bool) -> str:
    return f"{number(match[1])} times ten {_power(match[2], match[3])}"


@RULES.add(r"(?<=[\w)]) ?\^([-−]?)(\d{1,3})\b|(?<=[\w)])(⁻?)([⁰¹²³⁴-⁹]{1,3})")
def _exponent(match: Match, british: bool) -> str | None:
    if match[4] and regex.search(r"\p{L}{3}$", text_before(match)):
        return None  # a footnote
    return _power(match[1] or match[3] or "", unicodedata.normalize("NFKC", match[2] or match[4]))


def _power(sign: str, exponent: str) -> str:
    minus = "minus " * (sign not in ("", "+"))
    named = {"2": "squared", "3": "cubed"}.get(minus + exponent)
    return named or f"to the power of {minus}{number(exponent.lstrip('0') or '0')}"


@RULES.add(r"(?:24/7|9/11|50[/-]50|20/20)(?![/-]?\d)|401(?= ?\(k\)|[kK]\b)")
def _set_phrase(match: Match, british: bool) -> str:
    return " ".join(map(in_pairs, regex.findall(r"\d+", match[0])))


@RULES.add(r"(?<=\d(?:%|°[CF]?|st|nd|rd|th| ?[ap]\.?m\.?| ?[AP]M|[a-zA-Z]{1,2})?)[-–~](?=[$£€]?\d)")
def _range(match: Match, british: bool) -> str | None:
    if "=" in text_after(match, 10):
        return "minus"
    is_chain = regex.search(r"\d-\d+$", text_before(match)) or regex.match(r"\d+-\d", text_after(match))
    return None if is_chain and match[0] == "-" else "to"


@RULES.add(r"(?<=(\d[\d,.:]{0,12})( ?[apAP]\.?[mM]\.?|%)? )[-–~](?= [$£€]?(\d[\d,.:]{0,12}))")
def _spaced_range(match: Match, british: bool) -> str | None:
    if "=" in text_after(match, 12):
        return "minus"
    low, high = (int(regex.sub(r"[.:].*|,", "", match[side])) for side in (1, 3))
    return "to" if low < high or match[2] or ":" in match[1] else None


@RULES.add(r"(?<![\w)%.,!?-])[-–](?=[$£€]?\.?\d)")
def _negative(match: Match, british: bool) -> str:
    return "minus"


@RULES.add(r"(?<=\d):(?=\d)")
def _ratio(match: Match, british: bool) -> str | None:
    if _VERSE.search(text_before(match)):
        return None
    return None if regex.match(r"\d\d", text_after(match)) and not _ONE.search(text_before(match)) else "to"


@RULES.add(r"(?<=\d(?:\w\w|[m\"])? ?)[x×](?= ?\d)|(?<=\d)[x×](?!\w)")
def _times(match: Match, british: bool) -> str:
    is_size = word_after(match)[:1].isdecimal() and not regex.search(
        r"=|10[\^⁰¹²³⁴-⁹⁻]|^ ?[\d.]+ ?(?:[mk]?g|m[lL])\b", text_after(match, 12)
    )
    return "by" if is_size else "times"


@RULES.add(NUMBER)
def _number(match: Match, british: bool) -> str:
    text = match[0]
    if not text.isdecimal():
        return number(text, british)
    before = word_before(match)
    counts = is_plural(word_after(match))
    is_postcode = len(text) == 5 and len(before) == 2 and before.isupper()
    is_code = before.lower() in _CODES or is_postcode or text_before(match).endswith("card ending in ")
    if (is_code and len(text) > 2 and not counts) or (len(text) > 7 and not text.endswith("000")):
        return digits(text)
    if len(text) in (3, 4) and (before.lower() in LABELS or _STREET.match(text_after(match, 50))):
        return in_pairs(text, british)
    if len(text) == 4 and "1001" <= text < "2100":
        is_dated = before.lower() in _BEFORE_YEAR or before in MONTH_NAMES
        could_be_year = text >= "1100" and not counts and before.lower() not in _BEFORE_COUNT
        if is_dated or could_be_year or word_after(match) in ("p", "AD", "BC", "BCE", "CE"):
            return in_pairs(text, british)
    return in_pairs(text) if len(text) == 2 else number(text, british)
