"""Which of a file's lines are sung, and whose words they have."""

import re
from collections import defaultdict
from collections.abc import Sequence

from studio.errors import InputError
from studio.score.editing import check_count
from studio.score.harmony import partners, whole_words
from studio.score.sheet import MAX_VERSES, Line, Written, melody
from studio.score.syllables import Syllable

PartName = int | str  # its number from 1, or its name

_VOCAL = re.compile(
    r"vo[ciz]|voix|vox|melod|sing|sopran|lead|gesang|canto|chant|歌|旋律|メロ|ボーカル|보컬|멜로디", re.I
)
_CHORAL = re.compile(
    r"(sopran[oi]?|mezzo|(contr)?alt[oi]?|t[eé]nor[ei]?|bar[iy]tone?|bass[eoi]?)s?[ \dI.]*", re.I
)
_PLAYED = re.compile(
    r"pian|klav|keyb|org[ae]|synth|g[u]?itar|harp|viol|cello|string|fl[uö]t|obo|clarinet|bassoon|sax|horn"
    r"|tr[ou]m[bp]|tuba|accomp|ピアノ|钢琴|피아노|伴奏",
    re.I,
)


def choose_part(names: Sequence[str], part: PartName) -> int:
    """The index of the part with this number, this name, or a name that alone holds these letters."""
    wanted = str(part).strip().casefold()
    for matches in (
        [at for at in range(len(names)) if str(at + 1) == wanted],
        [at for at, name in enumerate(names) if name.casefold() == wanted],
        [at for at, name in enumerate(names) if wanted in name.casefold() and not wanted.isdigit()],
    ):
        if len(matches) == 1:
            return matches[0]
    listed = ", ".join(f"{number} ({name})" for number, name in enumerate(names, 1))
    raise InputError(f"There is no one part '{part}': choose from {listed}.")


def lead_of(lines: Sequence[Line]) -> int:
    """The first line with more than stray words, or else the first that is named like a voice."""
    counts = [line.syllables for line in lines]
    if most := max(counts):
        return next(at for at, count in enumerate(counts) if count >= most / 5)
    return next((at for at, line in enumerate(lines) if _VOCAL.search(line.name)), 0)


def vocal_parts(lines: Sequence[Line], lead: int) -> list[int]:
    """The lead, and then every other line that a singer would take."""
    tune = melody(lines[lead].notes)[0]
    return [lead, *(at for at, line in enumerate(lines) if at != lead and _is_vocal(line, tune))]


def _is_vocal(line: Line, tune: list[Written]) -> bool:
    top, under = melody(line.notes)
    if _PLAYED.search(line.name):
        return line.syllables > len(top) / 2
    if line.syllables or _VOCAL.search(line.name):
        return True
    if len(under) > len(top) / 5:
        return False
    is_busier = len(top) > 1.2 * len(tune)
    words = [note for note in tune if note.has_syllable] or tune
    return bool(_CHORAL.fullmatch(line.name) or (not is_busier and partners(top, words)))


def borrow_words(notes: list[Written], lead: list[Written]) -> bool:
    """A hymn prints its words once, for all the voices that move with the tune."""
    worded = sorted((note for note in lead if note.has_syllable), key=lambda note: note.start)
    found = partners(notes, worded)
    verses = defaultdict[int, dict[int, bool]](dict)
    for index, note in enumerate(worded):
        for verse, word in note.words.items():
            if word.text:
                verses[verse][index] = word.joins_next
    check_count(len(verses), MAX_VERSES, "verses")
    for verse, joins in verses.items():
        whole = whole_words(found, joins)
        for at, index in found.items():
            if index in joins:  # an empty syllable holds the note, where a missing one takes another verse's
                word = worded[index].words[verse] if at in whole else Syllable("")
                notes[at].words = notes[at].words | {verse: word}
    return bool(found)
