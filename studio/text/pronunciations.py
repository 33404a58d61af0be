"""The user's own list of how words and phrases are said."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Mapping

import regex

from studio.errors import InputError
from studio.files import StrPath
from studio.text import decoding
from studio.text.cleaning import clean
from studio.text.english import lexicon
from studio.text.ipa import check_ipa
from studio.text.markup import Fixed
from studio.text.writing import check_scripts

MAX_ENTRIES = 100_000
MAX_LENGTH = 200  # characters on either side of an entry

_LONGEST_LINE = 10_000
_HEADINGS = (
    regex.compile(r"(?i)(?:word|term|phrase|text|written|name|grapheme)s?"),
    regex.compile(r"(?i)(?:pronunciation|respelling|ipa|say|say as|spoken|reading|sound|phoneme)s?"),
)
_ALPHABETIC = r"[\p{Latin}\p{Greek}\p{Cyrillic}\p{Devanagari}\d]"
_START = regex.compile(
    rf"(?<!{_ALPHABETIC}'?){_ALPHABETIC}"
    rf"|(?<!\p{{Hangul}})\p{{Hangul}}|(?!{_ALPHABETIC}|\p{{Hangul}})\S"
)
_INSIDE_WORD = regex.compile(rf"(?<={_ALPHABETIC})(?:'(?!s\b))?{_ALPHABETIC}|(?<=\d)[.,]\d")


def read_pronunciations(path: StrPath, encoding: str | None = None) -> dict[str, str]:
    """One `word = respelling` or `word = /ipa/` a line; a tab, comma or semicolon does for the `=`."""
    return parse_pronunciations(decoding.read_text(path, encoding), f"'{path}'")


def parse_pronunciations(text: str, name: str = "the pronunciation list") -> dict[str, str]:
    entries: dict[str, str] = {}
    separator, columns = "", None
    for number, line in enumerate(text.replace("＝", "=").splitlines(), 1):
        if regex.match(r'\s*(?:#(?!\w+\s*=)|sep=.$)|[\s,;"]*$', line):
            continue
        separator = separator if columns else _separator(line)
        cells = next(csv.reader([line[:_LONGEST_LINE]], delimiter=separator, skipinitialspace=True))
        if not entries and not columns and (columns := _columns(cells)):
            continue
        fields = [cells[index] for index in columns if index < len(cells)] if columns else cells
        try:
            _add(entries, [field for field in fields if field.strip()], line)
        except InputError as error:
            raise InputError(f"Line {number} of {name}: {error}") from None
    return entries


def _separator(line: str) -> str:
    unquoted = regex.sub(r'"[^"]*"', "", line[:_LONGEST_LINE].strip())
    return next((mark for mark in "=\t;," if mark in unquoted), "=")


def _columns(cells: list[str]) -> list[int] | None:
    """Where the word and its pronunciation are, if this is a header row."""
    found = [[i for i, cell in enumerate(cells) if heading.fullmatch(cell.strip())] for heading in _HEADINGS]
    return [indices[0] for indices in found] if all(found) else None


def _add(entries: dict[str, str], fields: list[str], line: str) -> None:
    if len(fields) != 2 or _is_ipa(fields[0].strip()):
        raise InputError(f"Write “{line[:60]}” as “word = respelling” or “word = /ipa/”.")
    word, said = _entry(*fields)
    if entries.setdefault(word, said) != said:
        raise InputError(f"“{word}” is already listed as “{entries[word]}”: keep one of them.")
    _check_size(entries)


def _entry(word: str, said: str) -> tuple[str, str]:
    word, said = (" ".join(clean(side)[0].split()) for side in (word, said))
    if max(len(word), len(said)) > MAX_LENGTH:
        raise InputError(f"The entry for “{word[:40]}” is longer than {MAX_LENGTH} characters.")
    if _is_ipa(said):
        check_ipa(said[1:-1])
    elif said.startswith("/") or regex.search("[ˈˌːɐ-ʯ]", said):
        raise InputError(f"“{said}” looks like IPA: put it between two slashes.")
    elif not word or not any(map(str.isalnum, said)):
        raise InputError(f"The entry “{word} = {said}” needs a word and a way to say it.")
    else:
        check_scripts(said)
    return word.replace("’", "'"), said


def _is_ipa(said: str) -> bool:
    return len(said) > 1 and said[0] == said[-1] == "/"


def _check_size(entries: Mapping[str, str]) -> None:
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"A pronunciation list may have up to {MAX_ENTRIES:,} entries.")


class Pronunciations:
    """Finds the listed words in a sentence, longest first."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        _check_size(entries)
        self._exact = dict(_entry(word, said) for word, said in entries.items())
        self._any_case = {word.lower(): word for word in self._exact}
        self._any_case |= {word: word for word in self._exact if word.islower()}
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for word in self._exact:
            self._lengths[word[0].lower()].add(len(word))

    def respellings(self) -> list[str]:
        return [said for said in self._exact.values() if not _is_ipa(said)]

    def find(self, text: str, start: int, end: int) -> Iterator[Fixed]:
        text = text.replace("’", "'")
        while self._exact and (first := _START.search(text, start, end)):
            start = first.end()
            for length in sorted(self._lengths.get(first[0].lower(), ()), reverse=True):
                stop = first.start() + length
                said = self._said(text[first.start() : stop]) if stop <= end else None
                if said and not _INSIDE_WORD.match(text, stop):
                    kind, value = ("ipa", said[1:-1]) if _is_ipa(said) else ("respelling", said)
                    yield Fixed(first.start(), stop, kind, value)
                    start = stop
                    break

    def _said(self, written: str) -> str | None:
        """An entry with capitals leaves the everyday word alone: "US" does not match "us"."""
        if written in self._exact:
            return self._exact[written]
        listed = self._any_case.get(written.lower())
        if not listed:
            return None
        is_everyday = (
            not listed.islower() and not written.isupper() and lexicon.checked_entry(written.lower())
        )
        return None if is_everyday else self._exact[listed]
