"""Readers for every language but English: a run of one sentence in, a token for each written word out."""

import re
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module

from studio.text.languages import locale
from studio.text.languages.normaliser import normalise
from studio.text.script import LANGUAGES, Token

_OWN_PRONOUNCERS = {"ja": "japanese", "ko": "korean", "zh": "mandarin"}
_RELEASED_STOP = re.compile("(?<!s)[ptk](?=[ɹlwj]?[ˈˌ]?[AIOQWYaiuæɑɒɔəɛɜɪʊʌᵻ])")


def _unfinished(code: str) -> frozenset[str]:
    """An abbreviation in several parts counts with and without its spaces, and by its opening parts."""
    tables = locale.load(code)
    keys = [*tables.abbreviations, *tables.before_numbers]
    openings = [
        part for key in (*keys, *tables.closing_abbreviations) for part in key.split()[:-1] if "." in part
    ]
    spellings = [*keys, *(key.replace(" ", "") for key in keys), *openings]
    return frozenset(
        {key.lower().removesuffix(".") for key in spellings} - {*tables.also_words, *tables.units}
    )


# Lower case and without the final dot: the abbreviations whose full stop ends no sentence.
ABBREVIATIONS = {code: _unfinished(code) for code in LANGUAGES if not code.startswith("en")}


@cache
def reader(code: str) -> Callable[[str], list[Token]]:
    """A function from a run in this language to its tokens, which threads may share.

    Letters that the language has no reading for are in no token, so that the caller can deal with them.
    """
    if code in _OWN_PRONOUNCERS:
        read = import_module(f"{__name__}.{_OWN_PRONOUNCERS[code]}").read
    else:
        read = partial(import_module(f"{__name__}.espoken").read, code=code)
    return lambda run: read(run, normalise(run, locale.load(code)))


def url_words(code: str) -> dict[str, str]:
    """What ".", "/" and "@" are called in an address."""
    return dict(locale.load(code).url)


def accented(english: str, host: str) -> str:
    """English phonemes respelled to keep their sound inside a sentence in the language `host`.

    There the backbone hears a flapped t as d or r. Where aspiration is written out, a bare p, t or k
    comes out like b, d or g.
    """
    if host in (*_OWN_PRONOUNCERS, "hi"):
        english = english.replace("T", "t")
    return _RELEASED_STOP.sub(r"\g<0>ʰ", english) if host in _OWN_PRONOUNCERS else english
