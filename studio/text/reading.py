"""Text to sentences of words with their phonemes."""

import re
from collections.abc import Callable, Iterator, Mapping

from studio.errors import InputError
from studio.text.english.lexicon import phonemes
from studio.text.script import PUNCTUATION, SYMBOLS, Sentence, Word

_WORD = re.compile(r"([(“\"]*)(\w+(?:['’]\w+)*)([^\w\s]*)(\s*)")


def read_text(
    text: str,
    language: str | None = None,
    pronunciations: Mapping[str, str] | None = None,
    voice_language: Callable[[str | None], str] = lambda name: "en-us",
) -> Iterator[Sentence]:
    if not _WORD.search(text):
        raise InputError("There is nothing to say: the text has no words.")
    code = language or voice_language(None)
    return (
        Sentence(_words(sentence, code), opens_paragraph=index == 0)
        for paragraph in re.split(r"\n\s*\n", text)
        for index, sentence in enumerate(re.split(r"(?<=[.!?])(?<!Mr\.)(?<!Mrs\.)(?<!Dr\.)\s+", paragraph))
        if _WORD.search(sentence)
    )


def _words(sentence: str, code: str) -> tuple[Word, ...]:
    found = list(_WORD.finditer(sentence))
    words: list[Word] = []
    for match in reversed(found):
        before, text, marks, _ = match.groups()
        after = "".join(mark for mark in marks if mark in PUNCTUATION)
        vowel = bool(words) and words[-1].phonemes.lstrip("ˈˌ")[:1] in "AIOQWYaiuæɑɐɒɔəɛɜɪʊʌᵻ"
        weak = {
            "the": "ði" if vowel else "ðə",
            "to": "tʊ" if vowel else "tə",
            "a": "ɐ",
            "an": "ɐn",
            "i": "ˌI",
        }
        sound = (not after and weak.get(text.lower())) or phonemes(text.replace("’", "'"), code == "en-gb")
        sound = "".join(symbol for symbol in sound if symbol in SYMBOLS)
        after = after + " " if words else after or "."
        words.append(Word(text, match[0], text, sound, code, before, after))
    return tuple(reversed(words))
