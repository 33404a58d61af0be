"""Runs of letters: plain words, acronyms, Roman numerals, compounds, and names such as iPhone or B2B."""

import regex

from studio.text.english import lexicon
from studio.text.english.grammar import (
    FUNCTION_WORDS,
    Match,
    is_content,
    text_after,
    text_before,
    word_after,
    word_before,
    word_set,
)
from studio.text.english.numbers import cardinal, in_pairs, ordinal, pluralise
from studio.text.english.rules import Rules, table
from studio.text.figures import roman_value

_NUMBERED = word_set(
    "chapter part book volume vol act scene section article war type phase stage class grade level title "
    "appendix canto psalm episode bowl apollo vatican division tier table figure schedule annex mark"
)
_RULERS = word_set(
    "henry edward george william charles james richard elizabeth mary anne john paul louis philip philippe "
    "napoleon frederick peter catherine alexander nicholas ivan leo pius gregory benedict clement innocent "
    "urban francis ferdinand wilhelm otto ramesses ramses constantine darius felipe carlos gustav alfonso"
)
_SPELLED = word_set(
    "US IT WHO LED ID AM AD ER LA MA PA OS ETA ISO SAT SEC RIP POW COO DOE EST ABS CIS IRA AI UPS ISP DOA "
    "API URL URI EPA IOU ASAP UFO SOS CEO ETC APR ACH PHI PSI"
)
_SAID = table(
    "JSON=jay son, JPEG=jay peg, MPEG=em peg, IEEE=I triple E, NAACP=N double A C P, NCAA=N C double A, "
    "AAA=triple A, WWII|WW2=world war two, WWI|WW1=world war one, iOS=I O S, ok|Ok=okay, SQLite=S Q lite, "
    "WiFi|Wi-Fi|wi-fi|WIFI=wifi, PyPI=pie P I, nginx|Nginx|NGINX=engine X"
)
_PLAINLY_NUMERAL = regex.compile("(?!XXX$)(?:[IVX]{2,}|[IVXL]{3,}|.{4,})")  # unlike CI, MD, XL or MIX
_PREFIXES = word_set("e re co pre de un non anti semi multi mid ex")
_ONSET_SOUNDS = table("c=k, kn=n, wh=w, wr=r, ph=f, q=kw")
_ONSET = "(?:[BCFGP][LR]|[DT][RW]|[CSTW]H|S[CKLMNPTW]|S[CPT]R|QU|[B-DF-HJ-NP-TV-Z])"
_CODA = "(?:[LNRS][DKST]|[CS]H|NG|MP|C[KST]|[BDFGK-NPR-TXZ])"
_SAYABLE = regex.compile(rf"{_ONSET}?(?:[AEIOUY]{{1,2}}[CLMNRSX]?{_ONSET})*[AEIOUY]{{1,2}}{_CODA}?")
_PART = regex.compile(r"\d+|\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|(?:Ma?c(?=\p{Lu}))?\p{L}[^\p{Lu}\d]*")
_LONGER_WORD = regex.compile(r"[\p{L}']{2,}")
_LETTER = r"(?:(?!\p{Greek})[\p{Lu}\p{Ll}\p{Lt}\p{Lo}]\p{M}*+)"
_CHUNK = rf"{_LETTER}(?:{_LETTER}|\d++(?![.,:]\d)|'(?={_LETTER}))*+"

RULES = Rules()


@RULES.add(
    r"(?=[IVXLCDM])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})(?<=\w)('s)?(?![\w'&]|-\w)"
)
def _roman(match: Match, british: bool) -> str | None:
    numeral, owns = match[0].removesuffix("'s"), match[1] or ""
    before, value = word_before(match), roman_value(numeral)
    if numeral == "I" and not (_is_first(match) or _is_heading(match)):
        return None
    if before.lower() in _NUMBERED and (len(numeral) > 1 or numeral in "IVX"):
        return cardinal(value, british) + owns
    if before.lower() in _RULERS and before[0].isupper() and value < 24:
        is_initial = len(numeral) == 1 and regex.match(r"\. \p{Lu}", text_after(match))
        return None if is_initial else f"the {ordinal(value)}{owns}"
    if not _PLAINLY_NUMERAL.fullmatch(numeral) or (numeral in ("IV", "VI") and not is_content(before)):
        return cardinal(value) if _is_heading(match) else None
    if value < 5 and regex.search(r"\p{Lu}\p{Ll}+ (?:\p{Lu}\. )?\p{Lu}\p{Ll}+,? $", text_before(match)):
        return f"the {ordinal(value)}{owns}"
    return (in_pairs(str(value)) if value > 1000 else cardinal(value, british)) + owns


def _is_heading(match: Match) -> bool:
    """As in "XL." or "V. Results", but not "V. Putin" or a lone "C"."""
    if match.start() or not regex.fullmatch("[IVXL]{2,}|[IVX]", match[0]):
        return False
    rest = regex.fullmatch(r"\.?|\. (\p{Lu}\p{L}+).*", text_after(match))
    return bool(rest and (lexicon.is_everyday(rest[1]) if rest[1] else rest[0] or match[0] not in "IX"))


def _is_first(match: Match) -> bool:
    """Tell "Part I covers" and "Elizabeth I was" from "the part I like" and "I told Mary I was late"."""
    before, after = word_before(match), word_after(match)
    if not before[:1].isupper():
        return False
    if before.lower() in _NUMBERED or match[1] or after in ("of", "and", "is", "has"):
        return True
    earlier = text_before(match).split()[-2:-1]
    return (
        not after or not earlier or earlier[0].lower() in ("king", "queen", "pope", "emperor", "of", "under")
    )


