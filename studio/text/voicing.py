"""One sentence's text to tokens: hands each run to its language's reader and sees that no word is lost."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import regex

from studio.errors import InputError
from studio.text import english, languages
from studio.text.addresses import ENGLISH_WORDS, spoken_address
from studio.text.english.grammar import FUNCTION_WORDS
from studio.text.ipa import user_symbols, with_stress
from studio.text.markup import Fixed
from studio.text.script import LANGUAGES, MAX_WORD_SYMBOLS, SYMBOLS, Token, as_ipa
from studio.text.writing import Run, is_japanese, runs

_UNKNOWN_SYMBOL = regex.compile(f"[^{regex.escape(SYMBOLS)}]")
_LETTERS = regex.compile(r"(?:(?![\p{Lm}ºª⁰¹²³⁴-⁹])[\p{L}\p{N}]\p{M}*)+")
_NOT_FOR_ENGLISH = regex.compile(r"[^\p{Latin}\p{Greek}\p{Common}\p{M}\d]")
_ROOM = MAX_WORD_SYMBOLS - 10  # the rest is for punctuation


class Voiced(NamedTuple):
    token: Token
    language: str
    joins_next: bool = False


class Setting(NamedTuple):
    """The languages that settle what the script cannot."""

    latin: str
    han: str
    default: str  # for a sentence with no letters


def voice(text: str, fixed: list[Fixed], setting: Setting) -> list[Voiced]:
    """The tokens in order. Each has phonemes, all of them backbone symbols, and few enough for one pass."""
    if is_japanese(text):
        setting = setting._replace(han="ja")
    found: list[Voiced] = []
    for run in _runs(text, fixed, setting):
        inside = [span for span in fixed if run.start <= span.start < run.end]
        given = [_given(text, span, run.language, setting) for span in inside]
        found += _read_run(text, run, given)
    return [piece for item in _accented(found, fixed) for piece in _fitted(item)]


def _accented(found: list[Voiced], fixed: list[Fixed]) -> Iterator[Voiced]:
    """English words keep their sound where at least half of the sentence is in one other language."""
    others = Counter(item.language for item in found if not item.language.startswith("en"))
    host = next((language for language, count in others.items() if 2 * count >= len(found)), None)
    exact = {span.start for span in fixed if span.kind == "ipa"}
    for item in found:
        token = item.token
        if host and item.language.startswith("en") and token.start not in exact:
            token = token._replace(phonemes=languages.accented(token.phonemes, host))
        yield item._replace(token=token)


def _runs(text: str, fixed: list[Fixed], setting: Setting) -> Iterator[Run]:
    """Runs that never part a fixed stretch. An address is read in the language around it."""
    for span in fixed:
        if span.kind == "address":
            text = text[: span.start] + "0" * (span.end - span.start) + text[span.end :]
    start = 0
    for run in runs(text, *setting):
        end = max([run.end, *(span.end for span in fixed if span.start < run.end)])
        if end > start:
            yield Run(start, end, run.language)
            start = end


def _given(text: str, span: Fixed, language: str, setting: Setting) -> Voiced:
    if span.kind == "ipa":
        written = text[span.start : span.end]
        return Voiced(
            Token(span.start, span.end, written, _from_ipa(written, span.value, language)), language
        )
    said = span.value
    if span.kind == "address":
        said = spoken_address(
            said, ENGLISH_WORDS if language.startswith("en") else languages.url_words(language)
        )
    parts = voice(said, [], setting._replace(default=language))
    if parts and span.kind == "respelling":
        language = parts[0].language
    spoken = " ".join(part.token.spoken for part in parts)
    phonemes = "".join(part.token.phonemes + " " * (not part.joins_next) for part in parts).strip()
    return Voiced(Token(span.start, span.end, spoken, phonemes), language)


def _from_ipa(written: str, ipa: str, language: str) -> str:
    """Dictionaries mark no stress on one syllable, so it is added unless the word is meant to have none."""
    symbols = user_symbols(ipa, language)
    if not language.startswith("en"):
        return symbols
    own = " ".join(token.phonemes for token in english.read(written, language == "en-gb"))
    if as_ipa(own) == ipa:
        return own
    return symbols if "ˌ" in symbols or written.lower() in FUNCTION_WORDS else with_stress(symbols, "ˈ")


def _moved(token: Token, offset: int) -> Token:
    return token._replace(start=token.start + offset, end=token.end + offset)


def _read_run(text: str, run: Run, given: list[Voiced]) -> Iterator[Voiced]:
    if run.language.startswith("en"):
        goes_on = " " if run.end < len(text) and text[run.end - 1].isalpha() else ""
        part = text[run.start : run.end] + goes_on if run.end < len(text) else text[run.start :].rstrip()
        tokens = english.read(
            part, run.language == "en-gb", [_moved(item.token, -run.start) for item in given]
        )
        own = {item.token.start: item.language for item in given}
        for token in tokens:
            yield Voiced(_moved(token, run.start), own.get(token.start + run.start, run.language))
        return
    start = run.start
    for item in given:
        yield from _read_other(text, Run(start, item.token.start, run.language))
        yield item
        start = item.token.end
    yield from _read_other(text, run._replace(start=start))


def _read_other(text: str, run: Run) -> Iterator[Voiced]:
    part = text[run.start : run.end]
    position = run.start
    for found in languages.reader(run.language)(part) if part.strip() else []:
        token = _moved(found, run.start)
        yield from _left_over(text, run._replace(start=position, end=token.start))
        yield Voiced(token, run.language, token.phonemes.endswith("-"))
        position = token.end
    yield from _left_over(text, run._replace(start=position))


def _left_over(text: str, gap: Run) -> Iterator[Voiced]:
    """Letters and digits that a reader passed over are read as English, or else reported."""
    for word in _LETTERS.finditer(text, gap.start, gap.end):
        if not _NOT_FOR_ENGLISH.search(word[0]):
            yield from (Voiced(_moved(token, word.start()), "en-us") for token in english.read(word[0]))
        elif len(word[0]) > 1:
            for index in range(*word.span()):  # one unknown character can hide its neighbours
                yield from _read_other(text, Run(index, index + 1, gap.language))
        else:
            raise InputError(
                f"“{word[0]}” in “{text[max(word.start() - 10, 0) : word.end() + 10].strip()}” has no known "
                f"reading in {LANGUAGES[gap.language]}: add it to the pronunciation list or give its sound "
                "as [word](/ipa/)."
            )


def _fitted(item: Voiced) -> Iterator[Voiced]:
    """Keep to the backbone's symbols, and part a word too long for one pass, such as a hundred digits."""
    start, end, spoken, phonemes = item.token
    phonemes = " ".join(_UNKNOWN_SYMBOL.sub("", phonemes).split())
    if len(phonemes) <= _ROOM:
        if phonemes:
            yield item._replace(token=Token(start, end, spoken, phonemes))
        return
    pieces = regex.findall(rf"\S.{{0,{_ROOM - 1}}}(?= |$)|\S{{{_ROOM}}}", phonemes)
    words, count = spoken.split(), len(pieces)
    for index, piece in enumerate(pieces):
        first, last = (start + (end - start) * edge // count for edge in (index, index + 1))
        share = words[len(words) * index // count : len(words) * (index + 1) // count]
        yield Voiced(Token(first, last, " ".join(share), piece), item.language)
