"""Money, measures and fractions."""

import unicodedata

import regex

from studio.text.english.grammar import (
    LABELS,
    Match,
    is_content,
    is_plural,
    text_before,
    word_after,
    word_before,
    word_set,
)
from studio.text.english.numbers import NUMBER, cardinal, fraction, number, pluralise
from studio.text.english.rules import Rules, table
from studio.text.figures import any_of

CURRENCIES = table(
    "$=dollar, US$|USD=U S dollar, A$|AU$|AUD=Australian dollar, C$|CA$|CAD=Canadian dollar, "
    "NZ$|NZD=New Zealand dollar, HK$|HKD=Hong Kong dollar, £|GBP=pound, €|EUR=euro, ¥|JPY=yen, "
    "CNY|RMB=yuan, ₹|INR|Rs|Rs.=rupee, ₩|KRW=won, ₽=ruble, ₺=lira, ₪=shekel, ₱|MXN=peso, CHF=Swiss franc, "
    "R$|BRL=Brazilian real, ₿|BTC=bitcoin, ¢=cent"
)
UNITS = table(
    "nm=nanometer, μm=micrometer, mm=millimeter, cm=centimeter, m=meter, km=kilometer, in|in.=inch, ft=foot, "
    "yd|yds=yard, mi=mile, ha=hectare, μg|mcg=microgram, mg=milligram, g=gram, kg|kgs|Kg=kilogram, oz=ounce, "
    "lb|lbs=pound, ml|mL=milliliter, cl=centiliter, dl|dL=deciliter, l|L=liter, gal=gallon, qt=quart, "
    "fl oz|fl. oz=fluid ounce, tsp=teaspoon, tbsp|Tbsp|tbs=tablespoon, ns=nanosecond, μs=microsecond, "
    "ms=millisecond, s|sec|secs=second, min|mins=minute, h|hr|hrs=hour, wk|wks=week, mo=month, yr|yrs=year, "
    "mph=mile per hour, kph|kmh=kilometer per hour, mpg=mile per gallon, rpm=revolution per minute, "
    "bpm=beat per minute, fps=frame per second, ppm=part per million, psi=pound per square inch, Hz=hertz, "
    "kHz=kilohertz, MHz=megahertz, GHz=gigahertz, dB=decibel, V=volt, mV=millivolt, kV=kilovolt, "
    "mA=milliamp, mAh=milliamp hour, W=watt, kW=kilowatt, MW=megawatt, GW=gigawatt, Wh=watt hour, "
    "kWh=kilowatt hour, MWh=megawatt hour, Ω=ohm, kΩ=kilo ohm, kJ=kilojoule, cal=calorie, "
    "kcal=kilocalorie, Pa=pascal, hPa=hectopascal, kPa=kilopascal, mol=mole, mmol=millimole, "
    "mmHg=millimeter of mercury, kB|KB|kb=kilobyte, MB|mb=megabyte, GB|gb=gigabyte, TB=terabyte, "
    "KiB=kibibyte, MiB=mebibyte, GiB=gibibyte, kbps=kilobit per second, Mbps=megabit per second, "
    "Gbps=gigabit per second, px=pixel, MP=megapixel, pt|pts=point, °|º=degree, "
    "°C|ºC|° C=degree Celsius, °F|ºF|° F=degree Fahrenheit, °N=degree north, °S=degree south, "
    "°E=degree east, °W=degree west, %=percent, ‰=per mille"
)
_SCALES = table(
    "k|K|thousand=thousand, m|M|mn|million=million, b|B|bn|billion=billion, T|tn|trillion=trillion, "
    "lakh=lakh, crore=crore"
)
_UNCOUNTED = ("yen", "yuan", "won", "hertz", "percent", "mille")
_HEAD = regex.compile(r"(.+?)((?: (?:per|of) .*| Celsius| Fahrenheit| north| south| east| west)?)")
CURRENCY, _UNIT = any_of(CURRENCIES), any_of(UNITS)
_SCALE = rf"(?:(?: (?=\w\w)|-(?=\w{{4}}))?(?P<scale>{any_of(_SCALES)})\b)?"
_CONTINENTAL = r"(?:\d{1,3}(?:\.\d{3}){1,4}|\d{1,9}),\d\d(?!,?\d)"
_FRACTION = (
    r"(?:(?P<whole>\d{1,6})[ -]?)??(?:(?<!\d)(?P<top>\d\d?)[/⁄](?P<bottom>\d\d?)(?![/\d])|(?P<sign>[¼-¾⅐-⅞]))"
)
_MEASURE = (
    rf"(?P<gap>[ -]?)(?P<square>sq\.? ?|cu\.? ?)?(?P<unit>{_UNIT})(?P<power>[²³]|(?<=m|ft)[23])?"
    rf"(?:/(?P<per>{_UNIT})(?P<per_power>[²³])?)?(?:(?<=[%‰°])|(?![\p{{L}}'&]|\d(?<!h\d)|-\p{{L}}(?<= \w-.)))"
)
_VERB = regex.compile(r"\w+(?:ed|ly|[^s]s)|spent|paid|left|lost|went|came|made|due|back|home|ahead|I\w*")
_OPEN_QUOTE = regex.compile(r'(?r)(?<![\w.,!?])"[^"]*$')
_BEFORE_MILLIONS = word_set("worth cost costs sold earned paid spent population")

