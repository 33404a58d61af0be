"""One normaliser for all nine languages: it cuts a run into pieces and gives each the words to say."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, partial

from studio.text.figures import any_of
from studio.text.languages import numerals, quantities, words
from studio.text.languages.locale import Locale, inflect
from studio.text.languages.pieces import Piece
from studio.text.languages.quantities import DASH, LATIN, around
from studio.text.languages.words import LETTER

Reading = Callable[[re.Match[str], Locale], str | None]  # None leaves the text to later rules

SEPARATOR = r"(?P<mark>[-/.])"
YEAR_FIRST = rf"(?P<year>[12]\d{{3}}){SEPARATOR} ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)(?!\d|[-/.]\d)"
DAY_FIRST = rf"(?P<day>\d\d?){SEPARATOR}(?P<month>\d\d?)(?P=mark)(?P<year>[12]\d{{3}}|\d\d)(?!\d|[-/.]\d)"
CLOCK = r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?(?!\d)"
TELEPHONE = (
    r"(?:\+\d{1,3}|0\d{1,4})(?:[- .]\d{1,8}){2,6}(?!\d)|\+\d{7,15}|\d{1,5}(?:-\d{1,5}){2,6}(?!\d)"
    r"|(?:0\d{1,4}[- /]\d{5,8}|\d{3}-\d{4}|\d{3} \d{3} \d{4}|\d{5}-\d{3}|[6-9]\d{4} \d{5}"
    r"|(?!1\d|20)\d{4,5}-\d{4}|1[5-8]\d\d-(?!1[5-9]|20)\d{4})(?!\d)"
)
FRACTION = r"(?<![\d/])(?P<top>[1-9]\d?)[/⁄](?P<bottom>10{1,3}|[2-9])(?![\d/])"
VULGAR_FRACTION = r"(?:(?P<whole>\d{1,3}) ?)?(?P<sign>[¼-¾⅐-⅞])"
VERSION = r"\d{1,3}(?:\.\d{1,3}){2,5}(?!\d)"
# The forms that only differ in width or script, each to one character so that positions stay.
PLAIN = str.maketrans(
    {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F) if chr(wide) != "，"}
    | dict(zip("￥￦￡\u2010\u2011\xa0\u2009\u202f\u3000\n\t", "¥₩£--      ", strict=True))
)


def normalise(run: str, locale: Locale) -> list[Piece]:
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), run.translate(PLAIN))
    text = re.sub(r"(?<=\d)ー(?=\d)", "-", text)
    return _join_words(text, _scan(text, 0, locale), locale)


def _scan(text: str, position: int, locale: Locale) -> Iterator[Piece]:
    rules = _rules(locale)
    while position < len(text):
        for pattern, reading in rules if text[position] != " " else ():
            if (match := pattern.match(text, position)) and (spoken := reading(match, locale)) is not None:
                yield Piece(position, match.end(), " ".join(spoken.split()))
                position = match.end()
                break
        else:
            position += 1


def _join_words(text: str, pieces: Iterator[Piece], locale: Locale) -> list[Piece]:
    """Where spaces part words, "A4", "peut-être" and "15분은" are one written word each."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        gap = text[groups[-1][-1].end : piece.start] if groups and locale.space else " "
        if gap not in ("", "-", "'", "’") or piece.start - groups[-1][0].start > words.MAX_LETTERS:
            groups.append([piece])
        else:
            groups[-1].append(
                piece._replace(spoken=_glue(text, groups[-1][-1], piece, locale) + piece.spoken)
            )
    return [Piece(group[0].start, group[-1].end, "".join(part.spoken for part in group)) for group in groups]


def _glue(text: str, left: Piece, right: Piece, locale: Locale) -> str:
    gap = text[left.end : right.start]
    if gap in ("'", "’") and text[left.end - 1].isalpha():
        return "'"
    if gap == "-" and text[left.end - 1].isalpha() and text[right.start].isalpha() and "." not in left.spoken:
        return "-"
    return "" if re.match(locale.attached, right.spoken) and not text[right.start].isdigit() else " "


@cache
def _rules(locale: Locale) -> list[tuple[re.Pattern[str], Reading]]:
    """In the order in which they are tried at each position."""
    number = numerals.Number.pattern(locale)
    rules: list[tuple[str, Reading]] = [
        *((pattern, partial(_rewrite, template)) for pattern, template in locale.rewrites.items()),
        (YEAR_FIRST, _date),
        (DAY_FIRST, _date),
        (rf"{CLOCK}(?: ?(?:{locale.clock_suffix}))?", _clock),
        (TELEPHONE, _telephone),
        (r"(\d{1,3}) ?: ?(\d{1,3})(?![.,]?\d)", _score),
        (FRACTION, _fraction),
        (VULGAR_FRACTION, _vulgar_fraction),
        (rf"[1-9]\d{{0,3}}(?:{locale.ordinal_suffix})(?!{LETTER})", _ordinal),
        (rf"(?!{number}(?![.]?\d)){VERSION}", _version),
        (quantities.pattern(locale), quantities.say),
        (rf"{DASH}(?= ?\d)", _dash),
        _abbreviations(locale.before_numbers, r"(?= ?\d)"),
        _abbreviations(locale.abbreviations | locale.closing_abbreviations),
        (words.roman_pattern(locale), words.roman),
        (quantities.unit_pattern(locale), _lone_unit),
        (r"(?:[A-Z]\.){2,6}(?=\W{0,4}\w)|(?:[A-Z]\.){1,5}[A-Z](?!\w)|[A-Z]\.(?= ?[A-ZÀ-Þ])", _initials),
        (words.WORD, words.word),
        (r"(?<=\w )[<>](?= \w)|(?<=\d)[<>](?=\d)", _symbol),
        (any_of(locale.symbols.keys() - set("<>")), _symbol),
        (r"[²³¹]", lambda match, locale: numerals.whole(unicodedata.normalize("NFKC", match[0]), locale)),
    ]
    return [(locale.compile(pattern), reading) for pattern, reading in rules]


