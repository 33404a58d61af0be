"""From the written sheet to the line that is sung: one part, one verse to a pass, and times in seconds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from studio.errors import InputError
from studio.score.editing import MAX_NOTES, MIN_NOTE_SECONDS, TEMPOS, TempoMap, check_count, checked, is_meter
from studio.score.model import DEFAULT_TEMPO, Note, Score
from studio.score.repeats import played
from studio.score.sheet import MAX_LINES, MAX_VERSES, SLACK, Bar, Line, Sheet, Written, check_written, melody
from studio.score.source import UNREADABLE, unknown_encoding

_VOCAL = re.compile(
    r"vo[ciz]|voix|vox|melod|sing|sopran|lead|gesang|canto|chant|歌|旋律|メロ|ボーカル|보컬|멜로디", re.I
)

Order = list[tuple[Bar, int]]


def performed(sheet: Sheet, name: str, part: int | str | None, verse: int | None) -> Score:
    lines = [line for line in sheet.lines if line.notes]
    offered = [line for line in lines if line.offered]
    if not offered:
        raise InputError(f"'{name}' has no notes to sing.")
    check_count(len(lines), MAX_LINES, "parts")
    names, lead = _names(offered), _lead(offered)
    chosen = lead if part is None else choose_part(names, part)
    top, under = melody(offered[chosen].notes)
    if not offered[chosen].syllables and _borrow_words(top, offered[lead].notes):
        sheet.warnings.append(f"{names[chosen]} has no words of its own, and sings those of {names[lead]}.")
    verses = _number_verses(top)
    check_verse(verse, verses)
    order = _order(sheet, max(note.end for line in lines for note in line.notes))
    tempos = _tempos(sheet, order)
    clock = TempoMap(tempos)
    sung = _timed(_apart(_joined(_unrolled(top, order, verse))), clock)
    if any(UNREADABLE in (note.syllable or "") for note in sung):
        raise unknown_encoding(name)
    others = under + [note for line in lines if line is not offered[chosen] for note in line.notes]
    others = [replace(note, words={}) if note.words else note for note in others]
    meter = sheet.meter if sheet.meter and is_meter(*sheet.meter) else (4, 4)
    score = Score(
        notes=sung,
        title="" if UNREADABLE in sheet.title else " ".join(sheet.title.split())[:200],
        tempos=tempos,
        meter=meter,
        accompaniment=_timed(_joined(_unrolled(others, order, None)), clock),
        parts=names,
        part=chosen + 1,
        verses=verses,
        language=sheet.language,
        warnings=tuple(sheet.warnings),
        pickup=round(sheet.pickup, 6) if sheet.pickup < 4 * meter[0] / meter[1] - SLACK else 0.0,
    )
    return checked(score)


def choose_part(names: Sequence[str], part: int | str) -> int:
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


def check_verse(verse: int | None, verses: int) -> None:
    if verse is not None and verse not in range(1, verses + 1):
        choice = f"choose from 1 to {verses}" if verses > 1 else "this part has only verse 1"
        raise InputError(f"There is no verse {verse!r}: {choice}.")


def _names(lines: list[Line]) -> tuple[str, ...]:
    names = ["" if UNREADABLE in line.name else " ".join(line.name.split())[:80] for line in lines]
    return tuple(
        name if name and names.count(name) == 1 else f"{name or 'Part'} {number}"
        for number, name in enumerate(names, 1)
    )


def _lead(lines: list[Line]) -> int:
    """The first line with more than stray words, or else the first that is named like a voice."""
    counts = [line.syllables for line in lines]
    if most := max(counts):
        return next(at for at, count in enumerate(counts) if count >= most / 5)
    return next((at for at, line in enumerate(lines) if _VOCAL.search(line.name)), 0)


def _borrow_words(notes: list[Written], lead: list[Written]) -> bool:
    """A hymn prints its words once, for all the voices that move with the tune."""
    worded = sorted((note for note in lead if note.words), key=lambda note: note.start)
    starts = [note.start for note in notes]
    places = [bisect_left(starts, note.start - SLACK) for note in worded]
    pairs = [(notes[at], source) for at, source in zip(places, worded, strict=True) if at < len(notes)]
    pairs = [(note, source) for note, source in pairs if note.start < source.end - SLACK]
    if len(pairs) < 0.8 * len(worded):
        return False
    for note, source in pairs:
        note.words = source.words
    return bool(pairs)


def _number_verses(notes: list[Written]) -> int:
    """Count the verses from 1 with no gaps, and return how many there are."""
    found = sorted({verse for note in notes for verse, word in note.words.items() if word.text})
    check_count(len(found), MAX_VERSES, "verses")
    numbers = {verse: number for number, verse in enumerate(found, 1)}
    for note in notes:
        note.words = {numbers[verse]: word for verse, word in note.words.items() if verse in numbers}
    return max(len(found), 1)


def _order(sheet: Sheet, end: float) -> Order:
    last = sheet.bars[-1].end if sheet.bars else 0.0
    order = played([*sheet.bars, Bar(last, end - last)] if end > last + SLACK else sheet.bars)
    reached = {bar.start for bar, _ in order}
    if missed := [at for at, bar in enumerate(sheet.bars, 1) if bar.length and bar.start not in reached]:
        sheet.warnings.append(f"The repeats and jumps never reach bar {missed[0]}, which is not sung.")
    return order


def _offsets(order: Order) -> Iterator[tuple[Bar, int, float]]:
    """Each bar and its pass, with how much later it is played than it is written."""
    now = 0.0
    for bar, number in order:
        yield bar, number, now - bar.start
        now += bar.length


def _tempos(sheet: Sheet, order: Order) -> tuple[tuple[float, float], ...]:
    written = sorted(item for item in sheet.tempos.items() if TEMPOS[0] <= item[1] <= TEMPOS[1])
    if absurd := [tempo for tempo in sheet.tempos.values() if not TEMPOS[0] <= tempo <= TEMPOS[1]]:
        sheet.warnings.append(f"The file's tempo of {absurd[0]:g} cannot be meant, and is ignored.")
    if not written:
        sheet.warnings.append(f"The file gives no tempo to use: it is sung at {DEFAULT_TEMPO:g}.")
    early = written and written[0][0] <= sheet.pickup + SLACK
    written.insert(0, (-1.0, written[0][1] if early else DEFAULT_TEMPO))
    beats = [beat for beat, _ in written]
    tempos = [(0.0, written[bisect_right(beats, SLACK) - 1][1])]
    for bar, _, shift in _offsets(order):
        for beat, tempo in written[
            bisect_right(beats, bar.start + SLACK) - 1 : bisect_left(beats, bar.end - SLACK)
        ]:
            when = max(beat, bar.start) + shift
            if tempo != tempos[-1][1] and when > tempos[-1][0]:
                tempos.append((when, tempo))
        check_count(len(tempos), MAX_NOTES, "tempo changes")
    return tuple(tempos)


def _unrolled(notes: list[Written], order: Order, verse: int | None) -> list[Written]:
    """The notes as they are played, each with only the word that is sung, as verse 1."""
    notes = sorted(notes, key=lambda note: note.start)
    starts = [note.start for note in notes]
    result: list[Written] = []
    unfinished = None  # the verse that is in the middle of a word
    for bar, number, shift in _offsets(order):
        inside = notes[bisect_left(starts, bar.start - SLACK) : bisect_left(starts, bar.end - SLACK)]
        wanted = verse or number
        there = {line for note in inside for line, word in note.words.items() if word.text}
        if there and wanted != unfinished:
            wanted = max((line for line in there if line <= wanted), default=min(there))
        for note in inside:
            word = note.words.get(wanted)
            words = {1: word} if word and word.text else {}
            if words:
                unfinished = wanted if words[1].joins_next else None
            result.append(replace(note, start=note.start + shift, words=words))
        if there and wanted not in there:
            unfinished = None
        check_written(len(result))
    return result


def _joined(notes: list[Written]) -> list[Written]:
    """Tied notes as one, unless the second has a syllable of its own."""
    result: list[Written] = []
    ending: dict[tuple[int, float], Written] = {}
    for note in notes:
        first = ending.get((note.pitch, round(note.start, 3)))
        if first and (first.tied_on or note.tied_back) and not note.words:
            del ending[note.pitch, round(note.start, 3)]
            first.length, first.tied_on = note.end - first.start, note.tied_on
        else:
            result.append(first := note)
        key = (first.pitch, round(first.end, 3))
        if first.tied_on or key not in ending:
            ending[key] = first
    return result


def _apart(notes: list[Written]) -> list[Written]:
    """Notes played legato overlap a little."""
    for note, following in pairwise(notes):
        note.length = min(note.length, following.start - note.start)
    return notes


def _timed(notes: list[Written], clock: TempoMap) -> tuple[Note, ...]:
    timed = []
    for note in notes:
        start, end = clock.seconds(max(note.start, 0.0)), clock.seconds(note.end)
        text, joins = note.words.get(1, (None, False))
        if not end - start < MIN_NOTE_SECONDS:
            timed.append(Note(text, note.pitch, start, end - start, joins, note.level))
    return tuple(timed)
