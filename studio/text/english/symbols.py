"""Signs and lone Greek letters, by the names they have in prose."""

import unicodedata

import regex

from studio.text.english.grammar import Match, text_before, word_after, word_before, word_set
from studio.text.english.numbers import number
from studio.text.english.quantities import CURRENCIES, UNITS, counted
from studio.text.english.rules import Rules, table
from studio.text.figures import any_of

_NAMES = table(
    "&|&&=and, +=plus, @=at, %=percent, =|==|====equals, !=|≠=is not equal to, "
    "<=|≤=is less than or equal to, "
    ">=|≥=is greater than or equal to, ≈=approximately, ±|+/-=plus or minus, −=minus, ×=times, "
    "÷=divided by, √=the square root of, ∞=infinity, ∑=the sum of, ∫=the integral of, ∂=partial, ∆=delta, "
    "∈=in, °=degrees, §=section, §§=sections, ¶=paragraph, ©=copyright, №=number, →|->|=>|⇒=to, ♯=sharp, "
    "♭=flat, \\=backslash"
) | {sign: counted(name, sign == "$") for sign, name in CURRENCIES.items() if len(sign) == 1}
_PER = word_set("second minute hour day night week month year person head user unit item share gallon mile")
_PAIRS = word_set("and/or he/she his/her him/her")

RULES = Rules()


@RULES.add(r"(?<=\d\w{0,3})/(\p{L}+)\b")
def _per(match: Match, british: bool) -> str | None:
    return f"per {UNITS.get(match[1], match[1])}" if match[1] in _PER or match[1] in UNITS else None


@RULES.add(r"/(?=\w)|(?<=\w )/(?= \w)")
def _slash(match: Match, british: bool) -> str | None:
    before, after = word_before(match), word_after(match)
    if before.isdecimal() and after.isdecimal() and len(before) < 4:
        return "out of" if after in ("5", "10", "20", "100") and float(before) <= float(after) else "over"
    if after in _PER and regex.search(r"\d \w+$", text_before(match)):
        return "per"
    return None if f"{before}/{after}".lower() in _PAIRS else "slash"


@RULES.add(r"(?<=\b[A-G])#|#(?=\w)")
def _hash(match: Match, british: bool) -> str:
    if text_before(match, 1).isalpha():
        return "sharp"
    return "number" if word_after(match).isdecimal() else "hashtag"


@RULES.add(r"(?<!\w)~(?= ?[$£€]?\d)")
def _about(match: Match, british: bool) -> str:
    return "about"


@RULES.add(r"(?<=[\w)] )[<>*](?= [\w(-])|(?<![-=<>])[<>](?=[$£€.]?\d)|(?<=\d)\*(?=\d)")
def _operator(match: Match, british: bool) -> str:
    return {"<": "less than", ">": "greater than", "*": "times"}[match[0]]


@RULES.add(r"(?<=\w)\.(?=\p{L})(?!\p{Lu}[\p{Ll}' ])|(?<![\w.])\.(?=\p{Ll}{2}|NET)")
def _dot(match: Match, british: bool) -> str:
    return "dot"


@RULES.add(r"(?<=\d)\.(?=\d)")
def _point(match: Match, british: bool) -> str:
    return "point"


@RULES.add(r"(?<=\b(?:UTC|GMT))[-–](?=\d)")
def _offset(match: Match, british: bool) -> str:
    return "minus"


@RULES.add(rf"(?!={{4}}|(?<==)=)(?:{any_of(_NAMES)})")
def _sign(match: Match, british: bool) -> str:
    return _NAMES[match[0]]


@RULES.add(r"(?=\p{L})\p{Greek}")
def _greek(match: Match, british: bool) -> str:
    name = regex.sub(r" (?:WITH .*|SYMBOL)", "", unicodedata.name(match[0], "Greek")).split()[-1]
    return name.lower().replace("lamda", "lambda")


@RULES.add(r"[⁰¹²³⁴-⁹]+|\p{N}")
def _other_number(match: Match, british: bool) -> str:
    values = (f"{unicodedata.numeric(sign, 0):.10g}" for sign in match[0])
    return number("".join(values).lstrip("-")[:15].partition("e")[0])
