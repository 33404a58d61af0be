"""Dates, years and times of day."""

import regex

from studio.text.english.grammar import (
    Match,
    is_content,
    text_after,
    text_before,
    word_after,
    word_before,
    word_set,
)
from studio.text.english.numbers import cardinal, in_pairs, ordinal, pluralise
from studio.text.english.rules import Rules
from studio.text.figures import any_of

_YEAR = "January February March April May June July August September October November December"
MONTHS = _YEAR.split()
MONTH_NAMES = {form: month for month in MONTHS for form in (month, month[:3])} | {"Sept": "September"}
_MONTH = rf"(?:{any_of(MONTH_NAMES)}|{_YEAR.upper().replace(' ', '|')})\b"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MERIDIEM = r"(?P<half>[AaPp])(?:\. ?[Mm]\b\.?|[Mm]\b)"
_AFTER_MONTH = regex.compile(rf"(?<!\b[Ii]n )\b{_MONTH}\.? (?:{_DAY} ?(?:[-–]|to|and|or|through) ?)?$")
_BEFORE_LAST_DAY = regex.compile(rf" ?(?:[-–]|to|and) ?{_DAY}(?:st|nd|rd|th)? {_MONTH}")
_BEFORE_SECONDS = word_set(
    "for after every within in than under only just take takes took wait lasts lasted sleep rest hold"
)
_AFTER_SECONDS = word_set("later ago timeout delay left per faster clip video ad break rest pause timer")
_BEFORE_PLURAL = word_set("two three four five six all both many several these those straight")
_MEASURES = regex.compile(r"(?! (?:on|in|and|or|at|this|sharp|to\w*|[Ii]|we|s?he|they)\b) ?[\w%°€]")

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


@RULES.add(r"(0[1-9]|1[0-2])/((?:19|20)\d\d)(?![/\d])")
def _month_and_year(match: Match, british: bool) -> str:
    return f"{MONTHS[int(match[1]) - 1]} {in_pairs(match[2], british)}"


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
    is_british_time = british and match[4] and word_before(match).lower() == "at" and not int(minutes) % 5
    if not (half or match[2] or (is_british_time and not _MEASURES.match(text_after(match)))):
        return None
    words = cardinal(hour)
    if int(minutes):
        words += " " + in_pairs(minutes)
    elif not half and word_after(match) != "o'clock":
        words += " o'clock" if 1 <= hour <= 12 else " hundred"
    if seconds := int(match[3] or 0):
        words += f" and {cardinal(seconds)} second{'s' * (seconds != 1)}"
    return f"{words} {half.upper()} M" if half else words


@RULES.add(r"'?(\d{1,4})'?s\b")
def _plural(match: Match, british: bool) -> str | None:
    """Decades, aircraft and "100s of people", as against seconds."""
    digits, before = match[1], word_before(match)
    if word_after(match) == "of" and digits in ("100", "1000"):
        return pluralise(cardinal(int(digits)).removeprefix("one "))
    is_timed = before.lower() in _BEFORE_SECONDS or regex.search(
        r"(?i)(?:\dm(?:in)? ?|= ?|(?:time\w*|duration): )$", text_before(match)
    )
    if "'" in match[0] or regex.fullmatch(r"(?:1[1-9]|20)\d0|7\d7", digits):
        is_plural = True
    elif is_timed or word_after(match) in _AFTER_SECONDS:
        is_plural = False
    else:
        is_name = before.istitle() and is_content(before) and len(digits) > 2
        is_plural = is_name or before.lower() in _BEFORE_PLURAL or bool(regex.fullmatch("[1-9]0", digits))
    return pluralise(in_pairs(digits)) if is_plural else None


@RULES.add(r"(?<!\w)'(\d\d)\b(?!')")
def _short_year(match: Match, british: bool) -> str:
    return in_pairs(match[1])
