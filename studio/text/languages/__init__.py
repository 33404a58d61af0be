"""Readers for every language but English: a run of one sentence in, a token for each written word out."""

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module

from studio.text.languages.normaliser import normalise
from studio.text.script import Token

OWN_PRONOUNCERS = {"ja": "japanese", "ko": "korean", "zh": "mandarin"}
ABBREVIATIONS: dict[str, frozenset[str]] = {
    code: frozenset() for code in ("es", "fr", "it", "pt", "de", "hi", "ja", "ko", "zh")
}


@cache
def reader(code: str) -> Callable[[str], list[Token]]:
    if code in OWN_PRONOUNCERS:
        read = import_module(f"{__name__}.{OWN_PRONOUNCERS[code]}").read
    else:
        read = partial(import_module(f"{__name__}.espoken").read, code=code)
    return lambda run: read(run, normalise(run, code))


def url_words(code: str) -> dict[str, str]:
    return {".": "", "/": "", "@": ""}
