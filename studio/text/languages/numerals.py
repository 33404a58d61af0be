"""One number as words, in the form that the text around it calls for."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from studio.text.figures import MAX_DIGITS, spell_out
from studio.text.languages.locale import Locale

CONTEXT = 24  # characters on each side of a number that may decide its form
DIGITS = r"\d{1,60}"  # a longer row is read in parts
DIGIT_NAMES = {
    "ja": ("ゼロ", "イチ", "ニー", "サン", "ヨン", "ゴー", "ロク", "ナナ", "ハチ", "キュー"),
    "ko": "공일이삼사오육칠팔구",
    "zh": "零一二三四五六七八九",
}
DEFAULT_FORMS = {r"<([,+]|0\d|\d{10})": "{digits}", "": "{numbering}"}


@dataclass
class Spellings:
    """What a form's template may name: a CLDR rule set without its "spellout-", or an extra below."""

    digits: str
    locale: Locale

    def __getitem__(self, name: str) -> str:
        value, code = int(self.digits), self.locale.code
        match name:
            case "digits":
                return one_by_one(self.digits, self.locale)
            case "telephone":  # Mandarin says yāo, since yī is too like qī
                return one_by_one(self.digits, self.locale).replace("一", "幺")
            case "decimals":  # Korean says 공 for a zero in a code, but 영 in an amount
                return one_by_one(self.digits, self.locale).replace("공", "영")
            case "figures":
                return self.digits
            case "unpadded":
                return str(value)
            case "hundreds":
                return spell_out(value // 100, "numbering", code)
            case "rest":
                return spell_out(value % 100, "numbering", code) if value % 100 else ""
        return spell_out(value, name, code)


def one_by_one(digits: str, locale: Locale) -> str:
    names = DIGIT_NAMES.get(locale.code) or [
        spell_out(digit, "numbering", locale.code) for digit in range(10)
    ]
    return ("" if locale.code in DIGIT_NAMES else " ").join(names[int(digit)] for digit in digits)


@cache
def _forms(locale: Locale) -> list[tuple[re.Pattern[str], str]]:
    return [
        (locale.compile(pattern), form) for pattern, form in (*locale.forms.items(), *DEFAULT_FORMS.items())
    ]


def whole(marked: str, locale: Locale, before: str = "", after: str = "") -> str:
    """Say a whole number, marked as `Locale.forms` describes."""
    digits = re.sub(r"\D", "", marked)
    if len(digits) > MAX_DIGITS or (marked == digits and before[-1:].isdecimal()):
        return one_by_one(digits, locale)
    context = f"{before[-CONTEXT:].replace('<', ' ')}<{marked}>{after[:CONTEXT].replace('<', ' ')}"
    form = next(form for pattern, form in _forms(locale) if pattern.search(context))
    return form.format_map(Spellings(digits, locale))


class Number(NamedTuple):
    integer: str  # "_" parts thousands that were written apart
    decimals: str

    @staticmethod
    def pattern(locale: Locale) -> str:
        point = "[.,]" if locale.decimal_comma else "[.]"
        return rf"(?:{_grouped(locale)}|{DIGITS})(?:{point}{DIGITS})?"

    @classmethod
    def parse(cls, written: str, locale: Locale) -> "Number":
        integer = re.split(rf"^({_grouped(locale)}|\d+)", written)[1]
        return cls(re.sub(r"\D", "_", integer), written[len(integer) + 1 :])

    @property
    def value(self) -> float:
        return float(f"{self.integer}.{self.decimals}")

    def is_plural(self, locale: Locale) -> bool:
        return self.value >= 2 if locale.singular_below_two else self != ("1", "")

    def say(self, locale: Locale, before: str = "", after: str = "") -> str:
        if not self.decimals:
            return whole(self.integer, locale, before, after)
        return locale.decimal.format(whole(self.integer, locale), whole("," + self.decimals, locale))


def _grouped(locale: Locale) -> str:
    """Thousands as this language parts them, or as others do where that cannot be a decimal."""
    own, foreign = ("[. ']", ",") if locale.decimal_comma else (",", "[.]")
    local = {"hi": r"|(?:,\d\d){1,6},\d{3}", "es": r"|,\d00"}.get(locale.code, "")  # lakhs; Mexico's 1,500
    return rf"[1-9]\d{{0,2}}(?:(?:{own}\d{{3}}){{1,6}}|(?:{foreign}\d{{3}}){{2,6}}{local})(?!\d)"
