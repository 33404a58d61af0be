"""English, American and British: written forms to spoken words, then words to phonemes in context."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from studio.text.english import (
    abbreviations,
    dates,
    heteronyms,
    lexicon,
    numerals,
    quantities,
    symbols,
    words,
)
from studio.text.english.grammar import FUNCTION_WORDS, is_content
from studio.text.english.heteronyms import PAUSE
from studio.text.ipa import VOWELS, with_stress
from studio.text.script import Token

_LETTER_RULES = [*abbreviations.RULES, *words.RULES, *symbols.RULES]
_RULES = [*dates.RULES, *quantities.RULES, *numerals.RULES, *_LETTER_RULES]
_PLAIN_START = regex.compile(rf"(?!(?:{quantities.CURRENCY}) ?\d|(?<=\d\w*\W? ?)x)\p{{L}}")
_START = regex.compile(r"[^\s,;?—“”]")
_SPOKEN_WORD = regex.compile(r"\p{Lu}(?: \p{Lu}(?![\w-]))*(?:'s)?(?![\w'-])|[^\s,]+|,")
_LETTERS = regex.compile(r"(\p{Lu}(?: \p{Lu})*)('s)?")
_PAUSE = regex.compile(r"[,;:!?—–…()]|\.\.| - |--")
_APOSTROPHES = str.maketrans("’‘", "''")
_ARTICLES = {"a": "ɐ", "an": "ɐn", "am": "ɐm"}


class _Spoken(NamedTuple):
    word: str
    token: int | None = None  # None for punctuation between tokens


def read(text: str, british: bool = False, given: Sequence[Token] = ()) -> list[Token]:
    """The tokens of a run of English. Those in `given` are kept, and serve the others as context."""
    text = text.translate(_APOSTROPHES)
    tokens = list(_tokens(text, british, given))
    spoken = list(_spoken_words(text, tokens))
    lower = [item.word.lower() for item in spoken]
    sounds: list[list[str]] = [[] for _ in tokens]
    following = ""
    for index, (word, number) in reversed(list(enumerate(spoken))):
        if number is None or word == PAUSE:
            sound = PAUSE
        else:
            token = tokens[number]
            written = text[token.start : token.end]
            sound = token.phonemes or _sound(word, written, lower, index, following, british)
        if number is not None:
            sounds[number].append(sound)
        following = "" if sound == PAUSE else sound
    return [
        token._replace(phonemes=" ".join(reversed(parts)).replace(" ,", ","))
        for token, parts in zip(tokens, sounds, strict=True)
    ]


def _tokens(text: str, british: bool, given: Sequence[Token]) -> Iterator[Token]:
    position = 0
    for token in given:
        yield from _scan(text, position, token.start, british)
        if regex.match(r"'s\b", text[token.end : token.end + 3]):
            token = Token(
                token.start, token.end + 2, token.spoken + "'s", lexicon.plural(token.phonemes, british)
            )
        yield token
        position = token.end
    yield from _scan(text, position, len(text), british)


def _scan(text: str, position: int, end: int, british: bool) -> Iterator[Token]:
    while position < end and (start := _START.search(text, position, end)):
        position = start.end()
        for pattern, say in _LETTER_RULES if _PLAIN_START.match(text, start.start()) else _RULES:
            match = pattern.match(text, start.start(), end)
            if match and (spoken := say(match, british)):
                yield Token(match.start(), match.end(), " ".join(spoken.split()), "")
                position = match.end()
                break


def _spoken_words(text: str, tokens: list[Token]) -> Iterator[_Spoken]:
    position = 0
    for number, token in enumerate(tokens):
        if _PAUSE.search(text, position, token.start):
            yield _Spoken(PAUSE)
        parts = [token.spoken] if token.phonemes else _SPOKEN_WORD.findall(token.spoken)
        yield from (_Spoken(part, number) for part in parts)
        position = token.end
    if text[position:] == " ":
        yield _Spoken("")  # the sentence goes on in another language


def _sound(word: str, written: str, lower: list[str], index: int, following: str, british: bool) -> str:
    """`following` is the sound of the next word, or "" ahead of a pause."""
    key = lower[index]
    if written == "I":
        return "ˌI"
    if key == "a" and _is_article(word, written, lower, index):
        return "ɐ"
    if letters := _LETTERS.fullmatch("A" if key == "a" else word):
        sound = lexicon.spell(letters[1].replace(" ", ""), british)
        return lexicon.plural(sound, british) if letters[2] else sound
    if following and (weak := _weak_form(key, following)):
        return weak
    tag = "" if following else "None"
    found = lexicon.entry(word, british)
    if heteronyms.has_cues(key) or (isinstance(found, dict) and "None" not in found):
        tag = heteronyms.reading(lower, index)
        if tag.islower():
            word, tag = tag, ""
        elif tag == "NOUN" and isinstance(found, dict) and "NOUN" not in found:
            tag = "ADJ"  # where a noun would stand, the adjective is likelier than the verb
    sound = lexicon.phonemes(word, british, tag)
    if key == "in" and not following:
        return with_stress(sound, "ˈ")
    return with_stress(sound, "ˌ") if written[0].isupper() else sound  # as the backbone was trained


def _weak_form(word: str, following: str) -> str | None:
    before_vowel = following.lstrip("ˈˌ")[:1] in VOWELS
    if word == "the":
        return "ði" if before_vowel else "ðə"
    if word == "to":
        return "tʊ" if before_vowel else "tə"
    return "ɪn" if word == "in" else _ARTICLES.get(word)


def _is_article(word: str, written: str, lower: list[str], index: int) -> bool:
    previous = lower[index - 1] if index else PAUSE
    following = lower[index + 1] if index + 1 < len(lower) else PAUSE
    if following in (PAUSE, "and", "or", "is", "to", "plus", "minus", "times", "equals", "squared"):
        return False
    if word == "a":
        return True
    could_be = written == "A" and (is_content(following) or following in ("few", "very", "more", "most"))
    return could_be and (previous == PAUSE or previous in FUNCTION_WORDS - {"an", "the", "and", "or"})
