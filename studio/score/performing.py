"""From the written sheet to the lines that are sung: one verse to a pass, and times in seconds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from studio.errors import InputError
from studio.score.casting import PartName, borrow_words, choose_part, lead_of, vocal_parts
from studio.score.editing import MAX_NOTES, MIN_NOTE_SECONDS, TEMPOS, TempoMap, check_count, checked, is_meter
from studio.score.harmony import check_parts
from studio.score.model import DEFAULT_TEMPO, Note, Score
from studio.score.repeats import played
from studio.score.sheet import MAX_LINES, MAX_VERSES, SLACK, Bar, Line, Sheet, Written, check_written, melody
from studio.score.source import UNREADABLE, unknown_encoding

Order = list[tuple[Bar, int]]


def performed(
    sheet: Sheet, name: str, parts: Sequence[PartName] | None, verse: int | None
) -> tuple[Score, ...]:
    """A score for each of `parts`: with none, the lead, and with None, every vocal part.

    The first holds the warnings, and all that is not sung as its accompaniment.
    """
    lines = [line for line in sheet.lines if line.notes]
    offered = [line for line in lines if line.offered]
    if not offered:
        raise InputError(f"'{name}' has no notes to sing.")
    check_count(len(lines), MAX_LINES, "parts")
    names = _names(offered)
    cast = _cast(offered, names, parts, sheet.warnings)
    verses = max(_number_verses(top) for top in cast.values())
    check_verse(verse, verses)
    order = _order(sheet, max(note.end for line in lines for note in line.notes))
    common = _heading(sheet, order, names, verses)
    clock = TempoMap(common.tempos)
    first, *rest = scores = [
        replace(common, notes=_timed(_apart(_joined(_unrolled(top, order, verse))), clock), part=at + 1)
        for at, top in cast.items()
    ]
    if any(UNREADABLE in (note.syllable or "") for score in scores for note in score.notes):
        raise unknown_encoding(name)
    sung = {id(note) for top in cast.values() for note in top}
    others = [note for line in lines for note in line.notes if id(note) not in sung]
    others = [replace(note, words={}) if note.words else note for note in others]
    accompaniment = _timed(_joined(_unrolled(others, order, None)), clock)
    first = replace(first, accompaniment=accompaniment, warnings=tuple(sheet.warnings))
    return tuple(map(checked, [first, *rest]))


def _cast(
    lines: list[Line], names: Sequence[str], parts: Sequence[PartName] | None, warnings: list[str]
) -> dict[int, list[Written]]:
    """The notes that each singer takes, by the index of their line."""
    lead = lead_of(lines)
    chosen = vocal_parts(lines, lead) if parts is None else [choose_part(names, part) for part in parts]
    check_parts(len(set(chosen or [lead])))
    cast = {at: melody(lines[at].notes)[0] for at in chosen or [lead]}
    wordless = (at for at in cast if not lines[at].syllables)
    if helped := [names[at] for at in wordless if borrow_words(cast[at], lines[lead].notes)]:
        warnings.append(f"The words of {names[lead]} are sung in parts that have none: {', '.join(helped)}.")
    return cast


def _heading(sheet: Sheet, order: Order, names: tuple[str, ...], verses: int) -> Score:
    """What all parts have in common."""
    meter = sheet.meter if sheet.meter and is_meter(*sheet.meter) else (4, 4)
    return Score(
        notes=(),
        title="" if UNREADABLE in sheet.title else " ".join(sheet.title.split())[:200],
        tempos=_tempos(sheet, order),
        meter=meter,
        parts=names,
        verses=verses,
        language=sheet.language,
        pickup=round(sheet.pickup, 6) if sheet.pickup < 4 * meter[0] / meter[1] - SLACK else 0.0,
    )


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
        there = {line for note in inside for line, word in note.words.items() if word.text is not None}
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