def _read_instead(text: str, match: re.Match[str], locale: Locale) -> str:
    before, _ = around(match)
    pieces = _join_words(before + text, _scan(before + text, len(before), locale), locale)
    return locale.space.join(piece.spoken for piece in pieces)


def _rewrite(template: str, match: re.Match[str], locale: Locale) -> str:
    return _read_instead(match.expand(template), match, locale)


def _date(match: re.Match[str], locale: Locale) -> str | None:
    day, month, year = int(match["day"]), int(match["month"]), match["year"]
    if len(year) == 2 and (match["mark"] != "/" and len(match[0]) < len("01.02.03")):
        return None  # more likely a version or a section
    if len(year) == 2 and locale.date.startswith("{year}"):
        day, year = int(year), match["day"]
    elif month > 12 and match.start("day") < match.start("month"):
        day, month = month, day
    if not (1 <= day <= 31 and 1 <= month <= 12):
        return None
    return _read_instead(
        locale.date.format(day=day, month=locale.months[month - 1], year=year), match, locale
    )


def _clock(match: re.Match[str], locale: Locale) -> str:
    hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
    template = inflect(locale.clock[2 if second else 1 if minute else 0], hour > 1)
    return _read_instead(template.format(hour=hour, minute=minute, second=second), match, locale)


def _telephone(match: re.Match[str], locale: Locale) -> str | None:
    if re.fullmatch(r"[1-9]\d*0-\d+00", match[0]):
        return None  # "500-1000" is a range
    groups = [numerals.whole("+" + group, locale) for group in re.findall(r"\d+", match[0])]
    return " ".join([locale.symbols["+"]] * match[0].startswith("+") + groups)


def _score(match: re.Match[str], locale: Locale) -> str:
    return locale.score.format(*(numerals.whole(side, locale) for side in match.groups()))


def _fraction(match: re.Match[str], locale: Locale) -> str | None:
    top, bottom = match["top"], match["bottom"]
    return _share(top, bottom, match, locale) if int(top) < int(bottom) else None


def _vulgar_fraction(match: re.Match[str], locale: Locale) -> str:
    top, bottom = unicodedata.normalize("NFKC", match["sign"]).split("⁄")
    share = _share(top, bottom, match, locale)
    return (
        locale.mixed_fraction.format(numerals.whole(match["whole"], locale, after=match["sign"]), share)
        if match["whole"]
        else share
    )


def _share(top: str, bottom: str, match: re.Match[str], locale: Locale) -> str:
    _, after = around(match)
    numerator = numerals.whole(top, locale, after=f"/{bottom}{after}")
    denominator = inflect(numerals.whole("/" + bottom, locale, top, after), top != "1")
    return locale.fraction.format(top=numerator, bottom=denominator)


def _ordinal(match: re.Match[str], locale: Locale) -> str:
    return numerals.whole(match[0], locale, *around(match))


def _version(match: re.Match[str], locale: Locale) -> str:
    dot = locale.space + locale.url["."] + locale.space
    return dot.join(numerals.whole(part, locale) for part in match[0].split("."))


def _dash(match: re.Match[str], locale: Locale) -> str | None:
    """A dash between two amounts, times or dates that were each read by themselves."""
    before, after = around(match)
    if re.search(r"\d ?$", before) and re.match(r"[\d ,.]+=", after):
        return locale.symbols["−"]
    spans = match[0] in "~〜" and before.strip()
    if spans or re.search(rf"(?<![{LATIN}\d])\d+(?:[^\s\d-]{{1,2}}\d*)? ?$", before):
        return locale.range.format("", "")
    return None


def _abbreviations(table: dict[str, str], ahead: str = "") -> tuple[str, Reading]:
    keys = sorted(table, key=len, reverse=True)
    pattern = rf"(?<!{LETTER})(?:{words.abbreviation_pattern(keys)}){ahead}"
    return pattern, lambda match, locale: table[keys[(match.lastindex or 1) - 1]]


def _lone_unit(match: re.Match[str], locale: Locale) -> str | None:
    """A unit with no whole number before it, unless it could as well be a word or a letter."""
    shared = bool(re.search(r"(?:/\d+|[¼-¾⅐-⅞]) ?$", around(match)[0]))
    if match[0].isalpha() and not shared and not re.fullmatch("[ckm][glm][²³]?", match[0]):
        return None
    return quantities.unit_name(match[0], locale, plural=not shared).format("")


def _symbol(match: re.Match[str], locale: Locale) -> str | None:
    """Angle brackets also enclose titles and part the steps of a menu."""
    if match[0] in "<>" and not re.match(r" ?\d", around(match)[1]):
        return None
    return locale.symbols[match[0]]


def _initials(match: re.Match[str], locale: Locale) -> str:
    return match[0].removesuffix(".") + "."
