"""Digits to English words."""

import re

from studio.text.figures import MAX_DIGITS, spell_out

_GROUPED = r"\d{1,3}(?:,\d{3})++|\d\d?(?:,\d\d){1,5},\d{3}|[1-9]\d{0,2}(?: \d{3}){0,3} 000"
NUMBER = rf"(?:(?:{_GROUPED})(?!\d)|\d++)(?:\.\d++)?|(?<![\w.])\.\d++"


def _by_rules(value: int, rules: str) -> str:
    return spell_out(value, rules, "en").replace("-", " ").replace(",", "")


def cardinal(value: int, british: bool = False) -> str:
    return _by_rules(value, "cardinal-verbose" if british else "cardinal")


def ordinal(value: int, british: bool = False) -> str:
    return _by_rules(value, "ordinal-verbose" if british else "ordinal")


def digits(text: str, zero: str = "zero") -> str:
    return " ".join(cardinal(int(digit)) if int(digit) else zero for digit in text if digit.isdecimal())


def in_pairs(text: str, british: bool = False) -> str:
    """As years, rooms and models are said: "nineteen oh five", "seven forty seven", "oh seven"."""
    if len(text) > 4 or text.startswith("0"):
        return digits(text, "oh" if len(text) > 1 else "zero")
    high, low = divmod(int(text), 100)
    if not high or (high % 10 == 0 and low < 10):
        return cardinal(int(text), british)
    return f"{cardinal(high)} {in_pairs(text[-2:]) if low else 'hundred'}"


def number(text: str, british: bool = False) -> str:
    """A match of NUMBER as an amount."""
    whole, _, decimals = re.sub("[, ]", "", text).partition(".")
    if len(whole) > MAX_DIGITS or re.match(r"0\d", whole):
        words = digits(whole)
    else:
        words = cardinal(int(whole), british) if whole else ""
    return f"{words} point {digits(decimals)}".strip() if decimals else words


def fraction(top: int, bottom: int) -> str:
    part = {2: "half", 4: "quarter"}.get(bottom) or ordinal(bottom).removeprefix("one ")
    return f"{cardinal(top)} {part if top == 1 else pluralise(part)}"


def pluralise(words: str) -> str:
    if words.endswith("half"):
        return words[:-1] + "ves"
    return re.sub("(?<![aeiou])y$", "ie", words) + ("es" if words.endswith(("x", "ch")) else "s")
