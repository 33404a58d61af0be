"""Typed lyrics cut into the syllables that take a note each."""

import unicodedata
from itertools import pairwise
from typing import NamedTuple

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}"  # scripts in which one sign takes one note

_PIECE = regex.compile(
    rf"(?P<hold>[_ー])|(?P<hyphen>[-‐‑])|(?P<space>\s+)|(?P<sign>[{UNSPACED}][ゃゅょぁぃぅぇぉゎャュョァィゥェォヮ]?)"
    rf"|(?P<word>['’]?(?![{UNSPACED}ー])[\p{{L}}\p{{N}}](?:(?![{UNSPACED}ー])[\p{{L}}\p{{N}}\p{{M}}'’‿])*+)"
    r"|(?P<mark>.)"
)
_VOWELS = regex.compile(r"(?:(?<!q)u|[aeioäöüàáâãèéêëìíîïòóôõùúûœæ]|y(?![aeiou]))+")
_HIATUS = regex.compile(r"(?<=[aeiou])(?=ing)|(?<=[^cgst]i)(?=[aou])|(?<=[^g]u)(?=a)|(?<=i)(?=et$)")
_SILENT_E = regex.compile(
    r"(?<![^aeiouyl]l)e(?=$)|(?<![^aeiouyl]l|[cgsxz]|[cs]h)e(?=s$)|(?<![^aeiouyl]l|[td])e(?=d$)"
    r"|(?<=[aeiou][^aeiou])e(?=(?:ly|ful|less|ness|ment|thing|times?|where|how|land)$)"
    r"|(?<=^ev)e(?=ry)|(?<=[gq])ue$"
)
_ONSET = regex.compile(r"(?:[bcdfgpt][rl]|s?ch|[stpw]h|qu|ck|.)?$")
_AKSHARA = regex.compile(r"(?:[क-ह]़?्)*(?:[क-ह]़?[ा-ौ]|[ऄ-औ]|[क-ह](?!़?[्]|़?$))")


class Syllable(NamedTuple):
    text: str | None  # None holds the one before
    joins_next: bool = False


def typed_syllables(text: str, language: str | None, notes: int) -> list[Syllable]:
    """With no language named, a final e is silent as in English, unless sounding it fills the notes."""
    text = unicodedata.normalize("NFKC", text.replace("\ufeff", ""))
    english = language is None or language.startswith("en")
    syllables = _syllables(text, english)
    if language is None and len(syllables) < notes and len(other := _syllables(text, False)) == notes:
        return other
    return syllables


def _syllables(text: str, english: bool) -> list[Syllable]:
    pieces = [(piece.lastgroup, piece[0]) for piece in _PIECE.finditer(text)]
    found: list[Syllable] = []
    last, opening, before = -1, "", "space"  # the last syllable with text, marks ahead, the kind before
    for at, (kind, piece) in enumerate(pieces):
        if kind == "hold":
            found.append(Syllable(None))
            if piece == "ー" and before == "sign":
                continue
        elif kind == "mark" and before == "space":
            opening = piece if unicodedata.category(piece) in ("Ps", "Pi") or piece in '"¿¡' else ""
            continue
        elif kind in ("hyphen", "mark") and last >= 0:
            mark = piece if kind == "mark" and len(found[last].text or "") < 40 else ""
            found[last] = Syllable(f"{found[last].text}{mark}", kind == "hyphen")
        elif kind in ("sign", "word"):
            if kind == before == "sign":
                found[last] = Syllable(found[last].text, True)
            hyphened = before == "hyphen" or (at + 1 < len(pieces) and pieces[at + 1][0] == "hyphen")
            parts = [piece] if kind == "sign" or hyphened else split_word(piece, english)
            parts[0], opening = opening + parts[0], ""
            found += [Syllable(part, number < len(parts)) for number, part in enumerate(parts, 1)]
            last = len(found) - 1
        before = kind
    if last >= 0:
        found[last] = Syllable(found[last].text)
    return found


def split_word(word: str, english: bool = True) -> list[str]:
    """One part for each sounded group of vowels. The consonant that can open a syllable goes with it."""
    letters = "".join(letter.lower()[0] for letter in word)
    if "‿" in word or len(word) > 60:
        return [word]
    cuts = [found.start() for found in _AKSHARA.finditer(word)][1:]
    if english:
        letters = _SILENT_E.sub(lambda silent: "." * len(silent[0]), regex.sub("['’]s$", "s", letters))
        cuts += [found.start() for found in _HIATUS.finditer(letters)]
    for first, second in pairwise(_VOWELS.finditer(letters)):
        onset = _ONSET.search(letters, first.end(), second.start())
        cuts.append(onset.end() if onset[0] in ("ck", "x") else onset.start())
    return [word[start:end] for start, end in pairwise([0, *sorted(set(cuts)), len(word)])]