RULES = Rules()


def counted(name: str, singular: bool) -> str:
    """A unit's name as it follows a number: "miles per hour"."""
    if singular or name.endswith(_UNCOUNTED):
        return name
    head, rest = _HEAD.fullmatch(name).groups()
    return (head.replace("foot", "feet") if head.endswith("foot") else pluralise(head)) + rest


def _is_attribute(match: Match) -> bool:
    """As in "a $5 bill", where the unit stays singular."""
    following = word_after(match)
    opener = regex.search(
        r"\b(?i:(an?)|the|this|my|your|his|its|our|their) (?:[\d.]+[x×–-])?$", text_before(match)
    )
    if opener and opener[1]:
        return is_content(following) or following == "can"
    return bool(opener) and is_content(following) and not _VERB.fullmatch(following)


@RULES.add(rf"(?P<currency>€) ?(?P<amount>{_CONTINENTAL})(?P<upper>)(?P<scale>)")
@RULES.add(rf"(?P<amount>{_CONTINENTAL})(?P<upper>)(?P<scale>) ?(?P<currency>€|EUR\b|euros?\b)")
def _euros(match: Match, british: bool) -> str:
    return _sum(match, "euro", match["amount"].replace(".", "").replace(",", "."), british)


@RULES.add(
    rf"(?P<currency>{CURRENCY}) ?(?P<amount>{NUMBER})(?:[-–](?P<upper>{NUMBER})(?![-\d]))?{_SCALE}"
    r"(?: (?:dollars|pounds|euros)\b|(?<=\.\d\d)p\b)?"
)
@RULES.add(rf"(?P<amount>{NUMBER})(?P<upper>){_SCALE} ?(?P<currency>{CURRENCY})(?!\w)")
def _money(match: Match, british: bool) -> str:
    return _sum(match, CURRENCIES[match["currency"]], match["amount"], british)


def _sum(match: Match, name: str, amount: str, british: bool) -> str:
    whole, _, cents = amount.partition(".")
    small = "penny" if name == "pound" else "cent" if name.endswith(("dollar", "euro")) else ""
    if match["upper"] or match["scale"] or len(cents) not in (0, 2) or (cents and not small):
        words = " to ".join(number(part, british) for part in (amount, match["upper"]) if part)
        return f"{words} {_SCALES.get(match['scale'], '')} {counted(name, _is_attribute(match))}"
    parts = []
    if whole.strip("0") or not cents.strip("0"):
        parts.append(f"{number(whole or '0', british)} {counted(name, whole == '1' or _is_attribute(match))}")
    if cents.strip("0"):
        parts.append(f"{cardinal(int(cents))} {counted(small, cents == '01').replace('pennies', 'pence')}")
    return " and ".join(parts)


