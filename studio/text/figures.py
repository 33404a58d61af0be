"""What every language's reading of numbers and units stands on."""

import re
from collections.abc import Iterable
from functools import cache

from unicode_rbnf import RbnfEngine

MAX_DIGITS = 15  # of a number that is read as a whole: up to the trillions

_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_engine = cache(RbnfEngine.for_language)


def spell_out(value: int, rules: str, code: str) -> str:
    """`rules` names one of CLDR's rule sets, without its "spellout-"."""
    return "".join(_engine(code).iter_format_number(value, f"spellout-{rules}")).replace("\xad", "")


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in numeral.upper()]
    return sum(-this if this < then else this for this, then in zip(values, [*values[1:], 0], strict=True))


def any_of(words: Iterable[str]) -> str:
    """A pattern that prefers the longest of the words."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
