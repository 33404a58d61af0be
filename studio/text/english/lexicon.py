"""One English word to backbone symbols: misaki's dictionaries first, then its stem, then espeak-ng."""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import resources

from studio.text import espeak
from studio.text.ipa import english_symbols, with_stress

Entry = str | dict[str, str | None]  # a heteronym's readings are keyed by part of speech

_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_CLITICS = {"'ll": "əl", "'d": "d", "'ve": "əv", "'re": "ə", "'": ""}
_SOUNDS_LIKE = {"cetera": "sˈɛtəɹə", "re": "ɹˌi", "de": "də"}  # the same in both accents
_NOISES = {
    "s+h+": "ʃ",
    "h+m+": "hmm",
    "h+m+p+[hf]+": "hˈʌmf",
    "gr{2,}": "ɡɹˈɜɹ",
    "br{2,}": "bɹˈɜɹ",
    "tsk": "tˈɪsk",
    "z{3,}": "zz",
    "a+h{2,}": "ˈɑ",
    "a+w{2,}": "ˈɔ",
}
_NOISE = re.compile("|".join(f"({spelling})" for spelling in _NOISES))


@cache
def _dictionary(british: bool, grade: str) -> dict[str, Entry]:
    name = f"{'gb' if british else 'us'}_{grade}.json"
    return json.loads((resources.files("misaki") / "data" / name).read_bytes())


def checked_entry(word: str, british: bool = False) -> Entry | None:
    """The entry for exactly this spelling in the smaller, more reliable dictionary."""
    return _dictionary(british, "gold").get(word)


def entry(word: str, british: bool = False) -> Entry | None:
    for grade in ("gold", "silver"):
        for form in (word, word.lower(), word.capitalize()):
            if found := _dictionary(british, grade).get(form):
                return found
    return None


def is_word(word: str) -> bool:
    """Whether the dictionaries have the word, or the stem that it is a form of."""
    return _look_up(word, False, "") is not None


def is_everyday(word: str) -> bool:
    """Whether it is a common word, or the plural of one, and not only a name."""
    return bool(checked_entry(word.lower()) or checked_entry(word.lower().removesuffix("s")))


def noise(word: str) -> str | None:
    """The sound of an interjection that may be spelled at any length, such as "shhh"."""
    found = _NOISE.fullmatch(word.lower())
    return list(_NOISES.values())[found.lastindex - 1] if found and found.lastindex else None


@lru_cache(maxsize=20_000)
def phonemes(word: str, british: bool, tag: str = "") -> str:
    """`tag` picks among a heteronym's readings: NOUN, VERB, ADJ, VBD and so on, or None before a pause."""
    found = (
        _SOUNDS_LIKE.get(word.lower())
        or noise(word)
        or _look_up(word, british, tag)
        or (word.isascii() and word.endswith("'s") and plural(phonemes(word[:-2], british), british))
        or ("é" not in word and _look_up(_unaccented(word), british, tag))
        or _drawn_out(word, british)
        or _guess(word, british)
    )
    return found.replace("ɾ", "T").replace("ʔ", "t")  # as the backbone was trained


def spell(letters: str, british: bool) -> str:
    """Letter names run together, with the main stress on the last."""
    names = [phonemes(letter, british) for letter in letters.upper()]
    return "".join(name.replace("ˈ", "ˌ") for name in names[:-1]) + with_stress(names[-1], "ˈ")


def plural(sound: str, british: bool) -> str:
    if sound.endswith(tuple("szʃʒʧʤ")):
        return sound + ("ɪz" if british else "ᵻz")
    return sound + ("s" if sound.endswith(tuple("ptkfθ")) else "z")


def _inflect(sound: str, ending: str, british: bool) -> str:
    if ending in ("s", "'s"):
        return plural(sound, british)
    if ending in _CLITICS:
        return sound + _CLITICS[ending]
    if ending == "ed" and sound[-1] not in "td":
        return sound + ("t" if sound[-1] in "pkfθsʃʧ" else "d")
    if british:
        linked = sound + "ɹ" if sound.endswith(("ə", "ɑː", "ɔː", "ɜː", "ɛː")) else sound
        return linked + ("ɪd" if ending == "ed" else "ɪŋ")
    return re.sub("(?<=[AIOWYiuæɑəɛɪɹʊʌ])t$", "ɾ", sound) + ("ᵻd" if ending == "ed" else "ɪŋ")


def _stems(word: str) -> Iterator[tuple[str, str]]:
    """The stems that a word may have been made from, likeliest first, each with its ending."""
    for ending in ("'s", *_CLITICS):
        if word.endswith(ending):
            yield word.removesuffix(ending), ending
    if len(word) < 4 or word.endswith("ss"):
        return
    for ending in ("s", "ed", "ing"):
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 3:
            continue
        if ending == "s":
            forms = [stem, re.sub("ie$", "y", stem), re.sub("(?<=[sxzho])e$", "", stem)]
        else:
            forms = [stem + "e", stem, re.sub("i$", "y", stem), re.sub(r"(.)\1$", r"\1", stem)]
        yield from ((form, ending) for form in forms)


def _reading(found: Entry | None, tag: str) -> str | None:
    return found.get(tag) or found["DEFAULT"] if isinstance(found, dict) else found


def _look_up(word: str, british: bool, tag: str) -> str | None:
    if word.endswith("in'") and (full := _look_up(word[:-1] + "g", british, "VERB")):
        return full[:-1] + "n"
    if found := _reading(entry(word, british), tag):
        return found
    for stem, ending in _stems(word):
        if found := _reading(entry(stem, british), "VERB" if ending in ("ed", "ing") else tag):
            return _inflect(found, ending, british)
    return None


def _drawn_out(word: str, british: bool) -> str | None:
    """As in "soooo" and "yesss"."""
    shorter = (re.sub(r"(.)\1{2,}", kept, word) for kept in (r"\1", r"\1\1"))
    return next(filter(None, (_look_up(form, british, "") for form in shorter if form != word)), None)


def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFD", word.translate(_PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _guess(word: str, british: bool) -> str:
    # espeak-ng knows the accents of western Europe and names any other accented letter aloud.
    plain = "".join(letter if letter <= "ÿ" else _unaccented(letter) for letter in word.lower())
    pieces = re.findall(".{1,60}", plain)  # it cuts longer words short
    sound = espeak.ipa(" ".join(pieces), "en" if british else "en-us")
    sound = sound.replace("ɐ", "ə").replace("x", "k").replace("ʲ", "").replace("\u0303", "")
    if not sound:  # a letter that it does not know
        sound = espeak.ipa(unicodedata.name(word[0], "letter").lower(), "en" if british else "en-us")
    return english_symbols(re.sub(r"əl\b", "ᵊl", sound), british)
