"""Dates, years and times of day."""

import regex

from studio.text.english.grammar import Match, text_after, text_before, word_after, word_before
from studio.text.english.numbers import cardinal, in_pairs, ordinal, pluralise
from studio.text.english.rules import Rules, any_of

_YEAR = "January February March April May June July August September October November December"
MONTHS = _YEAR.split()
MONTH_NAMES = {form: month for month in MONTHS for form in (month, month[:3])} | {"Sept": "September"}
_MONTH = rf"(?:{any_of(MONTH_NAMES)}|{_YEAR.upper().replace(' ', '|')})\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MERIDIEM = r"(?P<half>[AaPp])(?:\. ?[Mm]\b\.?|[Mm]\b)"
_AFTER_MONTH = regex.compile(rf"(?<!\b[Ii]n )\b{_MONTH}\.? (?:{_DAY} ?(?:[-–]|to|and|or|through) ?)?$")
_BEFORE_LAST_DAY = regex.compile(rf" ?(?:[-–]|to|and) ?{_DAY}(?:st|nd|rd|th)? {_MONTH}")

RULES = Rules()


def _date(year: str, month: int, day: int, british: bool) -> str | None:
    if month > 12:
        month, day = day, month
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    name = MONTHS[month - 1]
    words = f"the {ordinal(day)} of {name}" if british else f"{name} {ordinal(day)}"
    return f"{words} {in_pairs(year, british)}" if year else words


@RULES.add(r"([12]\d{3})([-/.])(\d\d?)\2(\d\d?)(?:(T)(?=\d\d:)|(?![-/.]?\d))")
def _year_first(match: Match, british: bool) -> str | None:
    words = _date(match[1], int(match[3]), int(match[4]), british)
    return f"{words} at" if words and match[5] else words


@RULES.add(r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|(?<=/)\d\d)(?![-/.]?\d)")
def _year_last(match: Match, british: bool) -> str | None:
    month, day = (match[3], match[1]) if british or match[2] == "." else (match[1], match[3])
    return _date(match[4], int(month), int(day), british)


@RULES.add(r"(?<=\b(?i:on|due|until|dated) )(?!9/11|24/7)(\d\d?)/(\d\d?)(?![/\w]| of\b)")
def _no_year(match: Match, british: bool) -> str | None:
    month, day = (match[2], match[1]) if british else (match[1], match[2])
    return _date("", int(month), int(day), british)


@RULES.add(rf"({_DAY})(?:st|nd|rd|th)?(?: of |[ -])({_MONTH})(?:(?<=\b\w{{3,4}})\.(?= \d))?")
def _day_and_month(match: Match, british: bool) -> str:
    article = "" if word_before(match).lower() == "the" else "the "
    return f"{article}{ordinal(int(match[1]))} of {MONTH_NAMES[match[2].capitalize()]}"


@RULES.add(rf"{_DAY}(?![\w%]|[.,:/]\d)")
def _day(match: Match, british: bool) -> str | None:
    if _AFTER_MONTH.search(text_before(match)):
        return ordinal(int(match[0]))
    return f"the {ordinal(int(match[0]))}" if _BEFORE_LAST_DAY.match(text_after(match)) else None


@RULES.add(rf"(2[0-4]|[01]?\d)(?::([0-5]\d)(?::([0-5]\d))?|\.([0-5]\d))?(?: ?{_MERIDIEM})?(?!:?\d)")
def _time(match: Match, british: bool) -> str | None:
    hour, minutes, half = int(match[1]), match[2] or match[4] or "00", match["half"]
    if not half and not match[2]:
        return None
    words = cardinal(hour)
    if int(minutes):
        words += " " + in_pairs(minutes)
    elif not half and word_after(match) != "o'clock":
        words += " o'clock" if 1 <= hour <= 12 else " hundred"
    if seconds := int(match[3] or 0):
        words += f" and {cardinal(seconds)} second{'s' * (seconds != 1)}"
    return f"{words} {half.upper()} M" if half else words


@RULES.add(r"(?:([12]\d\d0)|'?([1-9]0))'?s\b")
def _decade(match: Match, british: bool) -> str | None:
    if match[2] and word_before(match).lower() in ("for", "after", "every", "within", "in", "took", "wait"):
        return None  # seconds
    return pluralise(in_pairs(match[1] or match[2]))


@RULES.add(r"(?<!\w)'(\d\d)\b(?!')")
def _short_year(match: Match, british: bool) -> str:
    return in_pairs(match[1])
