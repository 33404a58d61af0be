"""How one language writes and says numbers, units and abbreviations, loaded from the files in tables/."""

import csv
import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

TABLES = Path(__file__).with_name("tables")
INFLECTION = re.compile(r"\((?:([^/)]*)/)?([^)]*)\)")


@dataclass(frozen=True, eq=False)
class Locale:
    """In patterns, MONTH is any month's name. In words, "(s)" and "(o/i)" give singular and plural."""

    code: str
    units: dict[str, str]  # "{}" marks the number's place where it does not come first
    currencies: dict[str, str]
    cents: dict[str, str]
    symbols: dict[str, str]
    url: dict[str, str]

    # Templates over words.
    decimal: str
    negative: str
    range: str
    score: str
    fraction: str
    mixed_fraction: str
    rate: str  # one unit per another

    # Templates over digits: the result is read as if it had been written.
    date: str
    clock: list[str]  # on the hour, with minutes, with seconds

    # The first pattern found in "text before<DIGITS>text after" gives the number's form: a template naming
    # CLDR spell-out rules, or one of the extras in numerals.Spellings. Inside the brackets, "_" parts
    # thousands, a leading "," marks decimals, "/" a denominator, "+" part of a telephone number and "#" a
    # Roman numeral; an ordinal keeps its suffix.
    forms: dict[str, str]
    rewrites: dict[str, str] = field(default_factory=dict)  # local shorthand, and how to write it out

    space: str = " "
    decimal_comma: bool = False
    singular_below_two: bool = False
    below_zero: str = ""  # `negative` for temperatures
    with_cents: str = "{} {}"
    scales: dict[str, str] = field(default_factory=dict)  # "Mio." and the like, between a number and its unit
    millions: str = "(?!)"  # pattern of the number words that take `of` before a unit
    of: list[str] = field(default_factory=list)  # before a consonant, before a vowel
    ordinal_suffix: str = "(?!)"
    attached: str = "(?!)"  # pattern of the endings that are said as one word with the number before them
    clock_suffix: str = "(?!)"  # pattern of what may follow a time and is already part of `clock`
    months: list[str] = field(default_factory=lambda: [str(month) for month in range(1, 13)])
    numbered: str = "(?!)"  # pattern of the words after which a lone I, V or X is a numeral
    numbered_ahead: str = "(?!)"  # and of those before which it is

    # A key's final dot is required, and without one a dot is allowed. Lower-case keys match in any case.
    abbreviations: dict[str, str] = field(default_factory=dict)
    closing_abbreviations: dict[str, str] = field(default_factory=dict)  # these may end a sentence
    before_numbers: dict[str, str] = field(default_factory=dict)  # abbreviations only where a number follows
    also_words: list[str] = field(default_factory=list)  # of those, the ones that can end a sentence as words
    initialisms: list[str] = field(default_factory=list)  # spelled out, though they look like words

    def compile(self, pattern: str) -> re.Pattern[str]:
        return re.compile(pattern.replace("MONTH", f"(?i:{'|'.join(self.months)})"))


@cache
def load(code: str) -> Locale:
    settings = tomllib.loads((TABLES / f"{code}.toml").read_text(encoding="utf-8"))
    settings |= {name: _column(name, code) for name in ("units", "currencies", "cents", "symbols")}
    return Locale(code, **settings)


def _column(name: str, code: str) -> dict[str, str]:
    with (TABLES / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {written: row[code] for row in rows if row[code] != "-" for written in row["written"].split()}


def inflect(words: str, plural: bool) -> str:
    return INFLECTION.sub(r"\2" if plural else r"\1", words)


def table(entries: str) -> dict[str, str]:
    """A small mapping written as "key:value key:value"."""
    return dict(entry.split(":") for entry in entries.split())
