"""A number or a range, with its sign, its scale word and its unit or currency."""

import re

from studio.text.figures import any_of
from studio.text.languages.locale import Locale, inflect
from studio.text.languages.numerals import CONTEXT, Number

LATIN = "A-Za-zÀ-ÖØ-öø-ÿŒœ"
DEVANAGARI = "\u0900-\u0963"
DASH = "[-–~〜]"


def unit_pattern(locale: Locale) -> str:
    unit = any_of(locale.units | locale.currencies)
    ends_word = rf"(?:(?<![{LATIN}])|(?![{LATIN}]|['’][{LATIN}]|(?<![hms])\d))"
    return rf"(?:{unit})(?:/(?:{unit}))?{ends_word}(?!(?<=[{DEVANAGARI}])[{DEVANAGARI}])"


def pattern(locale: Locale) -> str:
    number, currency = Number.pattern(locale), any_of(locale.currencies)
    scale = any_of(locale.scales)
    return (
        rf"(?P<minus>(?<![\d{LATIN}%°).{DEVANAGARI}])[-−])?(?:(?P<currency>{currency}) ?(?P<owed>[-−])?)?"
        rf"(?P<first>{number})(?:(?P<dash> ?{DASH} ?)(?:{currency})?(?P<second>{number})(?![:/]\d| ?=))?"
        rf"(?: ?(?P<scale>{scale})(?![{LATIN}{DEVANAGARI}]))?"
        rf"(?: ?(?P<unit>{unit_pattern(locale)}))?"
    )


def around(match: re.Match[str]) -> tuple[str, str]:
    start, end = match.span()
    return match.string[max(start - CONTEXT, 0) : start], match.string[end : end + CONTEXT]


def unit_name(written: str, locale: Locale, plural: bool) -> str:
    names = locale.units | locale.currencies
    if written in names:
        return inflect(names[written], plural)
    unit, _, per = written.rpartition("/")
    if per not in names or unit not in names:
        unit, _, per = written.partition("/")
    return locale.rate.format(unit_name(unit, locale, plural), unit_name(per, locale, False).format(""))


def say(match: re.Match[str], locale: Locale) -> str:
    numbers = [Number.parse(match[name], locale) for name in ("first", "second") if match[name]]
    written_unit = "/".join(dict.fromkeys(filter(None, (match["currency"], match["unit"]))))
    if match["currency"] and written_unit.count("/") > 1:
        written_unit = match["currency"]
    if written_unit in locale.currencies and len(numbers) == 1 and not match["scale"]:
        words = _money(numbers[0], written_unit, locale)
    else:
        words = _amount(match, numbers, written_unit, locale)
    if not (match["minus"] or match["owed"]):
        return words
    cold = locale.below_zero and (re.match("[°º℃℉]", written_unit) or re.match(" ?[도度]", around(match)[1]))
    return (locale.below_zero if cold else locale.negative).format(words)


def _amount(match: re.Match[str], numbers: list[Number], written_unit: str, locale: Locale) -> str:
    before, after = around(match)
    plural = numbers[-1].is_plural(locale)
    scale = inflect(locale.scales.get(match["scale"], ""), plural)
    unit = unit_name(written_unit, locale, plural or bool(scale)) if written_unit else ""
    if unit:
        after = locale.space + unit.rpartition("{}")[2].strip()
    if scale:
        after = locale.space + scale + after
    words = [number.say(locale, before, after) for number in numbers]
    joint = locale.score if _is_score(match, numbers) else locale.range
    amount = joint.format(*words) if len(words) == 2 else words[0]
    if scale:
        amount += ("" if re.match(locale.attached, scale) else locale.space) + scale
    return _with_unit(amount, unit, locale) if unit else amount


def _is_score(match: re.Match[str], numbers: list[Number]) -> bool:
    bare = not (match["unit"] or match["currency"] or match["minus"])
    return bare and match["dash"] in ("-", "–") and 200 > numbers[0].value >= numbers[-1].value


def _money(number: Number, currency: str, locale: Locale) -> str:
    def count(amount: Number, name: str) -> str:
        unit = inflect(name, amount.is_plural(locale))
        return _with_unit(amount.say(locale, after=locale.space + unit), unit, locale)

    name = locale.currencies[currency]
    if currency not in locale.cents or len(number.decimals) > 2 or not number.decimals.strip("0"):
        return count(Number(number.integer, number.decimals.rstrip("0")), name)
    cents = count(Number(number.decimals.ljust(2, "0").lstrip("0"), ""), locale.cents[currency])
    return (
        locale.with_cents.format(count(Number(number.integer, ""), name), cents)
        if number.value >= 1
        else cents
    )


def _with_unit(amount: str, unit: str, locale: Locale) -> str:
    if "{}" in unit:
        return unit.format(amount)
    if re.search(f"(?:{locale.millions})$", amount):
        unit = locale.of[unit[0] in "aeéiouh"] + unit
    return amount + locale.space + unit