@RULES.add(r"(\d\d?)p\b")
def _pence(match: Match, british: bool) -> str | None:
    return f"{cardinal(int(match[1]))} pence" if british else None


@RULES.add(r"""(\d)['′] ?(\d\d?)(?:["″”]|''|\b)""")
def _height(match: Match, british: bool) -> str:
    return f"{cardinal(int(match[1]))} foot {cardinal(int(match[2]))}"


@RULES.add(rf"""({NUMBER})(["″′]|(?<=° ?\d+)'|'(?= (?:tall|long|wide|high|deep)\b))""")
def _primes(match: Match, british: bool) -> str | None:
    if match[2] == '"' and _OPEN_QUOTE.search(text_before(match, 500)):
        return None  # it closes a quotation
    small, large = ("second", "minute") if "°" in text_before(match, 8) else ("inch", "foot")
    name = large if match[2] in "′'" else small
    return f"{number(match[1], british)} {counted(name, match[1] == '1' or _is_attribute(match))}"


def _unit(match: Match) -> str | None:
    """The unit in a match of _MEASURE, or None where its letters are more likely something else."""
    unit, following = match["unit"], word_after(match)
    if (
        unit == "in"
        and match["gap"]
        and not (match["square"] or regex.search(r"ft\.? $", text_before(match)))
    ):
        return None
    if unit == "in." and not following[:1].islower():
        return None
    name = UNITS[unit]
    if unit == "m" and regex.search(r"\dh ?$", text_before(match)):
        name = "minute"
    name = _powered(name, match["power"] or match["square"])
    return f"{name} per {_powered(UNITS[match['per']], match['per_power'])}" if match["per"] else name


def _powered(name: str, power: str | None) -> str:
    if not power:
        return name
    if name == "second":
        return "second squared"
    return f"{'square' if power[0] in '²2s' else 'cubic'} {name}"


@RULES.add(rf"{_FRACTION}(?:{_MEASURE}|(?P<gap> )(?P<word>cup|teaspoon|tablespoon|inch|mile|pound|hour)\b)?")
def _fraction(match: Match, british: bool) -> str | None:
    written = unicodedata.normalize("NFKC", match["sign"] or f"{match['top']}⁄{match['bottom']}")
    top, bottom = map(int, written.split("⁄"))
    if not 0 < top < bottom or (bottom not in (2, 3, 4, 5, 6, 8, 16, 32, 64) and not match["sign"]):
        return None
    words = fraction(top, bottom)
    unit = match["word"] or (match["unit"] and (_unit(match) or ""))
    rest = match["unit"] if unit == "" else ""  # "1/2 in the morning"
    if match["whole"]:
        words = f"{number(match['whole'], british)} and {regex.sub('^one (?!e)', 'a ', words)}"
        return f"{words} {counted(unit, False) if unit else rest}"
    if not unit or unit == "percent":
        return f"{words} {unit or rest}"
    article = "an" if unit.startswith(("i", "o", "hour")) else "a"
    return f"half {article} {unit}" if bottom == 2 else f"{words} of {article} {unit}"


@RULES.add(rf"({NUMBER})(m|M|mn|bn|B(?<=\.\d+B)|tn)\b(?![/²³])")
def _millions(match: Match, british: bool) -> str | None:
    if match[2] == "m" and not (
        is_plural(word_after(match)) or word_before(match).lower() in _BEFORE_MILLIONS
    ):
        return None
    return f"{number(match[1], british)} {_SCALES[match[2]]}"


@RULES.add(rf"(?P<amount>{NUMBER})(?: (?P<scale>million|billion))?{_MEASURE}(?:\.(?= \p{{Ll}}))?")
def _measure(match: Match, british: bool) -> str | None:
    name = _unit(match)
    if not name or (
        match["unit"].isalpha() and len(match["unit"]) == 1 and word_before(match).lower() in LABELS
    ):
        return None
    singular = (match["amount"] == "1" and not match["scale"]) or match["gap"] == "-" or _is_attribute(match)
    return f"{number(match['amount'], british)} {match['scale'] or ''} {counted(name, singular)}"