@RULES.add(r"(?=[ivx])x{0,3}(?:i[xv]|v?i{0,3})(?![\w'])")
def _small_roman(match: Match, british: bool) -> str | None:
    if text_before(match, 1) + text_after(match, 1) == "()":
        is_numeral = match[0] not in ("v", "x")
    else:
        is_numeral = len(match[0]) > 1 and word_before(match).lower() in _NUMBERED
    return cardinal(roman_value(match[0])) if is_numeral else None


@RULES.add(r"(?i)(?<!\b(?:an?|the) )([b-df-hj-np-tv-z]{1,3})(?=-(?:\1-){0,9}\1[a-z]*[aeiouy])")
def _stammer(match: Match, british: bool) -> str:
    onset = match[0].lower()
    return _ONSET_SOUNDS.get(onset, onset) + "uh"


@RULES.add(r"[vV](?=\d+\.\d)")
def _version(match: Match, british: bool) -> str:
    return "version"


@RULES.add(r"\p{Lu}{1,2}&\p{Lu}(s?)\b")
def _joined_letters(match: Match, british: bool) -> str:
    return " ".join(match[0].removesuffix("s")).replace("&", "and") + ("'s" if match[1] else "")


@RULES.add(
    rf"(?:(?<!\w)'(?=(?i:tis|twas|em|cause|til|bout|n)\b))?{_CHUNK}(?:-(?:{_CHUNK}|(?<!(?:UTC|GMT)-)\d++(?:'?s)?(?![.,:%]?\d|[%\p{{L}}])))*+"
    r"(?:(?<=s|in|\bn|\bo|\bol)'(?!\w))?"
)
def _word(match: Match, british: bool) -> str:
    word = match[0]
    if word.isalpha() and word[1:].islower() and word not in _SAID and lexicon.entry(word, british):
        return word
    chunks = word.split("-")
    if word in _SAID:
        return _SAID[word]
    if len(chunks) > 1 and not word.isupper():
        if lexicon.entry(word, british):
            return word
        if chunks[0].lower() in _PREFIXES and lexicon.is_word(
            closed := chunks[0] + "".join(chunks[1:]).lower()
        ):
            return closed
    shouted = not word.islower() and _is_shouted(match)
    if word == "US" and word_before(match) == "THE":
        return "U S"
    return " ".join(_chunk(chunk, shouted) for chunk in chunks)


def _is_shouted(match: Match) -> bool:
    """Whether the text around is in capitals, so that they are no sign of an acronym."""
    near = _LONGER_WORD.findall(text_before(match))[-1:] + _LONGER_WORD.findall(text_after(match))[:1]
    return all(map(str.isupper, near)) and any(word not in _SPELLED and _is_common(word) for word in near)


def _is_common(word: str) -> bool:
    lower = word.lower()
    if isinstance(lexicon.checked_entry(word), str) and not lexicon.checked_entry(lower):
        return False  # NASA
    if len(word) < 3:
        return lower in FUNCTION_WORDS or lower in ("go", "oh", "hi", "ah")
    return bool(lexicon.checked_entry(lower)) if len(word) == 3 else lexicon.is_word(lower)


def _chunk(chunk: str, shouted: bool) -> str:
    """A word with no hyphen, parted where its case changes or digits begin."""
    if chunk in _SAID:
        return _SAID[chunk]
    if not chunk.isupper() and len(chunk) > 1 and lexicon.checked_entry(chunk):
        return chunk
    if chunk[-2:] in ("'s", "'S") and len(chunk) > 2:
        return "it's" if chunk == "IT'S" else _chunk(chunk[:-2], shouted) + "'s"
    if regex.search(r"\ds$", chunk):
        return pluralise(_chunk(chunk[:-1], shouted))
    if "'" in chunk and not regex.search(r"\d", chunk):
        return chunk.lower() if chunk.isupper() else chunk
    parts = _PART.findall(chunk.replace("'", ""))
    return " ".join(_part(part, shouted and len(parts) == 1) for part in parts)


def _part(part: str, shouted: bool) -> str:
    if part.isdecimal():
        return in_pairs(part)
    if len(part) == 1:
        return part if part == "a" else part.upper()
    if part.isupper():
        return _capitals(part, shouted)
    if part[:-1].isupper() and part.endswith("s") and len(part) > 2:
        return _capitals(part[:-1], False) + "'s"
    unsayable = part.isascii() and not (regex.search("(?i)[aeiouy]", part) or lexicon.noise(part))
    if (unsayable or part.upper() in _SPELLED) and not lexicon.entry(part):
        return " ".join(part.upper())
    return part


def _capitals(word: str, shouted: bool) -> str:
    if word in _SAID:
        return _SAID[word]
    if word in _SPELLED:
        is_word = shouted and (word.lower() in FUNCTION_WORDS or word in ("SAT", "LED", "RIP"))
    elif isinstance(lexicon.checked_entry(word), str) and not _is_common(word):
        return word  # an acronym that the dictionary knows how to say
    else:
        is_word = (
            _is_common(word) or (shouted and lexicon.is_word(word.lower())) or _is_sayable(word, shouted)
        )
    return word.lower() if is_word else " ".join(word)


def _is_sayable(word: str, shouted: bool) -> bool:
    if len(word) < 4 or regex.fullmatch("[AEIOU][^AEIOU]{2}[AEIOU]|[AEIOU]{2}..", word):
        return False
    is_long = len(word) > 5 or shouted or not word.isascii()
    return bool(_SAYABLE.fullmatch(word) or (is_long and regex.search("[AEIOUYÀ-Ý].*[AEIOUYÀ-Ý]", word)))
