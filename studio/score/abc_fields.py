"""The fields of an ABC tune: keys, metres, tempos and words."""

import html
import re
import unicodedata

from studio.errors import InputError
from studio.score.sheet import Written, syllable

_MODES = {"mix": -1, "dor": -2, "m": -3, "min": -3, "aeo": -3, "phr": -4, "loc": -5, "lyd": 1}
_FIFTHS = "FCGDAEB"
_ACCENTS = dict(zip("`'^~\"cuvH", "\u0300\u0301\u0302\u0303\u0308\u0327\u0306\u030c\u030b", strict=True))
_LETTERS = {"ss": "ß", "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "aa": "å", "AA": "Å", "/o": "ø", "/O": "Ø"}
_ESCAPE = re.compile(r"\\(?:u([0-9a-cA-CeEfF][0-9a-fA-F]{3}|[dD][0-7][0-9a-fA-F]{2})|(..))")
_LYRIC = re.compile(r"((?:\\-|[^\s\-_*|])++)(-?)|([-_*|])")


def accidental(signs: str) -> int:
    return signs.count("^") - signs.count("_")


def key_signature(value: str) -> dict[str, int] | None:
    """The semitones by which each letter is altered, or None if the field sets only a clef."""
    if value.lower().startswith(("none", "hp")):
        return {"F": 1, "C": 1} if value.lower().startswith("hp") else {}
    found = re.match(r"([A-G])([#b♯♭]?) ?([A-Za-z]*+(?!=))?", value)
    if not found:
        return None
    mode = (found[3] or "").lower()[:3]
    sharps = _FIFTHS.index(found[1]) - 1 + {"": 0, "#": 7, "♯": 7}.get(found[2], -7) + _MODES.get(mode, 0)
    key = {} if mode == "exp" else {letter: (sharps - place + 6) // 7 for place, letter in enumerate(_FIFTHS)}
    extra = re.findall(r"(?<!\S)([_^]{1,2}|=)([A-Ga-g])(?![a-z]{2})", value)
    return key | {letter.upper(): accidental(signs) for signs, letter in extra}


def shifts(value: str) -> dict[str, int]:
    """The semitones by which a K: or V: field's clef, octave and transposition each move the sound."""
    found = {}
    if clef := re.search(r"(?:clef=[A-Za-z]+|\b(?:treble|bass|tenor|alto))\d?([-+]8)?", value):
        found["clef"] = int(clef[1] or 0) * 12 // 8
    for name, amount in re.findall(r"\b(octave|transpose)=([-+]?\d{1,2})", value):
        found[name] = int(amount) * (12 if name == "octave" else 1)
    return found


def meter(value: str) -> tuple[int, int] | None:
    if found := re.match(r"\(?([\d+ ]{1,12})\)?/ ?([1-9]\d?)", value):
        return sum(map(int, re.findall(r"\d+", found[1]))), int(found[2])
    return {"C": (4, 4), "C|": (2, 2)}.get(value)


def quarters(value: str) -> float:
    """The sum of fractions of a whole note, such as "1/4 1/8"."""
    fractions = re.findall(r"(\d{1,4}) ?/ ?([1-9]\d{0,3})", value)
    return sum(4 * int(top) / int(bottom) for top, bottom in fractions)


def tempo(value: str, unit: float) -> float | None:
    beat, _, rate = re.sub(r'"[^"]*"', "", value).rpartition("=")
    found = re.search(r"\d{1,6}(?:\.\d{1,6})?", rate)
    return float(found[0]) * (quarters(beat) or unit) if found else None


def multiple(text: str) -> float:
    """A note's length in units, from "3", "/", "//" or "3/2"."""
    top, *bottoms = text.split("/")
    if len(text) > 12 or any(part and not int(part) for part in bottoms):
        raise InputError(f"The score is damaged: a note cannot have the length '{text:.20}'.")
    length = float(top or 1)
    for bottom in bottoms:
        length /= int(bottom or 2)
    return length


def unescaped(text: str) -> str:
    def letter(found: re.Match[str]) -> str:
        if found[1]:
            return chr(int(found[1], 16))
        if found[2][0] in _ACCENTS and found[2][1].isalpha():
            return unicodedata.normalize("NFC", found[2][1] + _ACCENTS[found[2][0]])
        return _LETTERS.get(found[2], found[0])

    return re.sub(r"&#?\w{1,8};", lambda found: html.unescape(found[0]), _ESCAPE.sub(letter, text)).replace(
        "\\%", "%"
    )


def lyric_slots(text: str) -> list[tuple[str, bool]]:
    """What a w: line puts under each note, and whether its word goes on. "|" moves on to the next bar."""
    slots: list[tuple[str, bool]] = []
    last = None
    for word, hyphen, sign in _LYRIC.findall(unescaped(text)):
        if sign == "-" and last is not None:
            slots[last] = (slots[last][0], True)
        if word:
            last = len(slots)
        slots.append((word.replace("~", " ").replace("\\-", "-") or sign, bool(hyphen)))
    return slots


def align(slots: list[tuple[str, bool]], notes: list[tuple[int, Written]], verse: int) -> int:
    """Put the words under the notes, which come with their bars' numbers. Returns how many found no note."""
    at, left, bar = 0, 0, None
    for text, joins in slots:
        if text == "|":
            while at < len(notes) and notes[at][0] == bar:
                at += 1
            bar = notes[at][0] if at < len(notes) and bar is not None else None
        elif at < len(notes):
            bar, note = notes[at]
            note.words[verse] = syllable(text, joins)
            at += 1
        else:
            left += bool(syllable(text).text)
    return left
